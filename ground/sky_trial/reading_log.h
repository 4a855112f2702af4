/* The readings of one flight, each with the time at which it reached the ground. A model is given
 * only what had arrived by the moment for which it is scored. */
#pragma once

#include "core/base/json.h"
#include "core/field/readings.h"

struct logged_reading {
    struct field_reading reading;
    int64_t arrived_ms;
};

struct reading_log {
    const char *magnitude;
    const char *unit;
    struct logged_reading *items; /* by the time of the reading, oldest first */
    size_t count;
    size_t capacity;
    json_t *heard; /* the messages so far, since the ground may publish one twice */
};

/* Borrows the names. */
struct reading_log reading_log_new(const char *magnitude, const char *unit);
void reading_log_release(struct reading_log *log);

void reading_log_add(struct reading_log *log, struct field_reading reading, int64_t arrived_ms);

/* Takes any of the ground's MQTT messages, and keeps its readings of the log's magnitude. */
void reading_log_hear(struct reading_log *log, const char *topic, const char *payload,
                      int64_t now_ms);

/* What the server would load at that moment. The caller frees the items. */
struct field_readings reading_log_known_at(const struct reading_log *log, int64_t time_ms);

/* The longest time between readings, of the gaps that end after `from_ms`. The flight's start and
 * end count as readings. */
int64_t reading_log_longest_gap_ms(const struct reading_log *log, int64_t start_ms, int64_t from_ms,
                                   int64_t end_ms);
