/* The ground's part in the cross-check of heights (core/flight/datum.h). It keeps down a vehicle
 * whose heights would be wrong, and finds the band that the flying vehicles check themselves by. */
#pragma once

#include "core/flight/datum.h"
#include "ground/airspace/site_zones.h"

struct height_watch {
    const struct fleet_state *fleet;
    const struct site_zones *zones;

    struct datum_table table;
};

/* Call with each new status, before the vehicle's pad is learnt from it. This writes the vehicle's
 * `height_hindrance`. */
void height_watch_hear(struct height_watch *watch, struct fleet_vehicle *vehicle);

/* For the beacon. */
struct datum_band height_watch_band(const struct height_watch *watch);
