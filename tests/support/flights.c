#include "tests/support/flights.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "sql/db/internal.h"
#include "sql/missions/missions.h"

struct fleet *fleet_of(size_t vehicle_count)
{
    return fleet_new((struct fleet_config){ .vehicle_count = vehicle_count });
}

int64_t fleet_ask(struct fleet *fleet, const char *fields)
{
    char *json = text_format("{%s}", fields);

    for (char *quote; (quote = strchr(json, '\''));) {
        *quote = '"';
    }
    int64_t mission_id = fleet_request(fleet, json);
    free(json);
    return mission_id;
}

int64_t fleet_summary_of(struct fleet *fleet, int64_t mission_id, const char *key)
{
    struct error err;
    json_t *summary = missions_summary(fleet->db, mission_id, &err);
    int64_t value = json_integer_at(summary, key);

    json_decref(summary);
    return value;
}

void fleet_run_until_down(struct fleet *fleet, uint32_t id)
{
    while (fleet_truth(fleet, id).armed) {
        fleet_run_for(fleet, 1);
    }
}

void fleet_run_until_all_down(struct fleet *fleet)
{
    while (fleet_has_any_armed(fleet)) {
        fleet_run_for(fleet, 1);
    }
}

void fleet_run_until_all_parked(struct fleet *fleet)
{
    fleet_run_until_all_down(fleet);
    fleet_run_for(fleet, 3);
}

void fleet_drive(struct fleet *fleet, uint32_t id, struct teleop_move move, int seconds)
{
    for (int step = 0; step < 10 * seconds; step++) {
        aircraft_drive(&fleet->aircraft[id - 1], &move);
        fleet_run_until(fleet, fleet->now_ms + 100);
    }
}

int64_t fleet_count(struct fleet *fleet, const char *rows)
{
    char *sql = text_format("SELECT count(*) FROM %s", rows);
    sqlite3_stmt *count;

    assert_int_equal(sqlite3_prepare_v2(db_handle(fleet->db), sql, -1, &count, NULL), SQLITE_OK);
    assert_int_equal(sqlite3_step(count), SQLITE_ROW);
    int64_t result = sqlite3_column_int64(count, 0);
    sqlite3_finalize(count);
    free(sql);
    return result;
}

void assert_state(const json_t *mission, const char *state)
{
    assert_string_equal(json_string_value(json_object_get(mission, "state")), state);
}

void assert_mentions(const json_t *mission, const char *words)
{
    char *events = json_to_text(json_object_get(mission, "events"));

    assert_contains(events, words);
    free(events);
}

void assert_each_measured_once(struct fleet *fleet, json_t *mission, size_t count)
{
    json_t *measurements = json_object_get(mission, "measurements");

    if (rules_check_report(fleet, mission) != count) {
        fleet_fail(fleet, "not all of %zu points were measured", count);
    }
    assert_state(mission, "done");
    for (size_t i = 0; i < count; i++) {
        assert_near(json_number_value(json_object_get(json_array_get(measurements, i), "value")),
                    585, 365);
    }
    json_decref(mission);
}
