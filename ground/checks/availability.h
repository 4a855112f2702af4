/* Says whether a vehicle may be given work or be driven and, if not, what its hindrance is. Whether
 * its battery is enough for a point is a separate question, which battery.h answers. */
#pragma once

#include "ground/airspace/airspace.h"
#include "ground/fleet/radio_watch.h"

struct availability {
    const struct fleet_state *fleet;
    const struct radio_watch *radios;
    const struct site_zones *zones;
    const struct separation *separation;
    const struct airspace *airspace;
};

/* Why the vehicle cannot be given work, in words that follow "Vehicle N". NULL if it can. */
const char *availability_hindrance(const struct availability *availability,
                                   const struct fleet_vehicle *vehicle);

/* Whether the vehicle has no hindrance. */
bool availability_allows_work(const struct availability *availability,
                              const struct fleet_vehicle *vehicle);

/* Whether the vehicle has no hindrance, apart from any that another lift would end. */
bool availability_is_in_service(const struct availability *availability,
                                const struct fleet_vehicle *vehicle);

bool availability_allows_manual_control(const struct availability *availability,
                                        const struct fleet_vehicle *vehicle);

/* Updates the vehicle's `was_available`, and returns whether that changed. */
bool availability_update(const struct availability *availability, struct fleet_vehicle *vehicle);
