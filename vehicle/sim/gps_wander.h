/* Horizontal GPS errors that wander slowly, and now and then reach the stated bounds. */
#pragma once

#include "vehicle/sim/sensors.h"

struct gps_wander {
    uint64_t seed; /* the same for a whole fleet, because it also gives the shared error */
    double share;  /* of the bounds in core/config/margins.h; 0 for no error */
};

/* Sets the north and east parts of one vehicle's errors, as they are at this time. */
void gps_wander_apply(struct gps_wander wander, uint32_t id, int64_t now_ms,
                      struct sensor_faults *faults);

/* The greatest error that it gives one vehicle. */
double gps_wander_bound_m(struct gps_wander wander);
