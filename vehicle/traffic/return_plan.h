/* Compares this vehicle's return with the returns that its neighbours are making, or may make.
 *
 * No claim is granted until every neighbour has heard it, or has been given up as silent. So of any
 * two vehicles, either each knows the other's claim, or one knows that the other failed first.
 *
 * - Vehicles that lose contact together each see that their returns would meet. They keep to one
 *   timetable: all climb, then they cross, and they descend when the lower ones have crossed.
 * - A vehicle that failed first knows nothing of a later failure. So the later vehicle must not
 *   return if the timetable cannot keep it out of the earlier vehicle's way. */
#pragma once

#include "vehicle/radio/neighbours.h"
#include "vehicle/traffic/return_path.h"

/* The times count from the moment when this vehicle lost contact. */
struct return_plan {
    bool meets_silent; /* the return may meet that of a vehicle which is silent or uncontrolled */
    bool is_blocked;   /* by a vehicle that failed before this vehicle did */
    bool needs_timetable;
    double cross_after_s;
    double descend_after_s;
};

struct return_plan return_plan_make(const struct geofence *geofence,
                                    const struct neighbours *neighbours,
                                    const struct return_path *own, int64_t lost_ms);

/* Whether any neighbour may be making a return. This is much cheaper than a plan. */
bool return_plan_is_needed(const struct geofence *geofence, const struct neighbours *neighbours);
