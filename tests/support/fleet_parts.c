#include "tests/support/fleet_parts.h"

#include <inttypes.h>

#include "core/base/text.h"
#include "sql/missions/missions.h"
#include "tests/support/unit.h"

enum { MOST_EVENTS_SHOWN = 2000 };

static double seconds_in(int64_t time_ms)
{
    return (double)(time_ms - FLEET_START_MS) / 1000;
}

void fleet_fail(const struct fleet *fleet, const char *format, ...)
{
    struct error err;
    json_t *changes = missions_changes(fleet->db, 0, INT64_MAX, MOST_EVENTS_SHOWN, &err);
    va_list arguments;

    for (size_t i = 0; i < json_array_size(changes); i++) {
        const json_t *event = json_object_get(json_array_get(changes, i), "event");
        print_message("# %7.1f s  %s\n", seconds_in(json_integer_at(event, "time")),
                      json_string_value(json_object_get(event, "message")));
    }
    va_start(arguments, format);
    char *message = text_format_list(format, arguments);
    va_end(arguments);
    fail_msg("seed %" PRIu64 ", at %.1f s: %s", fleet->config.seed, seconds_in(fleet->now_ms),
             message);
}

struct geo_point fleet_point(const struct fleet *fleet, int64_t id)
{
    int64_t row = (id - 1) / 5;
    int64_t column = (id - 1) % 5;
    struct geo_offset usual = { 60.0 * (double)(row + 1), 60.0 * (double)column };

    return geo_moved(FLEET_ORIGIN, fleet->config.points ? fleet->config.points[id - 1] : usual);
}

struct flight_state fleet_truth(const struct fleet *fleet, uint32_t id)
{
    return fleet->aircraft[id - 1].truth;
}

bool fleet_has_landscape(const struct fleet *fleet)
{
    return fleet->config.landscape.altitude_m;
}

double fleet_ground_m(const struct fleet *fleet, struct geo_point place)
{
    return fleet->config.landscape.altitude_m(fleet->config.landscape.context, place);
}

bool fleet_reports(const struct fleet *fleet, uint32_t id, const char *field, const char *text)
{
    json_t *known = ground_fleet(fleet->ground);
    json_t *drone = json_array_get(json_object_get(known, "drones"), id - 1);
    const char *value = json_string_value(json_object_get(drone, field));
    bool matches = value && strstr(value, text);

    json_decref(known);
    return matches;
}

bool fleet_has_acknowledged_zones(const struct fleet *fleet, uint32_t id)
{
    json_t *known = ground_fleet(fleet->ground);
    json_t *drone = json_array_get(json_object_get(known, "drones"), id - 1);
    bool has_acknowledged = json_is_true(json_object_get(drone, "fenceAcknowledged"));

    json_decref(known);
    return has_acknowledged;
}
