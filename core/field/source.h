/* Where a policy's world.field gets its estimate: from the server's estimator, or from a model in
 * the same process during a trial. */
#pragma once

#include "core/base/error.h"
#include "core/base/json.h"
#include "core/geo/geo.h"

struct field_source {
    /* May block, so only a policy's own process calls it. Returns a new reference to
     * {"time", "ahead", "magnitude", "unit", "motion", "stale", "values": [], "sds": []}, whose
     * lists follow `places`, and are empty until there is a reading. Returns NULL after a failure.
     */
    json_t *(*estimate)(void *context, const char *magnitude, double ahead_s,
                        const struct geo_point *places, size_t place_count, struct error *err);
    void *context;
};
