#include "vehicle/manual/input.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"

#define KEY_SEPARATORS "| "

void input_init(struct manual_input *input, const struct vehicle_config *config,
                const struct vehicle_clock *clock)
{
    *input = (struct manual_input){ .config = config, .clock = clock };
}

static void queue_event(struct manual_input *input, const char *kind, const char *text)
{
    /* A script that is busy needs only the stick's latest position. */
    if (input->event_count > 0 && strcmp(kind, "joystick") == 0 &&
        strcmp(input->events[input->event_count - 1].kind, kind) == 0) {
        input->event_count--;
    }
    if (input->event_count == INPUT_MAX_EVENTS) {
        input->has_lost_events = true;
        return;
    }
    struct input_event *event = &input->events[input->event_count++];
    *event =
        (struct input_event){ kind, input->move.x, input->move.y, .time_ms = input->clock->now_ms };
    text_copy(event->text, sizeof event->text, text);
}

static void queue_keys(struct manual_input *input, const char *kind, const char *keys,
                       const char *except)
{
    char *copy = text_format("%s", keys);
    char *rest;

    for (char *key = strtok_r(copy, KEY_SEPARATORS, &rest); key;
         key = strtok_r(NULL, KEY_SEPARATORS, &rest)) {
        if (!text_is_item(key, except, KEY_SEPARATORS)) {
            queue_event(input, kind, key);
        }
    }
    free(copy);
}

static void change_move(struct manual_input *input, const struct teleop_move *next)
{
    const struct teleop_move last = input->move;

    input->move = *next;
    queue_keys(input, "key_up", last.keys, next->keys);
    if (next->x != last.x || next->y != last.y) {
        queue_event(input, "joystick", "");
    }
    queue_keys(input, "key_down", next->keys, last.keys);
}

void input_hear_move(struct manual_input *input, const struct teleop_move *move)
{
    const struct teleop_move next = move ? *move : (struct teleop_move){ 0 };

    if (next.x != input->move.x || next.y != input->move.y ||
        strcmp(next.keys, input->move.keys) != 0) {
        observer_note(&input->config->observer, "input", "%g %g %s%s", next.x, next.y, next.keys,
                      move ? "" : "(expired)");
    }
    input->is_fresh = move != NULL;
    input->moved_ms = input->clock->now_ms;
    change_move(input, &next);
}

void input_hear_controller(struct manual_input *input, const char *name)
{
    input_hear_move(input, NULL);
    if (name) {
        text_copy(input->controller, sizeof input->controller, *name ? name : "A controller");
    }
    observer_note(&input->config->observer, "input", "%s has %s", input->controller,
                  name ? "connected" : "gone");
    queue_event(input, name ? "connect" : "disconnect", input->controller);
}

void input_begin_session(struct manual_input *input)
{
    const struct teleop_move pressed = input->move;

    input->event_count = 0;
    input->has_lost_events = false;
    input->move = (struct teleop_move){ 0 };
    queue_event(input, "connect", input->controller);
    change_move(input, &pressed);
}

bool input_take_event(struct manual_input *input, struct input_event *event)
{
    if (input->event_count == 0) {
        return false;
    }
    *event = input->events[0];
    input->taken_event_ms = event->time_ms;
    memmove(input->events, input->events + 1, --input->event_count * sizeof *event);
    return true;
}
