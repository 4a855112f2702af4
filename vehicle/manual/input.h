/* Keeps the manual controller's latest stick and keys, and turns their changes into a queue of
 * events for protocols/manual.lua. */
#pragma once

#include "core/teleop/frames.h"
#include "vehicle/common/config.h"
#include "vehicle/radio/vehicle_clock.h"

enum { INPUT_MAX_EVENTS = 64, INPUT_TEXT_BYTES = 65 };

struct input_event {
    const char *kind; /* as listed in lua/api/protocols.lua */
    double x, y;
    int64_t time_ms;
    char text[INPUT_TEXT_BYTES]; /* a key, or the controller's name */
};

struct manual_input {
    const struct vehicle_config *config;
    const struct vehicle_clock *clock;

    char controller[INPUT_TEXT_BYTES];
    struct teleop_move move; /* the latest; neutral once it has expired */
    bool is_fresh;           /* the latest move has not expired */
    int64_t moved_ms;

    struct input_event events[INPUT_MAX_EVENTS];
    size_t event_count;
    bool has_lost_events;   /* the queue has overflowed since the session began */
    int64_t taken_event_ms; /* the time of the event that the script is handling */
};

void input_init(struct manual_input *input, const struct vehicle_config *config,
                const struct vehicle_clock *clock);

/* A NULL move means that the input has expired. */
void input_hear_move(struct manual_input *input, const struct teleop_move *move);

/* A NULL name means that the controller has gone. */
void input_hear_controller(struct manual_input *input, const char *name);

/* Discards the events from before the session. The queue then starts with "connect", followed by
 * whatever is pressed now. */
void input_begin_session(struct manual_input *input);

/* Takes the oldest event. Returns false if the queue is empty. */
bool input_take_event(struct manual_input *input, struct input_event *event);
