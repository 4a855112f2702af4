/* Reads samples from telemetry.db. No transaction stays open between calls, so however slowly the
 * caller goes, the writer can checkpoint its log. */
#pragma once

#include "core/telemetry/payload.h"
#include "sql/db/db.h"

/* A stream's stored bounds are widened by this much at a time. */
enum { HISTORY_BOUND_STEP_MS = 60000 };

/* Samples are ordered by these, in turn. */
struct sample_key {
    int64_t time_ms;
    int64_t stream_id;
    int64_t rank;
};

int sample_key_compare(const struct sample_key *a, const struct sample_key *b);

/* Valid until the next call that gives one. */
struct sample {
    struct sample_key key;
    struct stream_name stream;
    const uint8_t *packed;
    size_t packed_length;
};

/* As the API gives it. */
void sample_append_json(const struct sample *sample, struct buffer *json);

/* Its members as an object, which lives in `payload`; NULL if they are damaged. */
const struct token *sample_parse(const struct sample *sample, struct payload *payload);

/* The streams of one kind that belong to a mission, to a task or to a source, or to a task's
 * source; an id of 0 is not asked for. */
struct history_filter {
    struct stream_name streams;
    int64_t start_ms; /* both ends are included */
    int64_t end_ms;
    struct sample_key after; /* these two are zeroed for no bound */
    struct sample_key through;
    bool is_brief; /* only the first few will be read */
};

struct history;

/* The samples of all those streams, merged in order. Failures wait for history_close. */
struct history *history_open(struct db *db, const struct history_filter *filter);
const struct sample *history_next(struct history *history);
bool history_close(struct history *history, struct error *err);

struct sample_sink {
    bool (*take)(void *context, const struct sample *sample); /* false to stop */
    void *context;
};

/* Those three in one. */
bool history_walk(struct db *db, const struct history_filter *filter, struct sample_sink sink,
                  struct error *err);

/* The newest sample of each stream within the window. This sink must not wait for anything. */
bool history_walk_last(struct db *db, const struct history_filter *filter, struct sample_sink sink,
                       struct error *err);

/* Moves the start of a source's window up to the last minute in which it has samples. */
bool history_narrow_to_latest(struct db *db, struct history_filter *filter, struct error *err);

/* A filter for all of these streams. */
struct history_filter history_of(struct stream_name streams);

/* The streams that may have samples within the window, oldest first. The caller frees the list. */
bool history_list_streams(struct db *db, const struct history_filter *filter,
                          struct stream_name **streams, size_t *count, struct error *err);
