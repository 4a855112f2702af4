#include "vehicle/safety/failsafe.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "core/base/log.h"
#include "core/base/text.h"
#include "vehicle/autopilot/commands.h"
#include "vehicle/script/protocol.h"

/* Long enough for the ground to be restarted. */
enum { RETURN_AFTER_MS = 30000 };

enum { BEGIN_LANDING_WITHIN_S = 30 };

static const double PASSED_WITHIN_M = 3;

static void end_order(struct vehicle *vehicle, const char *reason, struct mesh_failure failure)
{
    struct mesh_message result = { MESH_FAILURE, .failure = failure };

    result.failure.vehicle_id = vehicle->config.id;
    result.failure.order_id = vehicle->order.order_id;
    result.failure.point_id =
        vehicle->swarm.is_enlisted && !vehicle->has_result ? vehicle->order.point_id : 0;
    log_warning("order %" PRIu32 " ends: %s", vehicle->order.order_id, reason);
    if (vehicle->order.kind == ORDER_MANUAL) {
        manual_alert(vehicle, "Driving ends: %s.", reason);
    }
    if ((!vehicle->has_result || vehicle->swarm.is_enlisted) &&
        outbox_has_room_for(&vehicle->outbox, vehicle->order.order_id)) {
        text_copy(result.failure.reason, sizeof result.failure.reason, reason);
        outbox_add(&vehicle->outbox, &result);
    }
    vehicle->has_result = true;
    vehicle->is_interrupted = false;
    protocol_stop(vehicle);
    swarm_leave(vehicle);
}

static const struct mesh_failure OVERRULED = { .overruled = true };

static void return_home(struct vehicle *vehicle, const char *reason)
{
    end_order(vehicle, reason, OVERRULED);
    vehicle->control = autopilot_is_landed(&vehicle->autopilot) ? CONTROL_OURS : CONTROL_RETURNING;
}

void failsafe_go_home(struct vehicle *vehicle, const char *reason)
{
    const struct mesh_order order = {
        .order_id = vehicle->order.order_id,
        .kind = ORDER_LAND,
        .route = { { vehicle->autopilot.home, vehicle_own_height_m(vehicle) } },
        .route_length = 1,
    };

    if (!vehicle->config.limits.shares_heights || !vehicle->autopilot.state.armed ||
        !geo_is_fix(vehicle->autopilot.home)) {
        return_home(vehicle, reason);
        return;
    }
    end_order(vehicle, reason, OVERRULED);
    vehicle->is_homing = true;
    vehicle->order = order;
    failsafe_start_order(vehicle);
}

static bool blame_script(struct vehicle *vehicle)
{
    return vehicle->autopilot.request.state != REQUEST_FAILED &&
           protocol_fallback_note_failure(&vehicle->fallback, vehicle->order.kind,
                                          vehicle->protocol.choice);
}

void failsafe_give_up_order(struct vehicle *vehicle, const char *reason, bool falls_back)
{
    if (vehicle->order.kind == ORDER_LAND) {
        return_home(vehicle, reason);
        return;
    }
    end_order(vehicle, reason, (struct mesh_failure){ .falls_back = falls_back });
    if (!autopilot_is_landed(&vehicle->autopilot)) {
        request_mode(&vehicle->autopilot, COPTER_BRAKE);
    }
}

void failsafe_fail_order(struct vehicle *vehicle, const char *reason)
{
    failsafe_give_up_order(vehicle, reason, blame_script(vehicle));
}

static void give_way_if_overruled(struct vehicle *vehicle)
{
    const struct autopilot *autopilot = &vehicle->autopilot;
    uint32_t mode = autopilot->state.mode;
    bool is_coming_down = mode == COPTER_RTL || mode == COPTER_LAND;
    char reason[80];

    if (autopilot->mode_is_ours || vehicle->control == CONTROL_PILOT ||
        (is_coming_down && vehicle->control == CONTROL_AUTOPILOT) ||
        (mode == COPTER_RTL && vehicle->control == CONTROL_RETURNING)) {
        return;
    }
    snprintf(reason, sizeof reason, "%s changed the mode to %s",
             is_coming_down ? "a failsafe or a pilot" : "a pilot",
             copter_mode_name(mode) ? copter_mode_name(mode) : "one of their own");
    end_order(vehicle, reason, OVERRULED);
    vehicle->control = is_coming_down ? CONTROL_AUTOPILOT : CONTROL_PILOT;
}

static void give_way_before_arming(struct vehicle *vehicle)
{
    if (vehicle->protocol.host &&
        (vehicle->order.kind == ORDER_MEASURE || vehicle->order.kind == ORDER_MANUAL) &&
        vehicle->autopilot.mode_taken_ms > vehicle->protocol.started_ms) {
        end_order(vehicle, "a pilot changed the mode on the ground", OVERRULED);
    }
}

/* A route round the zones is worked out from where it is, so it must have stopped. */
static bool may_start(const struct vehicle *vehicle)
{
    if (vehicle->order.kind == ORDER_WAIT || vehicle->is_homing) {
        return true;
    }
    return fence_is_current(vehicle) &&
           (!vehicle->fence.hash || autopilot_has_stopped(&vehicle->autopilot));
}

static void interrupt(struct vehicle *vehicle)
{
    protocol_stop(vehicle);
    vehicle->is_interrupted = true;
    request_mode(&vehicle->autopilot, COPTER_BRAKE);
}

void failsafe_start_order(struct vehicle *vehicle)
{
    struct route route;
    struct error err;

    vehicle->is_interrupted = vehicle->fence.is_news = false;
    if (!may_start(vehicle)) {
        interrupt(vehicle);
    } else if (!fence_plan_route(vehicle, &route, &err)) {
        failsafe_give_up_order(vehicle, err.message, false);
    } else if (!protocol_start(vehicle, &route, &err)) {
        failsafe_fail_order(vehicle, err.message);
    }
}

void failsafe_replace_order(struct vehicle *vehicle, const struct mesh_order *order)
{
    protocol_stop(vehicle);
    vehicle->order = *order;
    vehicle->has_result = false;
    failsafe_start_order(vehicle);
}

static bool is_steering_home(const struct vehicle *vehicle)
{
    return vehicle->steering.goal.kind == GOAL_LANDING;
}

/* It cannot claim a way, and the others keep off the one that its autopilot will take. */
static void watch_company(struct vehicle *vehicle)
{
    /* After a restart, it may have been missed for some time already. */
    int64_t patience_ms = vehicle->company.since_ms ? RETURN_AFTER_MS : RETURN_AFTER_MS / 2;

    if (vehicle->config.limits.shares_heights && vehicle->autopilot.state.armed &&
        company_missed_ms(vehicle) >= patience_ms) {
        return_home(vehicle, "nobody could hear it, and it returned by itself");
    }
}

static const char *describe_lost_link(const struct vehicle *vehicle)
{
    if (!fence_is_current(vehicle)) {
        return "it could not take the new fence, and returned by itself";
    }
    return vehicle->swarm.is_enlisted
               ? "the swarm's time without the ground ran out, and it returned by itself"
               : "it lost the link for 30 s, and returned by itself";
}

static void watch_link(struct vehicle *vehicle)
{
    int64_t silent_ms = swarm_may_go_on(vehicle) ? 0 : vehicle->now_ms - vehicle->linked_ms;
    bool is_busy = vehicle->protocol.host;

    if (silent_ms >= RETURN_AFTER_MS &&
        (vehicle->is_interrupted || vehicle->autopilot.state.armed)) {
        failsafe_go_home(vehicle, describe_lost_link(vehicle));
    } else if (silent_ms >= LINK_LOST_AFTER_MS && is_busy && !vehicle->has_result) {
        log_warning("the link is lost: holding");
        interrupt(vehicle);
    } else if (silent_ms < LINK_LOST_AFTER_MS && vehicle->is_interrupted && may_start(vehicle)) {
        failsafe_start_order(vehicle);
    }
}

/* A route that was worked out under other zones is not flown on. A descent needs none. */
static void watch_fence(struct vehicle *vehicle)
{
    enum mav_landed_state landed_state = vehicle->autopilot.state.landed_state;
    bool is_coming_down =
        vehicle->order.kind == ORDER_LAND &&
        (landed_state == MAV_LANDED_STATE_LANDING || landed_state == MAV_LANDED_STATE_ON_GROUND);

    if ((vehicle->fence.is_news || !fence_is_current(vehicle)) && vehicle->protocol.host &&
        vehicle->order.kind != ORDER_WAIT && !vehicle->has_result && !is_coming_down) {
        log_info("the fence has changed: stopping");
        interrupt(vehicle);
    }
}

/* Whatever a script does, an autopilot is not left flying a mission that nobody wants any more. */
static void brake_if_running_on(struct vehicle *vehicle)
{
    struct autopilot *autopilot = &vehicle->autopilot;
    bool is_told_to_wait = vehicle->order.kind == ORDER_WAIT && vehicle->order.order_id;
    bool is_of_an_old_order = vehicle->protocol.host && vehicle->order.kind != ORDER_MANUAL &&
                              vehicle->protocol.stage != STAGE_REWOUND &&
                              autopilot->state.landed_state != MAV_LANDED_STATE_ON_GROUND;

    if ((is_told_to_wait || is_of_an_old_order || vehicle->is_interrupted) &&
        autopilot->state.armed && autopilot->state.mode == COPTER_AUTO &&
        autopilot->request.state != REQUEST_PENDING) {
        request_mode(autopilot, COPTER_BRAKE);
    }
}

/* The envelope lets no mission of a land order end otherwise. */
static bool is_landing(const struct vehicle *vehicle)
{
    const struct flight_state *state = &vehicle->autopilot.state;

    return vehicle->protocol.host && vehicle->order.kind == ORDER_LAND &&
           (state->landed_state == MAV_LANDED_STATE_ON_GROUND ||
            (state->mode == COPTER_AUTO && vehicle->protocol.stage == STAGE_REWOUND) ||
            (state->mode == COPTER_LAND && is_steering_home(vehicle)));
}

static void return_if_overdue(struct vehicle *vehicle)
{
    const struct protocol *protocol = &vehicle->protocol;
    int64_t idle_since_ms =
        is_steering_home(vehicle) ? vehicle->steering.approaching_ms : protocol->started_ms;

    if (vehicle->autopilot.state.battery_pct < vehicle->config.limits.reserve_pct) {
        return_home(vehicle, "its battery is down to the reserve, and it returned by itself");
    } else if (protocol->host && vehicle->order.kind == ORDER_LAND &&
               vehicle->now_ms - idle_since_ms >= BEGIN_LANDING_WITHIN_S * INT64_C(1000)) {
        blame_script(vehicle);
        return_home(vehicle, "land.lua was not landing after 30 s, and it returned by itself");
    }
}

/* So that an order that is interrupted on its way round by the pad does not begin there again. */
static void forget_passed_waypoint(struct vehicle *vehicle)
{
    struct mesh_order *order = &vehicle->order;

    if (order->route_length > 1 &&
        geo_distance_m(order->route[0].point, order->route[1].point) > PASSED_WITHIN_M &&
        geo_distance_m(order->route[0].point, vehicle->autopilot.state.place) < PASSED_WITHIN_M) {
        memmove(order->route, order->route + 1, --order->route_length * sizeof *order->route);
    }
}

void failsafe_tend(struct vehicle *vehicle)
{
    struct autopilot *autopilot = &vehicle->autopilot;
    const struct flight_state *state = &autopilot->state;

    if (autopilot_is_landed(autopilot)) {
        vehicle->control = CONTROL_OURS;
        vehicle->is_homing = false;
        give_way_before_arming(vehicle);
    } else if (state->armed) {
        give_way_if_overruled(vehicle);
    }
    outbox_note_pilot(&vehicle->outbox, vehicle->control == CONTROL_PILOT);

    if (vehicle->control == CONTROL_OURS) {
        forget_passed_waypoint(vehicle);
        watch_fence(vehicle);
    }
    /* A landing that is under way is what each of these would come to. */
    if (vehicle->control == CONTROL_OURS && !is_landing(vehicle)) {
        watch_company(vehicle);
    }
    if (vehicle->control == CONTROL_OURS && !is_landing(vehicle) && !is_steering_home(vehicle) &&
        !vehicle->is_homing) {
        watch_link(vehicle);
        brake_if_running_on(vehicle);
    }
    if (vehicle->control == CONTROL_OURS && !is_landing(vehicle) && state->armed) {
        return_if_overdue(vehicle);
    }
    if (vehicle->control == CONTROL_RETURNING && state->mode != COPTER_RTL &&
        autopilot->request.state != REQUEST_PENDING) {
        request_mode(autopilot, COPTER_RTL);
    }
}
