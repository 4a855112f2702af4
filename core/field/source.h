/* Where a policy's world.field gets its estimate: from the server's estimator, or from a model in
 * the same process during a trial. */
#pragma once

#include "core/base/error.h"
#include "core/base/json.h"
#include "core/field/readings.h"

enum { FIELD_STALE_MS = 120000 };

/* A policy may be given an estimate that was made this long ago, since a fleet asks for many. */
enum { FIELD_SOURCE_AGE_MS = 10000 };

/* The code of a source's failure, if the caller has waited in vain. */
#define FIELD_SOURCE_LATE "field_late"

/* Whether an estimate for this time has no fresh reading behind it. */
static inline bool field_is_stale(const struct field_readings *readings, int64_t time_ms)
{
    return readings->count == 0 ||
           time_ms - readings->items[readings->count - 1].time_ms > FIELD_STALE_MS;
}

struct field_source {
    /* May block, so only a policy's own process calls it. Returns a new reference to
     * {"time", "ahead", "magnitude", "unit", "motion", "stale", "values": [], "sds": []}, whose
     * lists follow `places`, and are empty until there is a reading. Returns NULL after a failure.
     */
    json_t *(*estimate)(void *context, const char *magnitude, double ahead_s,
                        const struct geo_point *places, size_t place_count, struct error *err);
    void *context;
};
