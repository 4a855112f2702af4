#include "ground/dry_run/flight_record.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "core/script/files.h"

enum { TRACK_PERIOD_MS = 500, MAX_PRINTED_LINES = 2000 };

static const double ARRIVED_M = 1.5;
static const double STILL_M_S = 0.5;

void flight_record_init(struct flight_record *record, const char *protocol)
{
    *record = (struct flight_record){ protocol, json_array(), json_array(), json_array(),
                                      .is_landed = true };
}

void flight_record_release(struct flight_record *record)
{
    json_decref(record->orders);
    json_decref(record->track);
    json_decref(record->printed);
    json_decref(record->error);
}

static bool is_closed(const struct flight_record *record)
{
    return record->error || record->needs_second_flight;
}

static double rounded(double value, double steps_per_unit)
{
    return round(value * steps_per_unit) / steps_per_unit + 0.0; /* never -0 */
}

static json_t *describe_place(struct geo_point place)
{
    return json_pack("{s:f, s:f}", "latitude", rounded(place.latitude_deg, 1e7), "longitude",
                     rounded(place.longitude_deg, 1e7));
}

/* A point is given as a path of one place. */
static json_t *describe_space(const struct work_space *space, const struct mesh_waypoint *target)
{
    json_t *path = json_array();

    json_array_append_new(path, describe_place(target->point));
    for (size_t i = 1; i < space->path_length; i++) {
        json_array_append_new(path, describe_place(space->path[i]));
    }
    double low_m = space->low_m != 0 ? fmin(space->low_m, target->height_m) : target->height_m;
    double high_m = space->high_m != 0 ? fmax(space->high_m, target->height_m) : target->height_m;
    return json_pack("{s:o, s:f, s:f, s:f}", "path", path, "radius", rounded(space->radius_m, 100),
                     "low", rounded(low_m, 100), "high", rounded(high_m, 100));
}

void flight_record_note_order(struct flight_record *record, int64_t now_ms,
                              const struct mesh_order *order)
{
    const struct mesh_work *work = &order->work;

    if (order->kind != ORDER_MEASURE || order->order_id <= record->order_id || is_closed(record)) {
        return;
    }
    if (record->airborne_ms && record->is_landed) {
        record->needs_second_flight = true;
        return;
    }
    const struct mesh_waypoint *target = &order->route[order->route_length - 1];
    double declared_s = work->seconds > 0 ? work->seconds : (double)order->dwell_ms / 1000;
    record->order_id = order->order_id;
    record->target = *target;
    json_array_append_new(record->orders,
                          json_pack("{s:I, s:I, s:f, s:o, s:f}", "pointId",
                                    (json_int_t)order->point_id, "orderedAt", (json_int_t)now_ms,
                                    "height", rounded(target->height_m, 100), "space",
                                    describe_space(&work->space, target), "declaredSeconds",
                                    rounded(declared_s, 10)));
}

static json_t *latest_order(const struct flight_record *record)
{
    return json_array_get(record->orders, json_array_size(record->orders) - 1);
}

/* For a protocol that never says that it is measuring, or returns as soon as it has said so. */
static bool is_still_at(const struct mesh_waypoint *target, const struct flight_state *truth)
{
    return geo_distance_m(truth->place, target->point) < ARRIVED_M &&
           fabs(truth->height_m - target->height_m) < ARRIVED_M &&
           hypot(hypot(truth->north_m_s, truth->east_m_s), truth->down_m_s) < STILL_M_S;
}

void flight_record_note_state(struct flight_record *record, int64_t now_ms,
                              const struct flight_state *truth, enum vehicle_mode mode)
{
    json_t *order = latest_order(record);

    if (!order || is_closed(record)) {
        return;
    }
    record->is_landed = !truth->armed;
    record->airborne_ms = truth->armed ? now_ms : record->airborne_ms;
    if ((mode == MODE_MEASURING || is_still_at(&record->target, truth)) &&
        !json_object_get(order, "arrivedAt")) {
        json_attach(order, "arrivedAt", json_integer(now_ms));
    }
    if (truth->armed && now_ms - record->sampled_ms >= TRACK_PERIOD_MS) {
        json_t *sample = describe_place(truth->place);
        json_object_update_new(
            sample, json_pack("{s:I, s:f, s:f, s:f, s:s}", "time", (json_int_t)now_ms, "height",
                              rounded(truth->height_m, 100), "speed",
                              rounded(hypot(truth->north_m_s, truth->east_m_s), 100), "battery",
                              rounded(truth->battery_pct, 10), "mode", vehicle_mode_name(mode)));
        json_array_append_new(record->track, sample);
        record->sampled_ms = now_ms;
    }
}

/* If the text begins with "FILE.lua:LINE:", adds both to `described`, and returns what follows. */
static const char *take_location(const char *text, json_t *described)
{
    static const char extension[] = ".lua:";
    size_t name_length = strspn(text, SCRIPT_NAME_ALPHABET "/");
    char *end;

    if (name_length == 0 || strncmp(text + name_length, extension, strlen(extension)) != 0) {
        return NULL;
    }
    long line = strtol(text + name_length + strlen(extension), &end, 10);
    if (line <= 0 || *end != ':') {
        return NULL;
    }
    json_attach(described, "file", json_sprintf("%.*s.lua", (int)name_length, text));
    json_attach(described, "line", json_integer(line));
    return end + 1 + strspn(end + 1, " ");
}

static json_t *repaired_text(const char *text)
{
    char *copy = text_format("%s", text);

    text_repair_utf8(copy, strlen(copy));
    json_t *string = json_string(copy);
    free(copy);
    return string;
}

void flight_record_note_log(struct flight_record *record, int64_t now_ms, const char *message)
{
    if (is_closed(record) || json_array_size(record->printed) >= MAX_PRINTED_LINES) {
        return;
    }
    json_t *printed = json_pack("{s:I}", "time", (json_int_t)now_ms);
    const char *text = take_location(message, printed);
    if (text) {
        json_attach(printed, "text", repaired_text(text));
        json_array_append(record->printed, printed);
    }
    json_decref(printed);
}

/* The ground's refusals put words before the location. */
static void find_location(const char *reason, json_t *error)
{
    for (const char *word = reason; *word && !take_location(word, error);) {
        word += strcspn(word, " ");
        word += strspn(word, " ");
    }
}

void flight_record_note_failure(struct flight_record *record, int64_t now_ms, const char *reason,
                                int own_line)
{
    if (is_closed(record)) {
        return;
    }
    json_t *error =
        json_pack("{s:I, s:o}", "time", (json_int_t)now_ms, "message", repaired_text(reason));
    char *own_file = text_format("%s.lua", record->protocol);

    find_location(reason, error);
    if (strcmp(json_text_at(error, "file"), own_file) == 0) {
        own_line = (int)json_integer_at(error, "line");
    }
    json_attach(error, "protocolLine", json_integer_unless_zero(own_line));
    record->error = error;
    free(own_file);
}

static const json_t *find_item(const json_t *items, int64_t point_id)
{
    for (size_t i = 0; i < json_array_size(items); i++) {
        if (json_integer_at(json_array_get(items, i), "pointId") == point_id) {
            return json_array_get(items, i);
        }
    }
    return NULL;
}

/* An item may have had several orders, of which only the one that finished it has an end. */
static void complete_order(json_t *order, const json_t *next_order, const json_t *item)
{
    int64_t done_ms = json_integer_at(item, "time");

    json_attach(order, "name", json_incref(json_object_get(item, "name")));
    if (!done_ms || (next_order && done_ms > json_integer_at(next_order, "orderedAt"))) {
        return;
    }
    json_attach(order, "doneAt", json_integer(done_ms));

    int64_t arrived_ms = json_integer_at(order, "arrivedAt");
    if (arrived_ms) {
        double taken_s = fmax((double)(done_ms - arrived_ms), 0) / 1000;
        json_attach(order, "seconds", json_real(rounded(taken_s, 10)));
    }
}

static double change_over_track(const json_t *track, const char *key)
{
    const json_t *last = json_array_get(track, json_array_size(track) - 1);

    return json_number_value(json_object_get(last, key)) -
           json_number_value(json_object_get(json_array_get(track, 0), key));
}

void flight_record_describe(const struct flight_record *record, const json_t *items, json_t *result)
{
    for (size_t i = 0; i < json_array_size(record->orders); i++) {
        json_t *order = json_array_get(record->orders, i);
        complete_order(order, json_array_get(record->orders, i + 1),
                       find_item(items, json_integer_at(order, "pointId")));
    }
    json_object_update_new(
        result,
        json_pack("{s:O*, s:f, s:f, s:O, s:O, s:O}", "error", record->error, "flightSeconds",
                  rounded(change_over_track(record->track, "time") / 1000, 10), "batteryUsed",
                  rounded(-change_over_track(record->track, "battery"), 10), "orders",
                  record->orders, "printed", record->printed, "track", record->track));
}
