/* Protocols that report many readings, or none, on the in-process fleet. */
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "sql/missions/queue.h"
#include "sql/site/points.h"
#include "tests/support/flights.h"

#define PROTOCOL(body)                                                                             \
    "local flight = require('lib.flight')\n"                                                       \
    "local function reading(name, value)\n"                                                        \
    "  return { magnitude = name, value = value, unit = 'u' }\n"                                   \
    "end\n"                                                                                        \
    "return function(order)\n"                                                                     \
    "  flight.go_to(order)\n" body "\nend\n"

/* Flies to and fro for a minute and a half, and reads the sky once a second. */
static const char PATROL[] =
    "local flight = require('lib.flight')\n"
    "return { space = { radius = 26 }, seconds = 100, fly = function(order)\n"
    "  local sensor = vehicle.sensor()\n"
    "  local north, south = flight.offset(order.target, 25, 0), flight.offset(order.target, -25, "
    "0)\n"
    "  flight.go_to(order)\n"
    "  flight.fly_along({ north, south, north, south, north }, { speed = 3, every = 1, each = "
    "function()\n"
    "    vehicle.report({ magnitude = sensor.magnitude, value = sensor.read(), unit = sensor.unit "
    "})\n"
    "  end })\n"
    "end }\n";

static int64_t request(struct fleet *fleet, const char *name, const char *text, const char *points)
{
    char *path = text_format("protocols/%s.lua", name);
    char *json = text_format("{\"policy\": \"first-free\", \"protocol\": \"%s\", \"points\": %s}",
                             name, points);

    scratch_write(&fleet->scripts, path, text);

    fleet_review_scripts(fleet);
    fleet_run_for(fleet, 20); /* so that all the vehicles have the script, and start together */

    int64_t mission_id = fleet_request(fleet, json);
    free(path);
    free(json);
    return mission_id;
}

static void run_until_reported(struct fleet *fleet, size_t count)
{
    FOR_EACH_AIRCRAFT (aircraft, fleet) {
        for (int waited_s = 0; aircraft->ledger.count < count; waited_s++) {
            if (waited_s == 300) {
                fleet_fail(fleet, "a vehicle has not reported %zu readings", count);
            }
            fleet_run_for(fleet, 1);
        }
    }
}

static json_t *finish_and_check(struct fleet *fleet, int64_t mission_id, const char *state)
{
    json_t *mission = fleet_finish(fleet, mission_id);

    assert_state(mission, state);
    rules_check_report(fleet, mission);
    fleet_check_results(fleet);
    return mission;
}

/* Prints how long the readings so far took to reach MQTT, and returns the longest delay. */
static double print_delays_s(const struct fleet *fleet, const char *label)
{
    double sum_s = 0;
    double longest_s = 0;
    const char *key;
    json_t *message;

    json_object_foreach (fleet->readings, key, message) {
        double delay_s =
            (double)(json_integer_at(message, "publishedAt") - json_integer_at(message, "time")) /
            1000;
        sum_s += delay_s;
        longest_s = fmax(longest_s, delay_s);
    }
    print_message("# %s: %zu messages, %.1f s late on average and %.1f s at most\n", label,
                  json_object_size(fleet->readings),
                  sum_s / (double)json_object_size(fleet->readings), longest_s);
    return longest_s;
}

/* Each vehicle has a point to the north of its pad, and none is in another's way. */
static struct fleet *four_abreast(struct fleet_config config)
{
    static const struct aircraft_config aircraft[] = {
        { .pad = { 0, 0 } },
        { .pad = { 0, 100 } },
        { .pad = { 0, 200 } },
        { .pad = { 0, 300 } },
    };
    static const struct geo_offset points[] = { { 80, 0 }, { 80, 100 }, { 80, 200 }, { 80, 300 } };

    config.vehicle_count = config.point_count = 4;
    config.aircraft = aircraft;
    config.points = points;
    return fleet_new(config);
}

TEST(four_vehicles_deliver_a_reading_a_second_at_30_percent_loss_through_a_restart)
{
    struct fleet *fleet = four_abreast((struct fleet_config){ .faults.loss = 0.3 });
    int64_t mission_id = request(fleet, "patrol", PATROL, "[1, 2, 3, 4]");
    unsigned status_counts[4];

    run_until_reported(fleet, 1);
    for (size_t i = 0; i < 4; i++) {
        status_counts[i] = fleet->aircraft[i].status_count;
    }
    fleet_run_for(fleet, 40);
    for (size_t i = 0; i < 4; i++) {
        assert_true(fleet->aircraft[i].ledger.count >= 40);
        assert_int_equal(fleet->aircraft[i].status_count - status_counts[i], 40 * 5);
    }
    assert_true(print_delays_s(fleet, "30% loss") < 3);

    fleet_kill_ground(fleet);
    fleet_run_for(fleet, 2);
    fleet_restart_ground(fleet);

    json_t *mission = finish_and_check(fleet, mission_id, "done");
    assert_true(json_integer_at(mission, "measurementCount") >= INT64_C(4) * 75);
    assert_true(print_delays_s(fleet, "with the restart") < 8);
    json_decref(mission);
    fleet_free(fleet);
}

TEST(readings_arrive_on_small_slots_on_pairs_and_with_shared_heights)
{
    const struct fleet_config configs[] = {
        { .slot_bytes = 140 },
        { .radios = RADIOS_PAIRS },
        { .shares_heights = true },
    };
    const char *const labels[] = { "small slots", "pairs", "shared heights" };

    for (size_t i = 0; i < sizeof configs / sizeof *configs; i++) {
        struct fleet_config config = configs[i];
        config.faults.loss = 0.2;

        struct fleet *fleet = four_abreast(config);
        json_decref(
            finish_and_check(fleet, request(fleet, "patrol", PATROL, "[1, 2, 3, 4]"), "done"));
        assert_true(print_delays_s(fleet, labels[i]) < 6);
        FOR_EACH_AIRCRAFT (aircraft, fleet) {
            assert_int_equal(aircraft->takeoff_count, 1);
        }
        fleet_free(fleet);
    }
}

static double last_value(struct fleet *fleet, const char *magnitude)
{
    struct error err;
    json_t *points = points_list(fleet->db, 0, 1, magnitude, fleet->now_ms, &err);
    json_t *value = json_object_get(json_object_get(json_array_get(points, 0), "last"), "value");
    double number = value ? json_number_value(value) : NAN;

    assert_succeeds(json_discard(points), err);
    return number;
}

TEST(a_list_is_one_message_and_gives_the_point_a_value_of_each_magnitude)
{
    struct fleet *fleet = fleet_of(1);
    json_t *mission = finish_and_check(
        fleet,
        request(fleet, "pair", PROTOCOL("vehicle.report({ reading('b', 2), reading('a', -1e-9) })"),
                "[1]"),
        "done");

    assert_int_equal(json_array_size(json_object_get(mission, "measurements")), 2);
    assert_mentions(mission, "finished point 1, with 2 readings.");
    assert_int_equal(fleet->reading_count, 1);
    assert_near(last_value(fleet, NULL), 2, 0);
    assert_near(last_value(fleet, "a"), -1e-9, 0);
    assert_true(isnan(last_value(fleet, "c")));
    json_decref(mission);
    fleet_free(fleet);
}

/* Real instruments answer one after another, so their readings have different times. */
TEST(the_magnitude_that_was_reported_first_stands_for_the_point)
{
    static const char text[] =
        PROTOCOL("for i = 1, 2 do\n"
                 "  vehicle.report(reading('b', i)) vehicle.sleep(0.2)\n"
                 "  vehicle.report(reading('a', 10 * i)) vehicle.sleep(0.2)\n"
                 "end");
    struct fleet *fleet = fleet_of(1);
    json_t *mission = finish_and_check(fleet, request(fleet, "slow", text, "[1]"), "done");
    const json_t *point = json_array_get(json_object_get(mission, "points"), 0);

    assert_near(json_number_value(json_object_get(point, "value")), 2, 0);
    assert_near(last_value(fleet, NULL), 2, 0);
    assert_near(last_value(fleet, "a"), 20, 0);
    json_decref(mission);
    fleet_free(fleet);
}

/* Measures point 1, and returns the value that the policy was told the point had. */
static double value_for_policy(struct fleet *fleet, const char *params)
{
    char *json = text_format("{\"points\": [1], \"params\": {%s}}", params);
    int64_t mission_id = fleet_request(fleet, json);
    struct open_mission mission = { 0 };
    struct error err;

    assert_succeeds(queue_open(fleet->db, mission_id, fleet->now_ms, &mission, &err), err);

    double value = mission.points[0].last_value;
    open_mission_release(&mission);
    json_decref(fleet_finish(fleet, mission_id));
    free(json);
    return value;
}

TEST(a_policy_is_not_given_a_temperature_for_an_irradiance)
{
    struct fleet *fleet = fleet_of(1);

    assert_true(isnan(value_for_policy(fleet, "")));
    assert_true(isnan(value_for_policy(fleet, "\"magnitude\": \"temperature\"")));

    double irradiance = last_value(fleet, "irradiance");
    double temperature = last_value(fleet, "temperature");
    assert_near(value_for_policy(fleet, ""), irradiance, 0);
    assert_near(value_for_policy(fleet, "\"magnitude\": \"temperature\""), temperature, 0);
    fleet_free(fleet);
}

TEST(a_reading_from_the_pad_is_not_stored_as_the_points)
{
    static const char text[] =
        "local flight = require('lib.flight')\n"
        "return function(order)\n"
        "  local early = vehicle.read()\n"
        "  flight.go_to(order)\n"
        "  local _, problem = pcall(vehicle.report, early)\n"
        "  assert(problem:find('has no place: .*cannot report from'), problem)\n"
        "end\n";
    struct fleet *fleet = fleet_of(1);

    json_decref(finish_and_check(fleet, request(fleet, "early", text, "[1]"), "done"));
    assert_int_equal(fleet_count(fleet, "measurement"), 0);
    fleet_free(fleet);
}

TEST(a_protocol_that_reports_nothing_is_done_when_it_returns)
{
    struct fleet *fleet = fleet_of(1);
    json_t *mission = finish_and_check(
        fleet, request(fleet, "visit", PROTOCOL("vehicle.report({})"), "[1, 2]"), "done");

    assert_int_equal(json_integer_at(mission, "measuredCount"), 2);
    assert_int_equal(json_integer_at(mission, "measurementCount"), 0);
    assert_true(json_integer_at(mission, "measuredAt") > 0);
    json_decref(mission);
    fleet_free(fleet);
}

TEST(a_stamp_keeps_its_time_and_a_script_cannot_make_one)
{
    static const char text[] =
        PROTOCOL("local early, late = reading('a', 1), reading('a', 2)\n"
                 "early.stamp = vehicle.stamp()\n"
                 "vehicle.sleep(5)\n"
                 "late.stamp = { time = 1, latitude = 1, longitude = 1 }\n"
                 "local _, problem = pcall(vehicle.report, { early, late })\n"
                 "assert(problem:find('must come from vehicle.stamp'), problem)\n"
                 "late.stamp, late.latitude = nil, 1\n"
                 "vehicle.report({ late, early })");
    struct fleet *fleet = fleet_of(1);
    json_t *mission = finish_and_check(fleet, request(fleet, "late", text, "[1]"), "done");
    const json_t *rows = json_object_get(mission, "measurements");

    assert_int_equal(json_array_size(rows), 2);
    assert_in_range(json_integer_at(json_array_get(rows, 1), "time") -
                        json_integer_at(json_array_get(rows, 0), "time"),
                    5000, 5300);
    assert_near(last_value(fleet, "a"), 2, 0);
    json_decref(mission);
    fleet_free(fleet);
}

TEST(an_error_after_a_report_is_an_event_and_the_readings_are_kept)
{
    static const char text[] = PROTOCOL("vehicle.report(reading('a', 500)) error('too late')");
    struct fleet *fleet = fleet_of(1);
    json_t *mission = finish_and_check(fleet, request(fleet, "mine", text, "[1]"), "failed");

    assert_mentions(mission, "too late");
    assert_int_equal(json_integer_at(mission, "measurementCount"), 3); /* one for each attempt */
    assert_int_equal(json_integer_at(mission, "measuredCount"), 0);
    json_decref(mission);

    mission = finish_and_check(fleet, request(fleet, "measure", text, "[2]"), "done");
    assert_mentions(mission, "measured point 2, and then its protocol failed");
    assert_mentions(mission, "too late");
    assert_each_measured_once(fleet, mission, 1);
    fleet_free(fleet);
}

TEST(each_reading_of_a_list_under_manual_control_is_stored)
{
    struct fleet *fleet = fleet_of(1);

    scratch_write(&fleet->scripts, "protocols/manual.lua",
                  "local one = { magnitude = 'a', value = 1, unit = 'u' }\n"
                  "return function() vehicle.report({ one, one, one }) vehicle.sleep(5) end");
    fleet_review_scripts(fleet);
    fleet_run_for(fleet, 20);
    fleet_drive(fleet, 1, (struct teleop_move){ .y = 1 }, 3);
    fleet_check_results(fleet);
    assert_int_equal(fleet_count(fleet, "measurement"), 3);
    fleet_free(fleet);
}

TEST(readings_outlast_a_restart_on_board_and_a_torn_file)
{
    static const char text[] = PROTOCOL(
        "for i = 1, 40 do vehicle.report(reading('a', vehicle.time())) vehicle.sleep(0.2) end");
    struct fleet *fleet = fleet_of(1);
    struct aircraft *aircraft = &fleet->aircraft[0];
    int64_t mission_id = request(fleet, "many", text, "[1]");

    run_until_reported(fleet, 10);
    ground_disk_break(&fleet->disk, DISK_STUCK, 60000);
    fleet_run_for(fleet, 12);
    assert_int_equal(aircraft->ledger.count, 40);
    assert_in_range(fleet_count(fleet, "measurement"), 1, 20);
    assert_int_equal(aircraft->results_rewrite_count, 1);

    buffer_append_text(&aircraft->results_file, "41 7 0a0");
    fleet_kill_ground(fleet);
    aircraft_boot(aircraft);
    fleet_run_for(fleet, 60);
    fleet_restart_ground(fleet);

    json_t *mission = finish_and_check(fleet, mission_id, "done");
    assert_int_equal(json_integer_at(mission, "measurementCount"), 40);
    json_decref(mission);
    fleet_free(fleet);
}

TEST(a_full_queue_fails_the_order_and_loses_nothing_that_it_has_taken)
{
    static const char text[] =
        PROTOCOL("for i = 1, 100 do\n"
                 "  local list = {}\n"
                 "  for k = 1, 50 do list[k] = reading('a', i * 100 + k) end\n"
                 "  vehicle.report(list)\n"
                 "  vehicle.sleep(0)\n"
                 "end");
    struct fleet *fleet = fleet_of(1);
    int64_t mission_id = request(fleet, "flood", text, "[1]");

    run_until_reported(fleet, 4000);
    fleet_run_for(fleet, 5);
    assert_true(fleet_command(fleet, "abort", mission_id, 0));

    json_t *mission = finish_and_check(fleet, mission_id, "aborted");
    assert_mentions(mission, "failed its order");
    assert_mentions(mission, "too many earlier measurements are still waiting");
    assert_in_range(fleet_count(fleet, "measurement"), 4000, 4900);
    json_decref(mission);
    fleet_free(fleet);
}

TEST(a_vehicle_at_rest_sends_its_backlog_quickly)
{
    static const char text[] = PROTOCOL("for i = 1, 100 do\n"
                                        "  vehicle.report({ reading('a', math.random()), "
                                        "reading('b', math.random()), reading('c', i) })\n"
                                        "  vehicle.sleep(0.1)\n"
                                        "end");
    struct fleet *fleet =
        fleet_new((struct fleet_config){ .vehicle_count = 1, .faults.loss = 0.3 });
    int64_t mission_id = request(fleet, "burst", text, "[1]");
    int waited_s = 0;

    run_until_reported(fleet, 300);
    for (; fleet_count(fleet, "mission WHERE measured_at") == 0 && waited_s < 100; waited_s++) {
        fleet_run_for(fleet, 1);
    }
    print_message("# 300 readings in 10 s at 30%% loss: the vehicle waited %d s\n", waited_s);
    assert_true(waited_s <= 8);
    assert_int_equal(fleet_count(fleet, "measurement"), 300);
    json_decref(finish_and_check(fleet, mission_id, "done"));
    fleet_free(fleet);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            four_vehicles_deliver_a_reading_a_second_at_30_percent_loss_through_a_restart),
        cmocka_unit_test(readings_arrive_on_small_slots_on_pairs_and_with_shared_heights),
        cmocka_unit_test(a_list_is_one_message_and_gives_the_point_a_value_of_each_magnitude),
        cmocka_unit_test(the_magnitude_that_was_reported_first_stands_for_the_point),
        cmocka_unit_test(a_policy_is_not_given_a_temperature_for_an_irradiance),
        cmocka_unit_test(a_reading_from_the_pad_is_not_stored_as_the_points),
        cmocka_unit_test(a_protocol_that_reports_nothing_is_done_when_it_returns),
        cmocka_unit_test(a_stamp_keeps_its_time_and_a_script_cannot_make_one),
        cmocka_unit_test(an_error_after_a_report_is_an_event_and_the_readings_are_kept),
        cmocka_unit_test(each_reading_of_a_list_under_manual_control_is_stored),
        cmocka_unit_test(readings_outlast_a_restart_on_board_and_a_torn_file),
        cmocka_unit_test(a_full_queue_fails_the_order_and_loses_nothing_that_it_has_taken),
        cmocka_unit_test(a_vehicle_at_rest_sends_its_backlog_quickly),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
