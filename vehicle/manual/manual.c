#include "vehicle/manual/manual.h"

#include <stdarg.h>
#include <stdlib.h>

#include "core/base/text.h"
#include "vehicle/autopilot/commands.h"
#include "vehicle/manual/limits.h"
#include "vehicle/safety/envelope.h"
#include "vehicle/safety/failsafe.h"
#include "vehicle/script/protocol.h"
#include "vehicle/traffic/manual.h"

enum {
    SEND_PERIOD_MS = 100,
    ABANDONED_AFTER_MS = 60000,
    KEY_IS_OLD_AFTER_MS = 1000,
    ARM_WITHIN_MS = 10000,
    LIFT_WITHIN_MS = 30000
};

static const double DESCENT_M_S = 1.5;
static const double FINAL_DESCENT_M_S = 0.5;
static const double FINAL_DESCENT_FROM_M = 10;

void manual_alert(const struct vehicle *vehicle, const char *format, ...)
{
    const struct vehicle_observer *observer = &vehicle->config.observer;
    va_list arguments;

    va_start(arguments, format);
    char *text = text_format_list(format, arguments);
    va_end(arguments);
    vehicle_note(vehicle, "alert", "%s", text);
    if (observer->alert) {
        observer->alert(observer->context, text);
    }
    free(text);
}

void manual_end(struct vehicle *vehicle, const char *reason)
{
    manual_alert(vehicle, "%s", reason);
    protocol_stop(vehicle);
}

void manual_permit(struct vehicle *vehicle, bool is_permitted)
{
    vehicle->manual.is_permitted = is_permitted;
    if (!is_permitted && vehicle->order.kind == ORDER_MANUAL) {
        manual_end(vehicle, "The ground takes it back: for its battery, the fence or an operator.");
    }
}

static void begin(struct vehicle *vehicle, enum manoeuvre manoeuvre)
{
    vehicle->manual.manoeuvre = manoeuvre;
    vehicle->manual.manoeuvre_ms = vehicle->now_ms;
    vehicle->manual.send_ms = 0;
}

void manual_set_wish(struct vehicle *vehicle, struct manual_wish wish)
{
    struct manual *manual = &vehicle->manual;

    if (manual->manoeuvre == MANOEUVRE_LANDING && (wish.forward || wish.right || wish.up > 0)) {
        begin(vehicle, MANOEUVRE_NONE);
    }
    manual->wish = wish;
    manual->send_ms = 0;
}

static bool is_on_the_ground(const struct vehicle *vehicle)
{
    return vehicle->autopilot.state.landed_state == MAV_LANDED_STATE_ON_GROUND;
}

static bool is_taking_off(const struct manual *manual)
{
    return manual->manoeuvre != MANOEUVRE_NONE && manual->manoeuvre != MANOEUVRE_LANDING;
}

void manual_take_off(struct vehicle *vehicle)
{
    bool is_late = vehicle->now_ms - vehicle->manual.event_ms > KEY_IS_OLD_AFTER_MS;
    const char *fault =
        is_late ? "it was busy when the key was pressed" : envelope_judge_arming(vehicle);

    if (!is_on_the_ground(vehicle) || is_taking_off(&vehicle->manual)) {
        return;
    }
    if (fault) {
        manual_alert(vehicle, "It cannot take off: %s.", fault);
        return;
    }
    manual_alert(vehicle, "Taking off.");
    begin(vehicle, MANOEUVRE_GUIDING);
    request_mode(&vehicle->autopilot, COPTER_GUIDED);
}

void manual_land(struct vehicle *vehicle)
{
    request_cancel(&vehicle->autopilot);
    manual_alert(vehicle, "Landing.");
    begin(vehicle, MANOEUVRE_LANDING);
}

static void set_output(struct vehicle *vehicle, enum mav_command command, int number, int value)
{
    struct mavlink_message message =
        command_message(&vehicle->autopilot, command, (float)number, (float)value);

    vehicle_note(vehicle, "decision", "set %s %d to %d",
                 command == MAV_CMD_DO_SET_RELAY ? "relay" : "servo", number, value);
    mavlink_send(&vehicle->autopilot.writer, &message);
}

void manual_set_relay(struct vehicle *vehicle, int number, bool is_on)
{
    vehicle->manual.is_relay_on[number] = is_on;
    set_output(vehicle, MAV_CMD_DO_SET_RELAY, number, is_on);
}

void manual_set_servo(struct vehicle *vehicle, int number, int pulse_us, int resting_us)
{
    vehicle->manual.resting_us[number] = resting_us == pulse_us ? 0 : resting_us;
    set_output(vehicle, MAV_CMD_DO_SET_SERVO, number, pulse_us);
}

static void rest_outputs(struct vehicle *vehicle)
{
    for (int number = 0; number < MANUAL_RELAYS; number++) {
        if (vehicle->manual.is_relay_on[number]) {
            manual_set_relay(vehicle, number, false);
        }
    }
    for (int number = 1; number <= MANUAL_SERVOS; number++) {
        if (vehicle->manual.resting_us[number]) {
            manual_set_servo(vehicle, number, vehicle->manual.resting_us[number], 0);
        }
    }
}

static void call_off(struct vehicle *vehicle, const char *reason)
{
    const struct autopilot_request *request = &vehicle->autopilot.request;

    manual_alert(vehicle, "The take-off is called off: %s.",
                 *request->complaint ? request->complaint : reason);
    request_cancel(&vehicle->autopilot);
    begin(vehicle, is_on_the_ground(vehicle) ? MANOEUVRE_LANDING : MANOEUVRE_NONE);
}

/* Motors must not start long after the key was pressed, or with nobody at the controls. */
static void tend_take_off(struct vehicle *vehicle)
{
    struct manual *manual = &vehicle->manual;
    struct autopilot *autopilot = &vehicle->autopilot;
    bool is_lifting = manual->manoeuvre == MANOEUVRE_LIFTING;
    bool is_clear = !vehicle->config.limits.shares_heights || steering_is_clear(vehicle);

    if (!manual->is_fresh && !is_lifting) {
        call_off(vehicle, "the controller has fallen silent");
    } else if (vehicle->now_ms - manual->manoeuvre_ms >
               (is_lifting ? LIFT_WITHIN_MS : ARM_WITHIN_MS)) {
        call_off(vehicle,
                 is_clear ? "the autopilot does not obey" : "another vehicle is over its pad");
    } else if (is_lifting && autopilot->state.height_m > MANUAL_LOWEST_M - 0.5) {
        request_cancel(autopilot);
        begin(vehicle, MANOEUVRE_NONE);
    } else if (manual->manoeuvre == MANOEUVRE_GUIDING && autopilot->request.state == REQUEST_DONE &&
               is_clear) {
        manual->manoeuvre = MANOEUVRE_ARMING;
        request_arming(autopilot);
    } else if (manual->manoeuvre == MANOEUVRE_ARMING && autopilot->request.state == REQUEST_DONE) {
        manual->manoeuvre = MANOEUVRE_LIFTING;
        request_take_off(autopilot, MANUAL_LOWEST_M);
    }
}

static struct velocity wished_velocity(const struct vehicle *vehicle)
{
    const struct flight_state *state = &vehicle->autopilot.state;
    const struct manual_wish *wish = &vehicle->manual.wish;

    if (vehicle->manual.manoeuvre == MANOEUVRE_LANDING) {
        return (struct velocity){ .up_m_s = state->height_m > FINAL_DESCENT_FROM_M
                                                ? -DESCENT_M_S
                                                : -FINAL_DESCENT_M_S };
    }
    return (struct velocity){
        { wish->forward * cos(state->yaw_rad) - wish->right * sin(state->yaw_rad),
          wish->forward * sin(state->yaw_rad) + wish->right * cos(state->yaw_rad) },
        wish->up
    };
}

static void fly(struct vehicle *vehicle)
{
    struct manual *manual = &vehicle->manual;
    const char *limit = NULL;

    if (!manual->is_fresh) {
        manual->wish = (struct manual_wish){ 0 };
        manual->manoeuvre = MANOEUVRE_NONE;
    }
    request_mode_if_idle(&vehicle->autopilot, COPTER_GUIDED);
    if (vehicle->now_ms < manual->send_ms || !autopilot_is_ready(&vehicle->autopilot)) {
        return;
    }
    struct velocity velocity = wished_velocity(vehicle);
    if (vehicle->config.limits.shares_heights) {
        velocity = driving_limit(vehicle, velocity, &limit);
    }
    velocity = manual_limit(vehicle, velocity, &limit);
    if (limit && limit != manual->limit) {
        manual_alert(vehicle, "Held back by %s.", limit);
    }
    manual->limit = limit;
    manual->reach = manual_reach(vehicle, velocity);
    manual->send_ms = vehicle->now_ms + SEND_PERIOD_MS;
    autopilot_send_velocity(&vehicle->autopilot, velocity.level_m_s, velocity.up_m_s,
                            geo_radians(manual->wish.turn));
}

static void stay_down(struct vehicle *vehicle)
{
    vehicle->manual.manoeuvre = MANOEUVRE_NONE;
    if (vehicle->autopilot.state.armed) {
        request_mode_if_idle(&vehicle->autopilot, COPTER_LAND); /* which disarms it */
    }
}

/* However it ended: by its script, the ground or a failsafe. */
static void tidy_up(struct vehicle *vehicle)
{
    struct manual *manual = &vehicle->manual;

    rest_outputs(vehicle);
    manual->was_on = false;
    manual->needs_letting_go = !teleop_is_neutral(&manual->move);
    manual->manoeuvre = MANOEUVRE_NONE;
    manual->wish = (struct manual_wish){ 0 };
    manual_alert(vehicle, vehicle->control == CONTROL_OURS
                              ? "Control is back with the fleet."
                              : "A pilot or a failsafe has taken over.");
    if (vehicle->control == CONTROL_OURS && vehicle->order.kind == ORDER_WAIT &&
        !vehicle->protocol.host) {
        failsafe_start_order(vehicle);
    }
}

void manual_tend(struct vehicle *vehicle)
{
    struct manual *manual = &vehicle->manual;

    if (vehicle->order.kind == ORDER_MANUAL &&
        vehicle->now_ms - manual->moved_ms >= ABANDONED_AFTER_MS && !manual->is_fresh) {
        manual_end(vehicle, "Nobody has driven it for a minute.");
    } else if (vehicle->order.kind == ORDER_MANUAL && manual->has_lost_events) {
        manual_end(vehicle, "manual.lua cannot keep up with the keys.");
    }
    if (vehicle->order.kind != ORDER_MANUAL) {
        if (manual->was_on) {
            tidy_up(vehicle);
        }
    } else if (is_taking_off(manual)) {
        tend_take_off(vehicle);
    } else if (is_on_the_ground(vehicle)) {
        stay_down(vehicle);
    } else {
        fly(vehicle);
    }
}
