#include "vehicle/safety/zones.h"

#include "core/base/log.h"
#include "core/base/memory.h"
#include "vehicle/state.h"

/* The autopilot's own return grazes the edges that it is given, so it gets stricter ones. */
enum { AUTOPILOT_MARGIN_M = 2, MOST_EASED_M = -5, WELL_CLEAR_M = 4 };

/* A landing from nearer than this is straight down. */
static const double OVER_THE_TARGET_M = 2;

/* Zones that leave no way home would have the autopilot hover until it fell. Without them we hold,
 * and then return under the old ones. */
static void adopt(struct vehicle *vehicle, const struct zones *zones, uint32_t hash)
{
    struct fence *fence = &vehicle->fence;
    const struct flight_state *state = &vehicle->autopilot.state;
    struct geo_point home = vehicle->autopilot.home;

    if (state->armed && !(geo_is_fix(home) && geo_is_fix(state->place))) {
        return; /* they will come round again */
    }
    struct router *router = router_new(zones, vehicle_own_height_m(vehicle));
    if (state->armed && isinf(router_measure(router, state->place, home).length_m)) {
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
    vehicle->steering.must_stop |= vehicle->steering.leg.is_set;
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
    if (part->zones_hash != fence->hash && zone_transfer_add(&fence->incoming, part, &zones)) {
        adopt(vehicle, &zones, part->zones_hash);
    }
}

/* From the wrong side of an edge the autopilot finds no way at all, and would hover until it fell.
 * So a zone gives way as far as it must, and one that has caught us deep inside is left out. */
static void add_for_autopilot(struct vehicle *vehicle, const struct zone *zone)
{
    const struct flight_state *state = &vehicle->autopilot.state;
    struct fence *fence = &vehicle->fence;
    struct error err;

    for (int margin_m = AUTOPILOT_MARGIN_M; margin_m >= MOST_EASED_M; margin_m--) {
        const struct zones wider = zone_widened(&fence->zones, zone, margin_m);
        if (!state->armed || zones_room_m(&wider, state->place, 0) >= 0.5) {
            zones_add(&fence->sent, wider.list[0], wider.places, &err);
            return;
        }
        fence->is_eased = true;
    }
}

static void send_to_autopilot(struct vehicle *vehicle)
{
    struct fence *fence = &vehicle->fence;

    fence->sent = (struct zones){ 0 };
    fence->is_unsent = fence->is_eased = false;
    FOR_EACH_ZONE (zone, &fence->zones) {
        if (zone_reaches(zone, vehicle_own_height_m(vehicle))) {
            add_for_autopilot(vehicle, zone);
        }
    }
    fence_upload_begin(&vehicle->autopilot, &fence->sent);
}

static bool is_time_to_send(const struct vehicle *vehicle)
{
    const struct fence *fence = &vehicle->fence;
    const struct flight_state *state = &vehicle->autopilot.state;

    /* Ours is braking, and should not be met by a new edge before it has stopped. */
    if (fence->is_unsent) {
        return vehicle->control != CONTROL_OURS || autopilot_has_stopped(&vehicle->autopilot);
    }
    if (state->armed && zones_room_m(&fence->sent, state->place, 0) < 0) {
        return true;
    }
    return fence->is_eased &&
           zones_room_m(&fence->zones, state->place, vehicle_own_height_m(vehicle)) > WELL_CLEAR_M;
}

/* Not under a pilot, from whom a breach would take the aircraft. */
void fence_tend(struct vehicle *vehicle)
{
    if (autopilot_is_ready(&vehicle->autopilot) && vehicle->control != CONTROL_PILOT &&
        !vehicle->config.is_preflight_check && is_time_to_send(vehicle)) {
        send_to_autopilot(vehicle);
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
