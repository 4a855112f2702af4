/* Reduces a stream to fewer samples that still show every peak. The stream is cut into buckets of
 * equal length. Each bucket keeps the samples in which a quantity is highest or lowest, and fills
 * the rest of its quota with evenly spaced samples. */
#pragma once

#include "sql/telemetry/history.h"

/* Gives the sink at most `wanted` samples, including the first and the last. The filter must match
 * only one stream. */
bool sample_peaks_walk(struct db *db, const struct history_filter *filter, int64_t wanted,
                       struct sample_sink sink, struct error *err);
