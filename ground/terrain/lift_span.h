/* A range of lifts, in whole metres. */
#pragma once

#include "core/config/fleet_defaults.h"

/* Both ends belong to the span. It is empty if `low_m` is the greater. */
struct lift_span {
    int32_t low_m;
    int32_t high_m;
};

#define LIFT_SPAN_ALL ((struct lift_span){ -FLEET_GREATEST_LIFT_M, FLEET_GREATEST_LIFT_M })

bool lift_span_is_empty(struct lift_span span);
bool lift_span_holds(struct lift_span span, int32_t lift_m);

/* The part of the span in which a condition holds. The condition gets the limits with each lift
 * that is tried, and its answer must change at most once along the span. */
struct lift_span lift_span_where(struct lift_span span, const struct flight_limits *limits,
                                 bool (*holds)(const void *context, const struct flight_limits *),
                                 const void *context);
