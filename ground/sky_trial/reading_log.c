#include "ground/sky_trial/reading_log.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/field/window.h"
#include "core/settings/settings.h"
#include "core/telemetry/topic.h"

struct reading_log reading_log_new(const char *magnitude, const char *unit)
{
    return (struct reading_log){ magnitude, unit, .heard = json_object() };
}

void reading_log_release(struct reading_log *log)
{
    free(log->items);
    json_decref(log->heard);
}

void reading_log_add(struct reading_log *log, struct field_reading reading, int64_t arrived_ms)
{
    size_t at = log->count++;

    log->items = memory_grow(log->items, &log->capacity, log->count, sizeof *log->items);
    for (; at > 0 && log->items[at - 1].reading.time_ms > reading.time_ms; at--) {
        log->items[at] = log->items[at - 1];
    }
    log->items[at] = (struct logged_reading){ reading, arrived_ms };
}

static double number_at(const json_t *object, const char *key)
{
    const json_t *number = json_object_get(object, key);

    return json_is_number(number) ? json_number_value(number) : NAN;
}

static bool note_if_new(struct reading_log *log, const char *topic, const json_t *message)
{
    char *key = text_format("%s %" PRId64 " %" PRId64, topic, json_integer_at(message, "time"),
                            json_integer_at(message, "sequence"));
    bool is_new = !json_object_get(log->heard, key);

    json_attach(log->heard, key, json_true());
    free(key);
    return is_new;
}

void reading_log_hear(struct reading_log *log, const char *topic, const char *payload,
                      int64_t now_ms)
{
    struct stream_name stream;
    struct error ignored;

    if (!strstr(topic, "/sensor/") ||
        !topic_read(SETTINGS_DEFAULT_PREFIX, topic, &stream, &ignored)) {
        return;
    }
    json_t *message = json_loads(payload, 0, NULL);
    const json_t *position = json_object_get(message, "position");
    const json_t *values =
        note_if_new(log, topic, message) ? json_object_get(message, "values") : NULL;

    for (size_t i = 0; i < json_array_size(values); i++) {
        const json_t *value = json_array_get(values, i);
        const struct field_reading reading = {
            .time_ms = json_integer_at(message, "time"),
            .place = { number_at(position, "latitude"), number_at(position, "longitude") },
            .height_m = number_at(position, "height"),
            .tilt_deg = number_at(value, "tilt"),
            .value = number_at(value, "value"),
            .sensor_id = stream.source_id,
        };
        if (geo_is_fix(reading.place) &&
            strcmp(json_text_at(value, "magnitude"), log->magnitude) == 0 &&
            strcmp(json_text_at(value, "unit"), log->unit) == 0) {
            reading_log_add(log, reading, now_ms);
        }
    }
    json_decref(message);
}

struct field_readings reading_log_known_at(const struct reading_log *log, int64_t time_ms)
{
    struct field_readings known = { log->magnitude, log->unit,
                                    memory_new(log->count, sizeof *known.items),
                                    .wind = { NAN, NAN } };

    for (size_t i = 0; i < log->count && log->items[i].reading.time_ms <= time_ms; i++) {
        if (log->items[i].arrived_ms <= time_ms) {
            known.items[known.count++] = log->items[i].reading;
        }
    }
    known.count = field_window_keep(known.items, known.count);
    return known;
}

int64_t reading_log_longest_gap_ms(const struct reading_log *log, int64_t start_ms, int64_t from_ms,
                                   int64_t end_ms)
{
    int64_t previous_ms = start_ms;
    int64_t longest_ms = 0;

    for (size_t i = 0; i <= log->count; i++) {
        int64_t time_ms = i < log->count ? log->items[i].reading.time_ms : end_ms;
        if (time_ms > from_ms && time_ms - previous_ms > longest_ms) {
            longest_ms = time_ms - previous_ms;
        }
        previous_ms = time_ms;
    }
    return longest_ms;
}
