#include "ground/checks/reachability.h"

#include <float.h>

#include "core/base/memory.h"
#include "core/config/margins.h"
#include "core/flight/heights.h"
#include "core/flight/space.h"
#include "ground/airspace/airspace.h"
#include "ground/fleet/contact.h"

/* A little more than the vehicles require, because their knowledge of a pad may differ. */
static const double CLEAR_OF_PADS_M = MARGIN_BESIDE_M + 2;

/* Such a vehicle has a pad and a cruise height within bounds, and has obeyed recently. A point that
 * it could reach is worth waiting for. */
static bool is_expected_to_fly(const struct reachability *reachability,
                               const struct fleet_vehicle *vehicle)
{
    const struct fleet_state *fleet = reachability->fleet;
    int64_t patience_ms =
        vehicle->work.duty == DUTY_PARKED ? CONTACT_STILL_THERE_MS : CONTACT_LOST_MS;

    return fleet->now_ms - vehicle->contact.obedient_ms < patience_ms && geo_is_fix(vehicle->pad) &&
           !site_zones_forbid_landing(reachability->zones, vehicle->pad) &&
           (heights_has_return(&fleet->config->limits, vehicle->id) ||
            fleet->config->limits.allows_emergency_landings) &&
           heights_cruise_m(&fleet->config->limits, vehicle->id) <= fleet->config->limits.ceiling_m;
}

static bool check_height(const struct fleet_state *fleet, double height_m, struct error *why)
{
    double floor_m = isnan(height_m) ? NAN : airspace_floor_m(fleet);
    double ceiling_m = heights_top_m(&fleet->config->limits);

    return !(height_m < floor_m || height_m > ceiling_m) ||
           FAIL(why, ERROR_INVALID, "unreachable_point",
                "has a height of %g m, and vehicles measure from %g to %g m; change that, or ask "
                "for another height",
                height_m, floor_m, ceiling_m);
}

static bool check_space_heights(const struct fleet_state *fleet, const struct work_space *space,
                                struct error *why)
{
    const double heights_m[] = { space->low_m, space->high_m };
    double ceiling_m = heights_top_m(&fleet->config->limits);

    for (size_t i = 0; i < COUNT_OF(heights_m); i++) {
        if (heights_m[i] > 0 &&
            (heights_m[i] < airspace_floor_m(fleet) || heights_m[i] > ceiling_m)) {
            return FAIL(why, ERROR_INVALID, "unreachable_point",
                        "would be flown at a height of %g m by this protocol, and vehicles work "
                        "from %g to %g m; change the protocol's params",
                        heights_m[i], airspace_floor_m(fleet), ceiling_m);
        }
    }
    return true;
}

/* Where the vehicle stands or will land. A silent vehicle with no RTL height lands in its claim. */
static bool may_stand_near(const struct fleet_state *fleet, const struct fleet_vehicle *vehicle,
                           const struct cleared_space *space)
{
    const struct flight_limits *limits = &fleet->limits;
    const struct mesh_traffic *last = &vehicle->traffic.last_traffic;
    double silent_s = (double)(fleet->now_ms - vehicle->contact.located_ms) / 1000;

    return space_distance_m(space, vehicle->pad) < CLEAR_OF_PADS_M ||
           (last->state != TRAFFIC_PARKED && !heights_has_return(limits, vehicle->id) &&
            silent_s >= heights_claim_vacated_s(limits) &&
            space_distance_m(space, last->claim.head) < CLEAR_OF_PADS_M);
}

/* A vehicle with no RTL height never stops over another vehicle's pad, and it may get any point. */
static bool check_pads(const struct fleet_state *fleet, const struct cleared_space *space,
                       struct error *why)
{
    if (!heights_expects_landings(&fleet->config->limits)) {
        return true;
    }
    FOR_EACH_VEHICLE (vehicle, fleet) {
        if (may_stand_near(fleet, vehicle, space)) {
            return FAIL(why, ERROR_INVALID, "unreachable_point",
                        "is over the place where vehicle %u stands or lands, which an emergency "
                        "landing could hit; move that vehicle %.0f m away",
                        vehicle->id, CLEAR_OF_PADS_M);
        }
    }
    return true;
}

static struct work_space space_of(const struct reachability *reachability,
                                  const struct open_point *point)
{
    return open_mission_work(reachability->battery->mission, point).space;
}

/* A vehicle must be able to go home at its cruise height from anywhere in the space. */
static bool check_space_in_zones(const struct reachability *reachability,
                                 const struct open_point *point, double height_m, double cruise_m,
                                 struct error *why)
{
    const struct zones *zones = &reachability->zones->routers.zones;
    const struct work_space work = space_of(reachability, point);
    const struct cleared_space space = space_with_margin(&work, point->place, height_m);
    double lowest_m = space.radius_m == 0 ? space.low_m : fmin(space.low_m, cruise_m);

    if (zones_allow(zones, point->place, space.low_m, why) &&
        (space.radius_m == 0 || space_check_zones(&space, zones, lowest_m, why))) {
        return true;
    }
    site_zones_explain(reachability->zones, &space, lowest_m, why);
    return false;
}

static bool check_zones(const struct reachability *reachability,
                        const struct fleet_vehicle *vehicle, const struct open_point *point,
                        const struct flight_limits *limits, struct error *why)
{
    const struct site_zones *zones = reachability->zones;
    const struct flight_model model = battery_lifted_model(reachability->battery, vehicle, limits);
    double height_m = isnan(point->height_m) ? model.cruise_height_m : point->height_m;

    if (!check_space_in_zones(reachability, point, height_m, model.cruise_height_m, why)) {
        return false;
    }
    if (!(site_zones_margin_m(zones, point->place, model.cruise_height_m) >= ZONE_MARGIN_M)) {
        return FAIL(why, ERROR_INVALID, "unreachable_point",
                    "is above a keep-out area that no vehicle cruises high enough to clear");
    }
    /* A pad that is out of bounds says nothing about the point: the vehicle will be moved. */
    return !model.router ||
           !isinf(flight_route_s(&model, router_measure(model.router, model.pad, point->place))) ||
           site_zones_forbid_landing(zones, vehicle->pad) ||
           FAIL(why, ERROR_INVALID, "unreachable_point",
                "is cut off from the pads: no route 12 m wide leads round the fence and keep-out "
                "areas");
}

/* Over terrain the band sets the lowest height, except above a vehicle that stands on its pad. */
static bool check_height_over_pads(const struct fleet_state *fleet,
                                   const struct cleared_space *space, struct error *why)
{
    FOR_EACH_VEHICLE (vehicle, fleet) {
        double floor_m = round(vehicle->pad_height_m) + (double)fleet->limits.layer_spacing_m;

        if (space->low_m < floor_m && space_distance_m(space, vehicle->pad) < CLEAR_OF_PADS_M) {
            return FAIL(why, ERROR_INVALID, "unreachable_point",
                        "is less than one layer-spacing above the pad of vehicle %u; ask for a "
                        "height of %g m or more",
                        vehicle->id, floor_m);
        }
    }
    return true;
}

/* One vehicle and one point, for which several lifts are tried. */
struct attempt {
    const struct reachability *reachability;
    const struct fleet_vehicle *vehicle;
    const struct open_point *point;
};

static bool clears_zones(const void *context, const struct flight_limits *limits)
{
    const struct attempt *attempt = context;
    struct error ignored;

    return check_zones(attempt->reachability, attempt->vehicle, attempt->point, limits, &ignored);
}

static bool is_in_range(const void *context, const struct flight_limits *limits)
{
    const struct attempt *attempt = context;
    const struct battery *battery = attempt->reachability->battery;
    struct flight_model model = battery_lifted_model(battery, attempt->vehicle, limits);

    model.stays_low = false;
    return battery_is_in_range(battery, model, attempt->point);
}

/* The lifts with which the terrain, the zones and a fresh pack all allow the point. */
static struct point_lifts find_lifts(const struct attempt *attempt, bool stays_low)
{
    const struct flight_limits *limits = &attempt->reachability->fleet->limits;
    struct flight_ground ground =
        battery_find_ground(attempt->reachability->battery, attempt->vehicle, attempt->point);
    struct lift_span spans[FLIGHT_GROUND_SPANS];
    struct point_lifts lifts = { 0 };

    ground.stays_low = stays_low;
    flight_ground_find_lifts(&ground, limits, spans);
    for (size_t i = 0; i < FLIGHT_GROUND_SPANS; i++) {
        spans[i] = lift_span_where(spans[i], limits, clears_zones, attempt);
        spans[i] = lift_span_where(spans[i], limits, is_in_range, attempt);
        point_lifts_add(&lifts, spans[i]);
    }
    return lifts;
}

/* A greater lift can only help with the zones, so they are judged at the greatest. */
static bool check_with_any_lift(const struct attempt *attempt, struct error *why)
{
    struct flight_limits limits = attempt->reachability->fleet->limits;
    const struct flight_ground ground =
        battery_find_ground(attempt->reachability->battery, attempt->vehicle, attempt->point);
    struct lift_span spans[FLIGHT_GROUND_SPANS];

    flight_ground_find_lifts(&ground, &limits, spans);
    for (size_t i = FLIGHT_GROUND_SPANS; i-- > 0;) {
        if (!lift_span_is_empty(spans[i])) {
            limits.lift_m = spans[i].high_m;
            return check_zones(attempt->reachability, attempt->vehicle, attempt->point, &limits,
                               why);
        }
    }
    /* A point outside the fence is often beyond the model too, and the fence is the better reason.
     */
    return check_space_in_zones(attempt->reachability, attempt->point, DBL_MAX, DBL_MAX, why) &&
           flight_ground_explain(&ground, &limits, why);
}

/* The point is judged by the vehicles that are expected to fly. If there are none, it is judged by
 * any vehicle that has a slot. */
static uint64_t choose_vehicles(const struct reachability *reachability, uint64_t allowed)
{
    uint64_t expected = 0;
    uint64_t with_slots = 0;

    FOR_EACH_VEHICLE (vehicle, reachability->fleet) {
        expected |= (uint64_t)is_expected_to_fly(reachability, vehicle) << vehicle->id;
        with_slots |= UINT64_C(1) << vehicle->id;
    }
    if (allowed & expected) {
        return allowed & expected;
    }
    return allowed & with_slots ? allowed & with_slots : with_slots;
}

bool reachability_check_site(const struct reachability *reachability,
                             const struct open_point *point, uint64_t vehicles, struct error *why)
{
    const struct fleet_state *fleet = reachability->fleet;
    bool has_terrain = fleet->limits.has_terrain;
    uint64_t chosen = choose_vehicles(reachability, vehicles);
    const struct work_space work = space_of(reachability, point);
    const struct cleared_space space = space_with_margin(&work, point->place, point->height_m);

    bool has_good_heights = has_terrain ? check_height_over_pads(fleet, &space, why)
                                        : check_height(fleet, point->height_m, why) &&
                                              check_space_heights(fleet, &work, why);

    if (!has_good_heights || !check_pads(fleet, &space, why)) {
        return false;
    }
    FOR_EACH_VEHICLE (vehicle, fleet) {
        const struct attempt attempt = { reachability, vehicle, point };

        if (chosen >> vehicle->id & 1 &&
            (has_terrain ? check_with_any_lift(&attempt, why)
                         : check_zones(reachability, vehicle, point, &fleet->limits, why))) {
            return true;
        }
    }
    return false;
}

bool reachability_is_out_of_range(const struct reachability *reachability,
                                  const struct open_point *point, uint64_t vehicles)
{
    bool has_vehicle = false;

    FOR_EACH_VEHICLE (vehicle, reachability->fleet) {
        if (!is_expected_to_fly(reachability, vehicle) || !(vehicles >> vehicle->id & 1)) {
            continue;
        }
        if (reachability->fleet->limits.has_terrain
                ? find_lifts(&(struct attempt){ reachability, vehicle, point }, false).count > 0
                : battery_allows_point_when_fresh(reachability->battery, vehicle, point)) {
            return false;
        }
        has_vehicle = true;
    }
    return has_vehicle;
}

void reachability_tally_point(const struct reachability *reachability,
                              const struct open_point *point, uint64_t in_service,
                              struct lift_tally *tally, struct point_lifts *lifts)
{
    const struct fleet_state *fleet = reachability->fleet;
    uint64_t allowed = open_mission_vehicles(reachability->battery->mission);

    lifts->count = 0;
    FOR_EACH_VEHICLE (vehicle, fleet) {
        uint64_t bit = fleet_vehicle_bit(vehicle) & allowed;
        /* In layers, only the mission's highest vehicle may climb. */
        bool stays_low = !fleet->limits.shares_heights && (in_service & allowed) >> vehicle->id > 1;

        if (!bit || !(in_service & bit || is_expected_to_fly(reachability, vehicle))) {
            continue;
        }
        struct point_lifts own =
            find_lifts(&(struct attempt){ reachability, vehicle, point }, stays_low);
        lift_tally_add(tally, LIFT_RANK_SHARING, &own);
        for (size_t i = 0; in_service & bit && i < own.count; i++) {
            point_lifts_add(lifts, own.spans[i]);
        }
    }
    lift_tally_add(tally, LIFT_RANK_POINT, lifts);
}
