#include "ground/airspace/layers.h"

#include "core/base/memory.h"
#include "core/config/margins.h"
#include "core/flight/space.h"
#include "ground/fleet/pad_centre.h"

/* Where a vehicle climbs or descends: over one place, or over a stretch of its order's space. */
struct column {
    struct geo_point from;
    struct geo_point to;
    double radius_m; /* of the space, to which the margin is added */
};

static struct column column_at(struct geo_point place)
{
    return (struct column){ place, place, 0 };
}

/* The heights are of no account here. */
static struct cleared_space space_of(const struct clearance *clearance)
{
    return space_with_margin(&clearance->space, clearance->to, 0);
}

static bool is_near_triangle(struct column column, struct geo_point a, struct geo_point b,
                             struct geo_point c)
{
    const struct geo_offset ring[] = { geo_between(column.from, a), geo_between(column.from, b),
                                       geo_between(column.from, c) };

    return plane_gap_to_ring_m((struct geo_offset){ 0 }, geo_between(column.from, column.to), ring,
                               COUNT_OF(ring)) < MARGIN_COLUMN_RADIUS_M + column.radius_m;
}

static bool is_near_routes_home(const struct clearance *clearance, struct geo_point pad,
                                struct geo_point home, struct column column)
{
    if (clearance->via_pad) {
        return is_near_triangle(column, clearance->from, pad, home) ||
               is_near_triangle(column, clearance->to, pad, home);
    }
    return is_near_triangle(column, clearance->from, clearance->to, pad) ||
           (!geo_is_same(home, pad) &&
            (is_near_triangle(column, clearance->from, clearance->to, home) ||
             is_near_triangle(column, clearance->to, pad, home)));
}

/* Holds the space, the routes home from all of it, and the way back to its beginning, which the
 * vehicle flies when its protocol starts again. */
static struct space_hull hull_of_space(const struct clearance *clearance,
                                       const struct fleet_vehicle *holder)
{
    const struct cleared_space space = space_of(clearance);
    const struct geo_point others[] = { holder->pad, pad_centre_farthest_aim(holder) };

    return space_hull_build(&space, others, COUNT_OF(others));
}

static bool has_room_to_move(const struct clearance *clearance)
{
    return space_of(clearance).radius_m > 0;
}

static bool is_near_space(const struct clearance *clearance, const struct fleet_vehicle *holder,
                          struct column column)
{
    const struct space_hull hull = hull_of_space(clearance, holder);

    return space_hull_gap_m(&hull, column.from, column.to) <
           MARGIN_COLUMN_RADIUS_M + column.radius_m;
}

/* The routes home from all the places on a leg sweep out a triangle. */
static bool touches(const struct clearance *clearance, const struct fleet_vehicle *holder,
                    struct column column)
{
    struct geo_point pad = holder->pad;

    if (!geo_is_fix(column.from)) {
        return false;
    }
    if (clearance->detours.is_drawn && geo_is_fix(pad) &&
        route_hull_meets_line(&clearance->detours, geo_between(pad, column.from),
                              geo_between(pad, column.to),
                              MARGIN_COLUMN_RADIUS_M + column.radius_m)) {
        return true;
    }
    return is_near_routes_home(clearance, pad, pad_centre_farthest_aim(holder), column) ||
           (has_room_to_move(clearance) && is_near_space(clearance, holder, column));
}

/* Whether the clearance touches the space in which the holder of `low` descends. */
static bool touches_space_of(const struct clearance *clearance, const struct fleet_vehicle *holder,
                             const struct clearance *low)
{
    const struct cleared_space space = space_of(low);

    for (size_t i = 0; i < space_segment_count(&space); i++) {
        if (touches(
                clearance, holder,
                (struct column){ space.places[i], space_segment_end(&space, i), space.radius_m })) {
            return true;
        }
    }
    return false;
}

static bool touches_columns_of(const struct clearance *wanted, const struct fleet_vehicle *vehicle,
                               const struct fleet_vehicle *other)
{
    const struct clearance *held = &other->airspace.clearance;

    return touches(wanted, vehicle,
                   (struct column){ other->pad, pad_centre_farthest_aim(other), 0 }) ||
           touches(wanted, vehicle, column_at(held->spot)) ||
           (held->descends && touches_space_of(wanted, vehicle, held));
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

static struct fleet_vehicle *find_crossing_space(const struct fleet_state *fleet,
                                                 const struct fleet_vehicle *vehicle,
                                                 const struct clearance *low)
{
    FOR_EACH_VEHICLE (other, fleet) {
        const struct clearance *held = &other->airspace.clearance;
        if (other->id < vehicle->id && fleet_vehicle_may_be_airborne(other) &&
            (held->is_above || touches_space_of(held, other, low))) {
            return other;
        }
    }
    return NULL;
}

static struct fleet_vehicle *find_crossing(const struct fleet_state *fleet,
                                           const struct fleet_vehicle *vehicle,
                                           struct geo_point column)
{
    return find_crossing_space(fleet, vehicle, &(struct clearance){ .to = column });
}

/* The routes home from the space, and the routes across it, may have to go round a zone. */
static struct route_hull detours_from_space(const struct zones *zones,
                                            const struct fleet_vehicle *vehicle,
                                            const struct clearance *clearance)
{
    const struct space_hull hull = hull_of_space(clearance, vehicle);
    struct geo_point places[1 + COUNT_OF(hull.corners)] = { vehicle->pad };
    bool is_needed = false;

    for (size_t i = 0; i < hull.count; i++) {
        places[1 + i] = plane_place(&hull.plane, hull.corners[i]);
    }
    for (size_t i = 0; i < hull.count && !is_needed; i++) {
        const struct geo_point slice[] = { vehicle->pad, places[1 + i],
                                           places[1 + (i + 1) % hull.count] };
        is_needed = !route_hull_is_unneeded(zones, vehicle->cruise_height_m, slice);
    }
    return is_needed ? route_hull_build(zones, vehicle->cruise_height_m, places, 1 + hull.count)
                     : (struct route_hull){ 0 };
}

static struct route_hull detours_on_leg(const struct site_zones *site,
                                        const struct fleet_vehicle *vehicle,
                                        const struct clearance *clearance)
{
    const struct zones *zones = &site->routers.zones;
    double height_m = vehicle->cruise_height_m;
    struct router *router = site_zones_router(site, vehicle);
    struct geo_point pad = vehicle->pad;
    struct geo_point here = vehicle->status.position.point;
    struct geo_point home = pad_centre_farthest_aim(vehicle);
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

static struct route_hull detours(const struct site_zones *site, const struct fleet_vehicle *vehicle,
                                 const struct clearance *clearance)
{
    const struct route_hull leg = detours_on_leg(site, vehicle, clearance);

    if (!has_room_to_move(clearance) || !site_zones_router(site, vehicle)) {
        return leg;
    }
    const struct route_hull space = detours_from_space(&site->routers.zones, vehicle, clearance);
    return route_hull_union(&leg, &space);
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
            blocker ? blocker : find_crossing(fleet, vehicle, pad_centre_farthest_aim(vehicle));
    }
    wanted->detours = detours(zones, vehicle, wanted);
    if (find_higher_in_the_way(fleet, vehicle, wanted)) {
        wanted->via_pad = true;
        wanted->detours = detours(zones, vehicle, wanted);
    }
    if (!blocker && wanted->descends) {
        blocker = find_crossing_space(fleet, vehicle, wanted);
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

static double return_height_m(const struct flight_limits *limits,
                              const struct fleet_vehicle *vehicle)
{
    (void)limits;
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
