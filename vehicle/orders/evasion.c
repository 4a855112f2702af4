#include "vehicle/orders/evasion.h"

#include "core/base/log.h"
#include "vehicle/separation/layers_refuge.h"
#include "vehicle/separation/terrain_guard.h"

enum { PERIOD_MS = 200 };

/* The vehicle looks this far ahead, which is about twice what it needs to stop. */
static const double LOOKAHEAD_S = 4.5;

static const double BACK_WITHIN_M = 1.5;
static const double RESUME_ROOM_M = 1;

static bool may_command(const struct orders *orders)
{
    const struct autopilot *autopilot = orders->autopilot;
    bool is_touching_down =
        autopilot->state.armed &&
        terrain_guard_above_ground_m(orders->config, autopilot) < ORDERS_LOWEST_MOVE_M &&
        (orders->order.kind == ORDER_LAND || orders->control != CONTROL_OURS);

    return orders_may_divert(orders) && !is_touching_down;
}

static struct geo_offset velocity_of(const struct flight_state *state)
{
    return (struct geo_offset){ state->north_m_s, state->east_m_s };
}

static void watch_route(struct evasion *evasion)
{
    struct orders *orders = evasion->orders;
    const struct flight_state *state = &orders->autopilot->state;
    const struct geo_offset ahead = { LOOKAHEAD_S * state->north_m_s,
                                      LOOKAHEAD_S * state->east_m_s };
    double height_m = autopilot_position(orders->autopilot).height_m;
    double low_m =
        height_m - orders->autopilot->dialect->vertical_stopping_s * fmax(state->down_m_s, 0);
    bool would_fly = orders->order.kind == ORDER_MEASURE || orders->order.kind == ORDER_MANUAL;
    struct threats threats;

    if (!state->armed && !(would_fly && protocol_is_running(orders->protocol))) {
        return;
    }
    layers_refuge_find_threats(evasion->neighbours, state->place, low_m, &threats);
    if (layers_refuge_room_m(&threats, MANUAL_HERE, ahead) >= 0) {
        return;
    }
    log_warning("another vehicle is coming down: keeping out of its way");
    evasion->stage = EVASION_WAITING;
    evasion->blocked_from = evasion->origin = state->place;
    evasion->blocked_to = geo_moved(state->place, ahead);
    evasion->blocked_low_m = low_m;
    orders_suspend(orders);
}

static bool is_route_clear(const struct evasion *evasion)
{
    struct threats threats;

    layers_refuge_find_threats(evasion->neighbours, evasion->blocked_from, evasion->blocked_low_m,
                               &threats);
    return layers_refuge_room_m(&threats, MANUAL_HERE,
                                geo_between(evasion->blocked_from, evasion->blocked_to)) >=
           RESUME_ROOM_M;
}

static void fly_to(const struct evasion *evasion, struct geo_point place)
{
    struct autopilot *autopilot = evasion->orders->autopilot;

    autopilot_request_mode_if_idle(autopilot, FLIGHT_MODE_GUIDED);
    autopilot_send_position(autopilot, place, evasion->height_m);
}

static void finish(struct evasion *evasion)
{
    evasion->stage = EVASION_NONE;
    orders_end_suspension(evasion->orders);
}

static void keep_out(struct evasion *evasion, const struct threats *threats, struct geo_offset stop)
{
    const struct orders *orders = evasion->orders;
    const struct surroundings around = {
        orders->config,           orders->autopilot,   &orders->geofence->zones,
        orders->geofence->router, evasion->neighbours, .here = autopilot_position(orders->autopilot)
    };
    struct geo_point here = around.here.point;

    if (evasion->stage == EVASION_WAITING) {
        evasion->stage = EVASION_ASIDE;
        evasion->origin = here;
        evasion->refuge = geo_moved(here, stop);
        evasion->height_m = around.here.height_m;
    }
    evasion->refuge = geo_moved(
        here, layers_refuge_find(&around, threats, stop, geo_between(here, evasion->refuge)));
    fly_to(evasion, evasion->refuge);
}

static void evade(struct evasion *evasion)
{
    struct autopilot *autopilot = evasion->orders->autopilot;
    const struct flight_state *state = &autopilot->state;
    struct geo_offset stop = surroundings_stopping_path(autopilot, velocity_of(state), 0.3);
    struct geo_offset origin = geo_between(state->place, evasion->origin);
    bool can_move = state->armed && terrain_guard_above_ground_m(evasion->orders->config,
                                                                 autopilot) >= ORDERS_LOWEST_MOVE_M;
    struct threats threats;

    layers_refuge_find_threats(evasion->neighbours, state->place,
                               autopilot_position(autopilot).height_m, &threats);
    if (evasion->stage == EVASION_WAITING) {
        if (can_move && layers_refuge_room_m(&threats, stop, stop) < 0) {
            keep_out(evasion, &threats, stop);
        } else if (is_route_clear(evasion)) {
            finish(evasion);
        } else if (state->armed) {
            autopilot_request_mode_if_idle(autopilot, FLIGHT_MODE_HOLD);
        }
    } else if (layers_refuge_room_m(&threats, MANUAL_HERE, origin) < RESUME_ROOM_M) {
        keep_out(evasion, &threats, stop);
    } else if (plane_distance_m(MANUAL_HERE, origin) > BACK_WITHIN_M ||
               !autopilot_has_stopped(autopilot)) {
        evasion->refuge = evasion->origin;
        fly_to(evasion, evasion->origin);
    } else {
        evasion->stage = EVASION_WAITING;
    }
}

void evasion_tend(struct evasion *evasion)
{
    int64_t now_ms = evasion->neighbours->clock->now_ms;

    if (evasion->orders->separation->is_shared || now_ms < evasion->due_ms) {
        return;
    }
    evasion->due_ms = now_ms + PERIOD_MS;
    if (!may_command(evasion->orders)) {
        if (evasion->stage != EVASION_NONE) {
            finish(evasion);
        }
        return;
    }
    if (evasion->stage == EVASION_NONE) {
        watch_route(evasion);
    }
    if (evasion->stage != EVASION_NONE) {
        evade(evasion);
    }
}
