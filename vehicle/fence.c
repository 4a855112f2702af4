#include "vehicle/fence.h"

#include "core/base/log.h"
#include "core/base/memory.h"
#include "vehicle/state.h"

/* How far it may yet go, even if it brakes now. */
static const double STOPPING_S = 2.5;
static const double DRIFT_M = 1;

/* A landing from nearer than this is straight down. */
static const double OVER_THE_TARGET_M = 2;

static double cruise_height_m(const struct vehicle *vehicle)
{
    return FLEET_HEIGHT_M(vehicle->config.id);
}

/* Zones that leave no way home would have the autopilot hover until it fell. Without them we hold,
 * and then return under the old ones. */
static void adopt(struct vehicle *vehicle, const struct zones *zones, uint32_t hash)
{
    struct fence *fence = &vehicle->fence;
    const struct flight_state *state = &vehicle->autopilot.state;
    struct router *router = router_new(zones, cruise_height_m(vehicle));

    if (state->armed && isinf(router_measure(router, state->place, fence->home).length_m)) {
        log_warning("the new fence leaves no way home, and is not taken");
        router_free(router);
        return;
    }
    log_info("the site has %zu fences and keep-out areas", zones->count);
    router_free(fence->router);
    fence->router = router;
    fence->zones = *zones;
    fence->hash = hash;
    fence->is_news = fence->is_unsent = true;
    vehicle->autopilot.parameters.needs_fence = router;
}

void fence_hear_beacon(struct vehicle *vehicle, const struct mesh_beacon *beacon)
{
    vehicle->fence.announced_hash = beacon->zones_hash;
    if (!beacon->zones_hash && vehicle->fence.hash) {
        adopt(vehicle, &(struct zones){ 0 }, 0);
    }
}

void fence_hear_part(struct vehicle *vehicle, const struct mesh_zones_part *part)
{
    struct fence *fence = &vehicle->fence;
    struct zones zones;

    fence->announced_hash = part->zones_hash;
    if (part->zones_hash != fence->hash && parcel_add(&fence->incoming, part, &zones)) {
        adopt(vehicle, &zones, part->zones_hash);
    }
}

/* The autopilot finds no way from inside a zone, so it hears of such a one once we are out. */
static uint32_t zones_caught_in(const struct vehicle *vehicle)
{
    const struct zones *zones = &vehicle->fence.zones;
    const struct flight_state *state = &vehicle->autopilot.state;
    double needed_m = DRIFT_M + STOPPING_S * hypot(state->north_m_s, state->east_m_s);
    uint32_t caught = 0;

    FOR_EACH_ZONE (zone, zones) {
        if (state->armed && zone_reaches(zone, cruise_height_m(vehicle)) &&
            zone_room_m(zones, zone, plane_project(&zones->plane, state->place)) < needed_m) {
            caught |= UINT32_C(1) << (zone - zones->list);
        }
    }
    return caught;
}

static void send_to_autopilot(struct vehicle *vehicle, uint32_t left_out)
{
    struct fence *fence = &vehicle->fence;
    struct fence_items items = { 0 };

    FOR_EACH_ZONE (zone, &fence->zones) {
        if (zone_reaches(zone, cruise_height_m(vehicle)) &&
            !(left_out >> (zone - fence->zones.list) & 1)) {
            fence_items_add(&items, &fence->zones, zone);
        }
    }
    fence_upload_begin(&vehicle->autopilot, &items);
    fence->left_out = left_out;
    fence->is_unsent = false;
}

void fence_tend(struct vehicle *vehicle)
{
    struct fence *fence = &vehicle->fence;
    const struct autopilot *autopilot = &vehicle->autopilot;

    if (!autopilot_is_ready(autopilot)) {
        return;
    }
    fence->home = autopilot_is_landed(autopilot) ? autopilot->state.place : fence->home;
    /* A breach would take the aircraft from its pilot. */
    if (vehicle->control == CONTROL_PILOT || vehicle->config.is_inspected ||
        !(fence->is_unsent || fence->left_out)) {
        return;
    }
    uint32_t left_out =
        zones_caught_in(vehicle) & (fence->is_unsent ? UINT32_MAX : fence->left_out);
    if (fence->is_unsent || left_out != fence->left_out) {
        send_to_autopilot(vehicle, left_out);
    }
}

bool fence_is_current(const struct vehicle *vehicle)
{
    return vehicle->fence.hash == vehicle->fence.announced_hash;
}

bool fence_is_enforced(const struct vehicle *vehicle)
{
    const struct fence *fence = &vehicle->fence;
    const struct autopilot *autopilot = &vehicle->autopilot;

    return fence->hash && !fence->is_unsent && !autopilot->fence.is_pending &&
           (!fence->router ||
            parameters_enforce_fence(&autopilot->parameters, autopilot->writer.self));
}

static bool add_leg(struct router *router, struct geo_point from, const struct mesh_waypoint *to,
                    struct route *route, struct error *err)
{
    struct way way = router_measure(router, from, to->point);
    struct geo_point turns[COUNT_OF(route->waypoints)];

    if (isinf(way.length_m) || route->length + way.turn_count >= COUNT_OF(route->waypoints)) {
        return FAIL(err, ERROR_INVALID, "no_way",
                    "the fence and keep-out areas leave no way there");
    }
    router_list_turns(router, from, to->point, turns);
    for (size_t i = 0; i < way.turn_count; i++) {
        route->waypoints[route->length++] = (struct mesh_waypoint){ turns[i], to->height_m };
    }
    route->waypoints[route->length++] = *to;
    return true;
}

bool fence_plan_route(struct vehicle *vehicle, struct route *route, struct error *err)
{
    const struct mesh_order *order = &vehicle->order;
    struct geo_point from = vehicle->autopilot.state.place;

    route->length = 0;
    for (size_t i = 0; i < order->route_length; from = order->route[i++].point) {
        bool is_over_it = order->kind == ORDER_LAND &&
                          geo_distance_m(from, order->route[i].point) < OVER_THE_TARGET_M;
        if (!add_leg(is_over_it ? NULL : vehicle->fence.router, from, &order->route[i], route,
                     err)) {
            return false;
        }
    }
    return true;
}
