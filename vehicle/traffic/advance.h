/* Advances the vehicle along the leg that steering has chosen. It decides what to claim next, and
 * how far the autopilot may be sent. When another vehicle is in the way, it makes a requested
 * claim: a line that vehicles of lower priority must clear. */
#pragma once

#include "vehicle/traffic/claims.h"
#include "vehicle/traffic/course.h"

struct advance {
    const struct vehicle_config *config;
    const struct autopilot *autopilot;
    const struct course *course;
    struct claims *claims;

    struct geo_point requested; /* the end of the requested claim */
    uint32_t request_priority;  /* 0 if there is no requested claim */
    bool was_requesting;        /* in the previous step */
    uint32_t gives_way_to;      /* the id of the vehicle that this vehicle waits for, or 0 */
    double pace_m; /* how much more of a leg of work may be claimed, at the work's speed */
};

void advance_init(struct advance *advance, const struct vehicle_config *config,
                  const struct autopilot *autopilot, const struct course *course,
                  struct claims *claims);

/* Call at the start of each steering step. A requested claim lapses unless the step renews it. */
void advance_begin_step(struct advance *advance);

/* Gives up the heights that the vehicle does not need. Then it announces a larger claim, or records
 * what is in the way. `cycle` is the first radio cycle whose status is sure to carry a new claim.
 */
void advance_claim(struct advance *advance, const struct obstacles *obstacles, int64_t cycle);

/* Where to send the autopilot now, inside the held claim. */
struct setpoint advance_setpoint(const struct advance *advance);

/* Whether the vehicle is still climbing to the height at which it will fly its leg. */
bool advance_is_climbing(const struct advance *advance);

/* Whether the vehicle must come down, to keep under the ceiling over the ground of its leg. */
bool advance_is_descending(const struct advance *advance);

/* The top of the claim that the vehicle needs in order to stay where it is. This includes the climb
 * that its autopilot would make to return, so it is INFINITY except near the pad. */
double advance_highest_m(const struct advance *advance);
