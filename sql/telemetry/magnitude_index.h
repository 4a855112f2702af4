/* Lists the minutes in which each sensor's stream has readings of each magnitude, so that a
 * magnitude's latest readings are found without reading any other sample. A stream that goes on
 * sending the same magnitudes costs one write for each of them in each minute. Only ingest writes
 * the index. */
#pragma once

#include "sql/telemetry/history.h"

enum { MINUTE_MS = HISTORY_BOUND_STEP_MS };

/* What was last written for one stream. Zero it to have the next sample written in any case. */
struct magnitude_memo {
    int64_t minute;
    uint64_t lists[4]; /* hashes of the lists of magnitudes that its samples have had */
    size_t list_count;
};

/* Lists a sensor's sample, unless the memo shows that one like it has been listed. */
bool magnitude_index_add(struct db *db, int64_t stream_id, int64_t time_ms,
                         const struct token *payload, struct magnitude_memo *memo,
                         struct error *err);

/* Lists a few milliseconds' worth of the samples that were stored in format 1, the newest first.
 * *is_done is true if none were left. */
bool magnitude_index_catch_up(struct db *db, bool *is_done, struct error *err);

/* Drops the minutes before the stream's oldest sample, or all its minutes if it has no sample. */
bool magnitude_index_prune(struct db *db, int64_t stream_id, struct error *err);
