/* The ground's decisions that depend on how vehicles are kept apart. There are two methods,
 * layers.c and shared_heights.c, and ground_open chooses between them. No function here changes a
 * vehicle: airspace.c keeps the clearances. The heights of each method are in
 * core/flight/heights.h, because the vehicles must agree on them. */
#pragma once

#include "ground/airspace/site_zones.h"
#include "ground/fleet/fleet_state.h"

struct separation {
    /* Completes the clearance that a vehicle wants for a leg, with any detours. Returns a vehicle
     * that is in the way, or NULL if the clearance can be granted. */
    struct fleet_vehicle *(*plan_leg)(const struct fleet_state *fleet,
                                      const struct site_zones *zones,
                                      const struct fleet_vehicle *vehicle,
                                      struct clearance *wanted);

    /* Returns a vehicle that could pass through the column while `vehicle` climbs or descends in
     * it, or NULL. */
    struct fleet_vehicle *(*find_crossing)(const struct fleet_state *fleet,
                                           const struct fleet_vehicle *vehicle,
                                           struct geo_point column);

    /* The airspace to reserve, on top of the clearance, for flying round zones. */
    struct route_hull (*detours)(const struct site_zones *zones,
                                 const struct fleet_vehicle *vehicle,
                                 const struct clearance *clearance);

    /* Whether other vehicles must keep from landing near the spot in the vehicle's clearance. */
    bool (*reserves_spot)(const struct fleet_vehicle *vehicle);

    /* Whether the vehicle may measure above its cruise height. `mission_vehicles` has a bit for
     * each vehicle that may fly the mission. */
    bool (*may_climb)(const struct fleet_state *fleet, const struct fleet_vehicle *vehicle,
                      uint64_t mission_vehicles);

    /* The height at which the autopilot returns by itself, or 0 if that is the cruise height. */
    double (*return_height_m)(const struct flight_limits *limits,
                              const struct fleet_vehicle *vehicle);

    /* The cruise height that the vehicle has in common with the others, or NAN. */
    double (*shared_height_m)(const struct fleet_vehicle *vehicle);

    bool needs_stop_before_leg; /* A leg can be cleared only from a known place. */
    bool flies_at_point_height; /* Otherwise a leg is flown at the cruise height. */
    bool needs_traffic_state;   /* A vehicle with the same setting has it in its status. */
    bool allows_swarm;
};
