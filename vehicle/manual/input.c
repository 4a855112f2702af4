/* Taking control, and turning moves into events. */
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "vehicle/safety/failsafe.h"
#include "vehicle/script/protocol.h"

#define KEY_SEPARATORS "| "

static void push_event(struct vehicle *vehicle, const char *kind, const char *text)
{
    struct manual *manual = &vehicle->manual;

    if (vehicle->order.kind != ORDER_MANUAL) {
        return;
    }
    /* Only the stick's latest place matters to a script that is busy. */
    if (manual->event_count > 0 && strcmp(kind, "joystick") == 0 &&
        strcmp(manual->events[manual->event_count - 1].kind, kind) == 0) {
        manual->event_count--;
    }
    if (manual->event_count == MANUAL_MAX_EVENTS) {
        manual->has_lost_events = true;
        return;
    }
    struct manual_event *event = &manual->events[manual->event_count++];
    *event =
        (struct manual_event){ kind, manual->move.x, manual->move.y, .time_ms = vehicle->now_ms };
    text_copy(event->text, sizeof event->text, text);
    if (vehicle->protocol.resume_ms == INT64_MAX) {
        vehicle->protocol.resume_ms = 0;
    }
}

bool manual_take_event(struct manual *manual, struct manual_event *event)
{
    if (manual->event_count == 0) {
        return false;
    }
    *event = manual->events[0];
    manual->event_ms = event->time_ms;
    memmove(manual->events, manual->events + 1, --manual->event_count * sizeof *event);
    return true;
}

static void push_keys(struct vehicle *vehicle, const char *kind, const char *keys,
                      const char *unless)
{
    char *copy = text_format("%s", keys);
    char *rest;

    for (char *key = strtok_r(copy, KEY_SEPARATORS, &rest); key;
         key = strtok_r(NULL, KEY_SEPARATORS, &rest)) {
        if (!text_is_item(key, unless, KEY_SEPARATORS)) {
            push_event(vehicle, kind, key);
        }
    }
    free(copy);
}

static const char *find_objection(const struct vehicle *vehicle)
{
    if (vehicle->control != CONTROL_OURS || vehicle->is_homing) {
        return "a pilot or a failsafe is flying it";
    }
    if (vehicle_hindrance(vehicle) != HINDRANCE_NONE) {
        return "it is not ready to fly";
    }
    if (!vehicle->was_heard || vehicle->now_ms - vehicle->linked_ms >= LINK_LOST_AFTER_MS) {
        return "it has no link to the ground";
    }
    return vehicle->manual.is_permitted
               ? NULL
               : "the ground has it out of service or called home, or another may fly over its pad";
}

static void take_control(struct vehicle *vehicle)
{
    struct manual *manual = &vehicle->manual;
    const char *objection = find_objection(vehicle);
    struct error err;

    if (objection) {
        manual->needs_letting_go = true;
        manual_alert(vehicle, "It cannot be driven: %s.", objection);
        return;
    }
    protocol_stop(vehicle);
    swarm_dismiss(vehicle);
    steering_set_goal(vehicle, (struct goal){ GOAL_DRIVEN, GEO_NOWHERE, NAN });
    vehicle->order =
        (struct mesh_order){ .order_id = vehicle->order.order_id, .kind = ORDER_MANUAL };
    vehicle->has_result = vehicle->is_interrupted = vehicle->fence.is_news = false;
    manual->was_on = manual->was_driven = true;
    manual->event_count = 0;
    manual->has_lost_events = false;
    manual->move = (struct teleop_move){ 0 };
    manual->reach = vehicle->autopilot.state.place;
    if (!protocol_start(vehicle, &(struct route){ 0 }, &err)) {
        failsafe_fail_order(vehicle, err.message);
        return;
    }
    manual_alert(vehicle, "%s has control.", manual->controller);
    push_event(vehicle, "connect", manual->controller);
}

void vehicle_hear_move(struct vehicle *vehicle, int64_t now_ms, const struct teleop_move *move)
{
    struct manual *manual = &vehicle->manual;
    const struct teleop_move next = move ? *move : (struct teleop_move){ 0 };

    vehicle->now_ms = vehicle->autopilot.now_ms = now_ms;
    if (next.x != manual->move.x || next.y != manual->move.y ||
        strcmp(next.keys, manual->move.keys) != 0) {
        vehicle_note(vehicle, "input", "%g %g %s%s", next.x, next.y, next.keys,
                     move ? "" : "(expired)");
    }
    manual->is_fresh = move;
    manual->moved_ms = now_ms;
    manual->needs_letting_go &= !move || !teleop_is_neutral(move);
    if (vehicle->order.kind != ORDER_MANUAL && !teleop_is_neutral(&next) &&
        !manual->needs_letting_go) {
        take_control(vehicle);
    }
    const struct teleop_move last = manual->move;

    manual->move = next;
    push_keys(vehicle, "key_up", last.keys, next.keys);
    if (next.x != last.x || next.y != last.y) {
        push_event(vehicle, "joystick", "");
    }
    push_keys(vehicle, "key_down", next.keys, last.keys);
}

void vehicle_hear_controller(struct vehicle *vehicle, int64_t now_ms, const char *name)
{
    struct manual *manual = &vehicle->manual;

    vehicle_hear_move(vehicle, now_ms, NULL);
    if (name) {
        text_copy(manual->controller, sizeof manual->controller, *name ? name : "A controller");
    }
    vehicle_note(vehicle, "input", "%s has %s", manual->controller, name ? "connected" : "gone");
    if (name && vehicle->order.kind == ORDER_MANUAL) {
        manual_alert(vehicle, "It was being driven, and %s now has control.", manual->controller);
    }
    push_event(vehicle, name ? "connect" : "disconnect", manual->controller);
}
