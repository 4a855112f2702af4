/* Writes samples into telemetry.db. Only ingest has one. */
#pragma once

#include "core/telemetry/payload.h"
#include "sql/db/db.h"

struct recorder;
struct recorded_stream;

/* Borrows the connection. */
struct recorder *recorder_new(struct db *db);
void recorder_free(struct recorder *recorder);

/* Call after changing streams in any other way. */
void recorder_forget_streams(struct recorder *recorder);

/* As db_begin and db_end. The rest is called between them, and streams are valid until the end. */
bool recorder_begin(struct recorder *recorder, struct error *err);
bool recorder_end(struct recorder *recorder, bool ok, struct error *err);

/* *stream is NULL if nothing has been stored under exactly this name. */
bool recorder_find_stream(struct recorder *recorder, const struct stream_name *name,
                          struct recorded_stream **stream, struct error *err);
bool recorder_add_stream(struct recorder *recorder, const struct stream_name *name,
                         struct recorded_stream **stream, struct error *err);

/* The sample is only set aside here. */
bool recorder_add_sample(struct recorder *recorder, struct recorded_stream *stream,
                         const struct payload *payload, struct error *err);

/* News goes out on /events; history, such as an import, does not. */
enum novelty { SAMPLES_ARE_NEWS, SAMPLES_ARE_HISTORY };

/* Writes those that were set aside, but not any that their stream already has. */
bool recorder_write_samples(struct recorder *recorder, enum novelty novelty, int64_t *stored,
                            int64_t *duplicates, struct error *err);

/* Notes on each of a task's streams which drone the task has. */
bool recorder_set_drone(struct recorder *recorder, int64_t task_id, int64_t drone_id,
                        struct error *err);
