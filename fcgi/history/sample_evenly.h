/* Reduces a stream to fewer samples, evenly spaced in time. Each sample is looked up in the index,
 * so a long stream takes no longer than a short one. Unlike sample_peaks.h, it can miss a peak. */
#pragma once

#include "sql/telemetry/history.h"

/* Gives the sink at most `wanted` samples, including the first and the last. The filter must match
 * only one stream. */
bool sample_evenly_walk(struct db *db, const struct history_filter *filter, int64_t wanted,
                        struct sample_sink sink, struct error *err);
