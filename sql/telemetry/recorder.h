/* Writes samples into telemetry.db. Only ingest has a recorder. */
#pragma once

#include "core/telemetry/payload.h"
#include "sql/db/db.h"

struct recorder;
struct recorded_stream;

/* Borrows the connection. */
struct recorder *recorder_new(struct db *db);
void recorder_free(struct recorder *recorder);

/* Clears the recorder's cache of streams. Call this after changing streams without the recorder. */
void recorder_forget_streams(struct recorder *recorder);

/* These work like db_begin and db_end. Call the functions below between the two. A recorded_stream
 * is valid until recorder_end. */
bool recorder_begin(struct recorder *recorder, struct error *err);
bool recorder_end(struct recorder *recorder, bool ok, struct error *err);

/* *stream is NULL if nothing has been stored under exactly this name. */
bool recorder_find_stream(struct recorder *recorder, const struct stream_name *name,
                          struct recorded_stream **stream, struct error *err);
bool recorder_add_stream(struct recorder *recorder, const struct stream_name *name,
                         struct recorded_stream **stream, struct error *err);

/* Only queues the sample, for recorder_write_samples. */
bool recorder_add_sample(struct recorder *recorder, struct recorded_stream *stream,
                         const struct payload *payload, struct error *err);

/* Live samples are sent on /events. Imported samples are not. */
enum sample_origin { SAMPLES_ARE_LIVE, SAMPLES_ARE_IMPORTED };

/* Writes the queued samples, except those that their stream already has. Adds to *stored and
 * *duplicates. */
bool recorder_write_samples(struct recorder *recorder, enum sample_origin origin, int64_t *stored,
                            int64_t *duplicates, struct error *err);

/* Stores the task's drone in each of the task's streams. */
bool recorder_set_drone(struct recorder *recorder, int64_t task_id, int64_t drone_id,
                        struct error *err);

/* Whether an outside program may publish to a stream. The registry decides that, and the stream
 * keeps the answer, so that ingest asks only once. These values are stored in the database. */
enum stream_access { ACCESS_UNKNOWN = 0, ACCESS_OPEN = 1, ACCESS_RESERVED = 2 };

enum stream_access recorder_access(const struct recorded_stream *stream);
bool recorder_set_access(struct recorder *recorder, struct recorded_stream *stream,
                         enum stream_access access, struct error *err);
