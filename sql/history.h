/* Reads samples from telemetry.db. No transaction stays open between calls, so however slowly the
 * caller goes, the writer can checkpoint its log. */
#pragma once

#include "core/base/buffer.h"
#include "core/telemetry/topic.h"
#include "sql/db.h"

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

/* Append its members, as struct payload has them; or the whole of it, as the API gives it. */
void sample_append_members(const struct sample *sample, struct buffer *members);
void sample_append_json(const struct sample *sample, struct buffer *json);

/* The streams of one kind that belong to a mission, to a task or to a source, or to a task's
 * source; an id of 0 is not asked for. */
struct history_filter {
    struct stream_name streams;
    int64_t start_ms; /* both ends are included */
    int64_t end_ms;
    struct sample_key after; /* zeroed to begin at the start */
};

struct history;

/* The samples of all those streams, merged in order. Failures wait for history_close. */
struct history *history_open(struct db *db, const struct history_filter *filter);
const struct sample *history_next(struct history *history);
bool history_close(struct history *history, struct error *err);

typedef void sample_visitor(void *context, const struct sample *sample);

/* The newest sample of each stream within the window. The visitor must not wait for anything. */
bool history_visit_last(struct db *db, const struct history_filter *filter, sample_visitor *visit,
                        void *context, struct error *err);
