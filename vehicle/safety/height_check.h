/* Checks this vehicle's height against the other vehicles' and against its own GPS. On the pad it
 * says whether the vehicle may take off. In flight it says when the vehicle must go home, and it
 * corrects the barometer meanwhile, because a barometer goes on drifting all the way home. */
#pragma once

#include "core/flight/datum.h"
#include "vehicle/common/control.h"
#include "vehicle/radio/vehicle_clock.h"
#include "vehicle/safety/climb_trim.h"
#include "vehicle/safety/own_datum.h"
#include "vehicle/safety/warm_up.h"

struct height_check {
    const struct vehicle_config *config;
    const struct vehicle_clock *clock;
    struct autopilot *autopilot;

    struct warm_up warm_up;
    struct own_datum own;
    struct climb_trim climb;
    struct datum_table table; /* what this vehicle has heard, and its own estimate */

    struct datum_band ground_band; /* these three are from the latest beacon */
    uint64_t heard_by_ground;
    int64_t beacon_ms;

    struct datum_band band; /* in force */
    int64_t band_ms;
    bool disagrees_with_flying; /* on the pad */
    int64_t near_band_ms;       /* when its estimate was last in or near the band */
    const char *fault;          /* why the vehicle must go home; NULL again once it has landed */
    int64_t accurate_ms;        /* when the receiver last stated a good enough altitude */
    int64_t next_check_ms;
};

void height_check_init(struct height_check *check, const struct vehicle_config *config,
                       const struct vehicle_clock *clock, struct autopilot *autopilot);

/* The status must be from another vehicle that has a slot. */
void height_check_hear_status(struct height_check *check, const struct mesh_status *status);
void height_check_hear_beacon(struct height_check *check, const struct mesh_beacon *beacon);

/* Call at every step. */
void height_check_tend(struct height_check *check, enum control control);

/* The worst vertical accuracy that a receiver may state for a take-off. */
double height_check_launch_accuracy_m(const struct height_check *check);

/* What keeps a landed vehicle from taking off, as far as its height goes. */
enum hindrance height_check_hindrance(const struct height_check *check);

/* Adds the estimate of the datum's altitude. For a landed vehicle it also replaces the height,
 * because a barometer that has drifted says nothing about where the vehicle stands. */
void height_check_describe(const struct height_check *check, struct mesh_status *status);
