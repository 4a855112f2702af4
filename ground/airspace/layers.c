#include "ground/airspace/layers.h"

#include "core/base/memory.h"
#include "core/config/margins.h"
#include "ground/fleet/pad_centre.h"

static bool is_near_triangle(struct geo_point column, struct geo_point a, struct geo_point b,
                             struct geo_point c)
{
    return geo_is_fix(column) &&
           plane_distance_to_triangle_m(column, (struct geo_point[]){ a, b, c }) <
               MARGIN_COLUMN_RADIUS_M;
}

static bool is_near_routes_home(const struct clearance *clearance, struct geo_point pad,
                                struct geo_point home, struct geo_point column)
{
    if (clearance->via_pad) {
        return is_near_triangle(column, clearance->from, pad, home) ||
               is_near_triangle(column, clearance->to, pad, home);
    }
    return is_near_triangle(column, clearance->from, clearance->to, pad) ||
           (!geo_is_same(home, pad) &&
            is_near_triangle(column, clearance->from, clearance->to, home));
}

/* The routes home from all the places on a leg sweep out a triangle. */
static bool touches(const struct clearance *clearance, const struct fleet_vehicle *holder,
                    struct geo_point column)
{
    struct geo_point pad = holder->pad;

    if (clearance->detours.is_drawn &&
        route_hull_is_within(&clearance->detours, geo_between(pad, column),
                             MARGIN_COLUMN_RADIUS_M)) {
        return true;
    }
    return is_near_routes_home(clearance, pad, pad_centre_landing_place(holder), column);
}

static bool touches_columns_of(const struct clearance *wanted, const struct fleet_vehicle *vehicle,
                               const struct fleet_vehicle *other)
{
    const struct clearance *held = &other->airspace.clearance;

    return touches(wanted, vehicle, other->pad) ||
           touches(wanted, vehicle, pad_centre_landing_place(other)) ||
           touches(wanted, vehicle, held->spot) ||
           (held->descends && touches(wanted, vehicle, held->to));
}

/* A vehicle that returns from above its cruise height stays up there, in the higher vehicles'
 * layers. Such a clearance therefore needs all higher vehicles to be down. */
static struct fleet_vehicle *find_higher_in_the_way(const struct fleet_state *fleet,
                                                    const struct fleet_vehicle *vehicle,
                                                    const struct clearance *wanted)
{
    FOR_EACH_VEHICLE (other, fleet) {
        if (other->id > vehicle->id && fleet_vehicle_may_be_airborne(other) &&
            (wanted->is_above || touches_columns_of(wanted, vehicle, other))) {
            return other;
        }
    }
    return NULL;
}

static struct fleet_vehicle *find_crossing(const struct fleet_state *fleet,
                                           const struct fleet_vehicle *vehicle,
                                           struct geo_point column)
{
    FOR_EACH_VEHICLE (other, fleet) {
        const struct clearance *held = &other->airspace.clearance;
        if (other->id < vehicle->id && fleet_vehicle_may_be_airborne(other) &&
            (held->is_above || touches(held, other, column))) {
            return other;
        }
    }
    return NULL;
}

static struct route_hull detours(const struct site_zones *site, const struct fleet_vehicle *vehicle,
                                 const struct clearance *clearance)
{
    const struct zones *zones = &site->routers.zones;
    double height_m = vehicle->cruise_height_m;
    struct router *router = site_zones_router(site, vehicle);
    struct geo_point pad = vehicle->pad;
    struct geo_point here = vehicle->status.position.point;
    struct geo_point home = pad_centre_landing_place(vehicle);
    const struct geo_point places[] = { pad, clearance->from, clearance->to, home,
                                        router_nearest_allowed(router,
                                                               geo_is_fix(here) ? here : pad) };
    const struct geo_point inbound[] = { pad, home, clearance->from };
    const struct geo_point outbound[] = { pad, home, clearance->to };

    if (!router || (clearance->via_pad ? route_hull_is_unneeded(zones, height_m, inbound) &&
                                             route_hull_is_unneeded(zones, height_m, outbound)
                                       : route_hull_is_unneeded(zones, height_m, places) &&
                                             route_hull_is_unneeded(zones, height_m, places + 1))) {
        return (struct route_hull){ 0 };
    }
    return route_hull_build(zones, height_m, places, COUNT_OF(places));
}

/* If the direct leg is blocked, the leg is tried by way of the vehicle's own pad. */
static struct fleet_vehicle *plan_leg(const struct fleet_state *fleet,
                                      const struct site_zones *zones,
                                      const struct fleet_vehicle *vehicle, struct clearance *wanted)
{
    struct fleet_vehicle *blocker = NULL;

    if (vehicle->work.duty == DUTY_PARKED) {
        blocker = find_crossing(fleet, vehicle, vehicle->pad);
        blocker =
            blocker ? blocker : find_crossing(fleet, vehicle, pad_centre_landing_place(vehicle));
    }
    wanted->detours = detours(zones, vehicle, wanted);
    if (find_higher_in_the_way(fleet, vehicle, wanted)) {
        wanted->via_pad = true;
        wanted->detours = detours(zones, vehicle, wanted);
    }
    if (!blocker && wanted->descends) {
        blocker = find_crossing(fleet, vehicle, wanted->to);
    }
    return blocker ? blocker : find_higher_in_the_way(fleet, vehicle, wanted);
}

static bool reserves_spot(const struct fleet_vehicle *vehicle)
{
    (void)vehicle;
    return true;
}

/* Only the highest available vehicle of the mission may leave its layer upwards. */
static bool may_climb(const struct fleet_state *fleet, const struct fleet_vehicle *vehicle,
                      uint64_t mission_vehicles)
{
    for (size_t i = vehicle->id; i < fleet->vehicle_count; i++) {
        const struct fleet_vehicle *higher = &fleet->vehicles[i];
        if (higher->was_available && mission_vehicles >> higher->id & 1) {
            return false;
        }
    }
    return true;
}

static double return_height_m(const struct ground_config *config,
                              const struct fleet_vehicle *vehicle)
{
    (void)config;
    (void)vehicle;
    return 0;
}

static double shared_height_m(const struct fleet_vehicle *vehicle)
{
    (void)vehicle;
    return NAN;
}

const struct separation LAYERS_ON_THE_GROUND = {
    .plan_leg = plan_leg,
    .find_crossing = find_crossing,
    .detours = detours,
    .reserves_spot = reserves_spot,
    .may_climb = may_climb,
    .return_height_m = return_height_m,
    .shared_height_m = shared_height_m,
    .needs_stop_before_leg = true,
};
