/* Fewer samples, evenly spaced in time. It seeks each one, so it is as quick for a stream of
 * millions as for a short one; but unlike thinning.h it can miss a peak. */
#pragma once

#include "sql/telemetry/history.h"

/* Gives at most `wanted` samples of the filter's one stream, the first and the last among them. */
bool sample_evenly_walk(struct db *db, const struct history_filter *filter, int64_t wanted,
                        struct sample_sink sink, struct error *err);
