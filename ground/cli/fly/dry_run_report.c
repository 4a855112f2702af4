#include "ground/cli/fly/dry_run_report.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"

static double number_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static void write_printed(const json_t *result, struct buffer *text)
{
    const json_t *lines = json_object_get(result, "printed");

    for (size_t i = 0; i < json_array_size(lines); i++) {
        const json_t *line = json_array_get(lines, i);
        buffer_append_format(text, "%6.1f s  %s:%" PRId64 ": %s\n",
                             (number_at(line, "time") - number_at(result, "requestedAt")) / 1000,
                             json_text_at(line, "file"), json_integer_at(line, "line"),
                             json_text_at(line, "text"));
    }
}

static void write_order(const json_t *order, struct buffer *text)
{
    const json_t *space = json_object_get(order, "space");

    buffer_append_format(text, "%s: ", json_text_at(order, "name"));
    if (json_object_get(order, "seconds")) {
        buffer_append_format(text, "%.0f s on the job", number_at(order, "seconds"));
    } else {
        buffer_append_text(text, json_object_get(order, "doneAt") ? "ended without arriving"
                                                                  : "not done");
    }
    buffer_append_format(text, ", %.0f s declared; cleared ", number_at(order, "declaredSeconds"));
    if (number_at(space, "radius") > 0) {
        buffer_append_format(text, "within %g m, ", number_at(space, "radius"));
    }
    if (number_at(space, "high") > number_at(space, "low")) {
        buffer_append_format(text, "from %g to %g m high\n", number_at(space, "low"),
                             number_at(space, "high"));
    } else {
        buffer_append_format(text, "at a height of %g m\n", number_at(space, "high"));
    }
}

static void write_magnitude(const json_t *readings, const json_t *first, struct buffer *text)
{
    const char *magnitude = json_text_at(first, "magnitude");
    double least = INFINITY;
    double most = -INFINITY;
    size_t count = 0;

    for (size_t i = 0; i < json_array_size(readings); i++) {
        const json_t *reading = json_array_get(readings, i);
        if (strcmp(json_text_at(reading, "magnitude"), magnitude) == 0) {
            least = fmin(least, number_at(reading, "value"));
            most = fmax(most, number_at(reading, "value"));
            count++;
        }
    }
    if (count == 1) {
        buffer_append_format(text, "%s: 1 reading of %.4g", magnitude, least);
    } else {
        buffer_append_format(text, "%s: %zu readings, from %.4g to %.4g", magnitude, count, least,
                             most);
    }
    buffer_append_format(text, " %s\n", json_text_at(first, "unit"));
}

static void write_readings(const json_t *readings, struct buffer *text)
{
    json_t *written = json_object();

    for (size_t i = 0; i < json_array_size(readings); i++) {
        const json_t *reading = json_array_get(readings, i);
        if (!json_object_get(written, json_text_at(reading, "magnitude"))) {
            json_attach(written, json_text_at(reading, "magnitude"), json_true());
            write_magnitude(readings, reading, text);
        }
    }
    json_decref(written);
}

static void write_stand_ins(const json_t *magnitudes, struct buffer *text)
{
    for (size_t i = 0; i < json_array_size(magnitudes); i++) {
        buffer_append_format(text,
                             "The simulator has no sensor for '%s', so a stand-in read 1. Check "
                             "that your vehicles have a magnitude of that name.\n",
                             json_string_value(json_array_get(magnitudes, i)));
    }
}

static void write_events(const json_t *result, struct buffer *text)
{
    const json_t *events = json_object_get(result, "events");

    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        buffer_append_format(text, "%6.1f s  %s\n",
                             (number_at(event, "time") - number_at(result, "requestedAt")) / 1000,
                             json_text_at(event, "message"));
    }
}

void dry_run_report_write(const json_t *result, struct buffer *text)
{
    const json_t *orders = json_object_get(result, "orders");
    size_t shot_count = json_array_size(json_object_get(result, "shots"));

    write_printed(result, text);
    if (strcmp(json_text_at(result, "outcome"), "stopped") == 0) {
        write_events(result, text);
    }
    for (size_t i = 0; i < json_array_size(orders); i++) {
        write_order(json_array_get(orders, i), text);
    }
    write_readings(json_object_get(result, "measurements"), text);
    write_stand_ins(json_object_get(result, "standIns"), text);
    if (shot_count > 0) {
        buffer_append_format(text, "camera: %zu shot%s\n", shot_count, shot_count == 1 ? "" : "s");
    }
    if (!json_object_get(result, "error")) {
        buffer_append_format(text, "The flight took %.0f s and %.0f%% of a battery.\n",
                             number_at(result, "flightSeconds"), number_at(result, "batteryUsed"));
    }
}

bool dry_run_report_check(const json_t *result, struct error *err)
{
    const json_t *error = json_object_get(result, "error");
    char *own_file = text_format("%s.lua", json_text_at(result, "protocol"));
    bool is_elsewhere = json_object_get(error, "protocolLine") &&
                        strcmp(json_text_at(error, "file"), own_file) != 0;

    if (is_elsewhere) {
        error_set(err, ERROR_INVALID, "script_error", "%s:%" PRId64 ": %s", own_file,
                  json_integer_at(error, "protocolLine"), json_text_at(error, "message"));
    } else if (error) {
        error_set(err, ERROR_INVALID, "script_error", "%s", json_text_at(error, "message"));
    }
    free(own_file);
    return !error;
}
