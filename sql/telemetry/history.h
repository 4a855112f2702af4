/* Reads samples from telemetry.db. A stream is the samples of one drone or sensor in one task. No
 * transaction stays open between calls, so a slow caller never keeps the writer from checkpointing
 * its log. */
#pragma once

#include "core/telemetry/payload.h"
#include "sql/db/db.h"

/* The time range that is stored for each stream grows in steps of this size. */
enum { HISTORY_BOUND_STEP_MS = 60000 };

/* Samples are sorted by these fields, in this order. */
struct sample_key {
    int64_t time_ms;
    int64_t stream_id;
    /* Numbers the samples of one stream that have the same time, from 0. */
    int64_t rank;
};

int sample_key_compare(const struct sample_key *a, const struct sample_key *b);

/* A sample is valid until the next sample is read. */
struct sample {
    struct sample_key key;
    struct stream_name stream;
    const uint8_t *packed;
    size_t packed_length;
};

/* Appends the sample in the API's format. */
void sample_append_json(const struct sample *sample, struct buffer *json);

/* Parses the sample's JSON, without its ids and time. The result is stored in `payload`. Returns
 * NULL if the data is damaged. */
const struct token *sample_parse(const struct sample *sample, struct payload *payload);

/* Selects the streams of one kind by mission, by task, by source (a drone or a sensor), or by task
 * and source. An id of 0 does not filter. */
struct history_filter {
    struct stream_name streams;
    int64_t start_ms; /* both ends are included */
    int64_t end_ms;
    struct sample_key after; /* a zeroed `after` or `through` sets no bound */
    struct sample_key through;
    bool is_brief; /* only a few samples will be read, so do not read ahead */
};

struct history;

/* Reads the samples of all the selected streams, merged in order. history_next returns NULL at the
 * end or on a failure, and history_close reports the failure. */
struct history *history_open(struct db *db, const struct history_filter *filter);
const struct sample *history_next(struct history *history);
bool history_close(struct history *history, struct error *err);

struct sample_sink {
    bool (*take)(void *context, const struct sample *sample); /* false to stop */
    void *context;
};

/* Opens a history, gives each sample to the sink, and closes the history. */
bool history_walk(struct db *db, const struct history_filter *filter, struct sample_sink sink,
                  struct error *err);

/* These give one sample of each stream within the window: the last by its time, or the newest. The
 * two differ if the sender's clock was ahead. The sink runs inside an open query, so it must not
 * block. */
bool history_walk_newest(struct db *db, const struct history_filter *filter,
                         struct sample_sink sink, struct error *err);
bool history_walk_last(struct db *db, const struct history_filter *filter, struct sample_sink sink,
                       struct error *err);

/* Narrows the filter's window to the minutes round its source's newest sample. */
bool history_narrow_to_latest(struct db *db, struct history_filter *filter, struct error *err);

/* Returns a filter for every sample of these streams. */
struct history_filter history_of(struct stream_name streams);

/* Lists the streams that may have samples within the window, oldest first. The caller frees the
 * list. */
bool history_list_streams(struct db *db, const struct history_filter *filter,
                          struct stream_name **streams, size_t *count, struct error *err);

bool history_has_sample_at(struct db *db, const struct stream_name *stream, int64_t time_ms,
                           bool *has_sample, struct error *err);
