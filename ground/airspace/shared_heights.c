#include "ground/airspace/shared_heights.h"

#include "core/flight/heights.h"

static struct fleet_vehicle *plan_leg(const struct fleet_state *fleet,
                                      const struct site_zones *zones,
                                      const struct fleet_vehicle *vehicle, struct clearance *wanted)
{
    (void)fleet;
    (void)zones;
    (void)vehicle;
    (void)wanted;
    return NULL;
}

static struct fleet_vehicle *find_crossing(const struct fleet_state *fleet,
                                           const struct fleet_vehicle *vehicle,
                                           struct geo_point column)
{
    (void)fleet;
    (void)vehicle;
    (void)column;
    return NULL;
}

static struct route_hull detours(const struct site_zones *zones,
                                 const struct fleet_vehicle *vehicle,
                                 const struct clearance *clearance)
{
    (void)zones;
    (void)vehicle;
    (void)clearance;
    return (struct route_hull){ 0 };
}

/* Being low away from the pad is normal here, so only a landing reserves the spot. */
static bool reserves_spot(const struct fleet_vehicle *vehicle)
{
    return vehicle->work.duty == DUTY_LANDING_IN_PLACE;
}

static bool may_climb(const struct fleet_state *fleet, const struct fleet_vehicle *vehicle,
                      uint64_t mission_vehicles)
{
    (void)fleet;
    (void)vehicle;
    (void)mission_vehicles;
    return true;
}

static double return_height_m(const struct flight_limits *limits,
                              const struct fleet_vehicle *vehicle)
{
    return heights_return_m(limits, vehicle->id);
}

static double shared_height_m(const struct fleet_vehicle *vehicle)
{
    return vehicle->cruise_height_m;
}

const struct separation SHARED_HEIGHTS_ON_THE_GROUND = {
    .plan_leg = plan_leg,
    .find_crossing = find_crossing,
    .detours = detours,
    .reserves_spot = reserves_spot,
    .may_climb = may_climb,
    .return_height_m = return_height_m,
    .shared_height_m = shared_height_m,
    .flies_at_point_height = true,
    .needs_traffic_state = true,
    .allows_swarm = true,
};
