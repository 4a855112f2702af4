/* How a vehicle that shares heights comes down when it cannot steer home.
 *
 * It returns at its own RTL height, by the timetable of return_plan.h. It lands inside its claim
 * instead if it has no RTL height, or if an earlier return is in the way of its own. This module
 * also tells the autopilot which of the two to do if this computer dies. */
#pragma once

#include "vehicle/common/control.h"
#include "vehicle/traffic/acknowledgements.h"
#include "vehicle/traffic/claims.h"
#include "vehicle/traffic/return_plan.h"

enum last_resort_stage {
    LAST_RESORT_UNUSED,
    LAST_RESORT_WAITING, /* in its claim, for an earlier return to end */
    LAST_RESORT_CLIMBING,
    LAST_RESORT_CROSSING,
    LAST_RESORT_OVER_PAD,
    LAST_RESORT_LEFT_TO_AUTOPILOT,
    LAST_RESORT_LANDING_IN_PLACE,
};

struct last_resort {
    struct autopilot *autopilot;
    const struct geofence *geofence;
    const struct neighbours *neighbours;
    const struct acknowledgements *acks;

    enum last_resort_stage stage;
    struct claim claim; /* the latest that it held; the head is NAN if it has held none */
    bool must_land;     /* if it gave up now, it would land in place */
    int64_t reviewed_ms;
    int64_t landed_ms; /* when it was last on the ground */
    int64_t lost_ms;   /* from which the plan's times count */
    int64_t waits_until_ms;
    struct geo_point place; /* where it gave up */
    double height_m;
    struct return_plan plan;
};

void last_resort_init(struct last_resort *resort, struct autopilot *autopilot,
                      const struct geofence *geofence, const struct neighbours *neighbours,
                      const struct acknowledgements *acks);

/* Call once a radio cycle, after steering. It keeps the autopilot's failsafes harmless. */
void last_resort_review(struct last_resort *resort, const struct claims *claims,
                        enum control control);

/* Whether the vehicle has been unheard for so long that it must come down by itself. */
bool last_resort_is_due(const struct last_resort *resort, bool is_only_vehicle);

/* Whether the vehicle must begin to come down now, if it is to land with its reserve. */
bool last_resort_needs_all_charge(const struct last_resort *resort);

/* Call at every step under CONTROL_RETURNING. */
void last_resort_fly(struct last_resort *resort);
