/* Fewer samples that still show every peak. A stream is cut into equal runs, and each run keeps the
 * samples in which each quantity is highest and lowest, filled up with evenly spaced ones. */
#pragma once

#include "sql/telemetry/history.h"

/* Gives at most `wanted` samples of the filter's one stream, the first and the last among them. */
bool sample_peaks_walk(struct db *db, const struct history_filter *filter, int64_t wanted,
                       struct sample_sink sink, struct error *err);
