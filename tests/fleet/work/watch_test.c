/* Requests with `watch`, on the in-process fleet. */
#include <inttypes.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "sql/db/query.h"
#include "sql/missions/missions.h"
#include "tests/support/flights.h"

#define WATCH "'watch': 'irradiance'"

enum { PLANT_SIDE = 8, PLANT_POINTS = PLANT_SIDE * PLANT_SIDE, MOST_VEHICLES = 20 };

/* A plant 700 m square, with the pads in a row that runs south from it, as `bandada sim` has. */
static struct fleet *plant_with(struct fleet_config config)
{
    static struct geo_offset points[PLANT_POINTS];
    static struct aircraft_config aircraft[MOST_VEHICLES];

    for (int i = 0; i < PLANT_POINTS; i++) {
        int row = i / PLANT_SIDE;
        points[i] = (struct geo_offset){ 30 + 100 * row, 100 * (i % PLANT_SIDE) - 350 };
    }
    for (int i = 0; i < MOST_VEHICLES; i++) {
        aircraft[i].pad = config.shares_heights ? (struct geo_offset){ 0, 20.0 * i }
                                                : (struct geo_offset){ -20.0 * i, 0 };
    }
    config.points = points;
    config.point_count = PLANT_POINTS;
    config.aircraft = aircraft;
    config.layer_spacing_m = FLEET_LAYER_SPACING_M;
    return fleet_new(config);
}

static struct fleet *plant_of(size_t vehicle_count)
{
    return plant_with((struct fleet_config){ .vehicle_count = vehicle_count });
}

static struct fleet *shared_heights_plant_of(size_t vehicle_count)
{
    return plant_with(
        (struct fleet_config){ .vehicle_count = vehicle_count, .shares_heights = true });
}

static int64_t select_number(struct fleet *fleet, const char *sql, int64_t parameter)
{
    struct error err;
    int64_t number = 0;

    assert_succeeds(
        db_select_integer(fleet->db, sql, DB_VALUES(db_integer(parameter)), &number, &err), err);
    return number;
}

/* The longest time in which no vehicle took a reading, since the first reading. */
static int64_t longest_gap_ms(struct fleet *fleet)
{
    return select_number(fleet,
                         "SELECT max(gap) FROM (SELECT lead(time, 1, ?) OVER (ORDER BY time) - time"
                         " AS gap FROM measurement)",
                         fleet->now_ms);
}

/* How many vehicles take a reading in the next seconds. */
static int64_t count_readers(struct fleet *fleet, int seconds)
{
    int64_t since_ms = fleet->now_ms;

    fleet_run_for(fleet, seconds);
    return select_number(fleet, "SELECT count(DISTINCT drone_id) FROM measurement WHERE time > ?",
                         since_ms);
}

static int64_t count_events(struct fleet *fleet, const char *code)
{
    char *rows = text_format("mission_event WHERE code = '%s'", code);
    int64_t count = fleet_count(fleet, rows);

    free(rows);
    return count;
}

/* Returns the fewest vehicles that were reading at any time. */
static int64_t run_and_count_fewest_readers(struct fleet *fleet, int seconds)
{
    enum { PERIOD_S = 10 };
    int64_t fewest = INT64_MAX;

    fleet_run_for(fleet, 60);
    for (int done_s = 60; done_s < seconds; done_s += PERIOD_S) {
        int64_t count = count_readers(fleet, PERIOD_S);
        fewest = count < fewest ? count : fewest;
    }
    return fewest;
}

static void assert_all_well(struct fleet *fleet, int64_t id)
{
    assert_int_equal(count_events(fleet, "policy_failed"), 0);
    assert_int_equal(count_events(fleet, "given_up"), 0);
    assert_false(fleet_has_finished(fleet, id));
}

TEST(three_of_four_vehicles_read_all_through_an_hour)
{
    struct fleet *fleet = plant_of(4);
    int64_t id = fleet_ask(fleet, WATCH ", 'deadline': 3600");

    assert_int_equal(run_and_count_fewest_readers(fleet, 3590), 3);
    assert_in_range(longest_gap_ms(fleet), 0, 3000);
    assert_in_range(fleet_count(fleet, "measurement"), 6000, 7200);
    assert_int_equal(fleet_count(fleet, "measurement WHERE tilt > 15"), 0);
    assert_in_range(count_events(fleet, "pack_change") + count_events(fleet, "low_battery"), 9, 15);
    assert_in_range(fleet_count(fleet, "mission_event"), 0, 60);
    assert_all_well(fleet, id);

    json_t *mission = fleet_finish(fleet, id);
    assert_state(mission, "done");
    assert_string_equal(json_text_at(mission, "watch"), "irradiance");
    assert_null(json_object_get(mission, "every"));
    assert_int_equal(json_array_size(json_object_get(mission, "measurements")), 1000);
    json_decref(mission);
    fleet_check_results(fleet);
    rules_check_all_on_their_pads(fleet);
    fleet_free(fleet);
}

TEST(one_of_two_vehicles_is_always_up_where_heights_are_shared)
{
    struct fleet *fleet = shared_heights_plant_of(2);
    int64_t id = fleet_ask(fleet, WATCH);

    assert_int_equal(run_and_count_fewest_readers(fleet, 1700), 1);
    assert_in_range(longest_gap_ms(fleet), 0, 4000);
    assert_in_range(count_events(fleet, "landed"), 2, 3);
    assert_all_well(fleet, id);
    fleet_free(fleet);
}

TEST(a_lone_vehicle_flies_its_pack_until_it_is_low)
{
    struct fleet *fleet = plant_of(1);
    int64_t id = fleet_ask(fleet, WATCH);

    fleet_run_for(fleet, 1300);
    assert_int_equal(count_events(fleet, "pack_change"), 0);
    assert_int_equal(count_events(fleet, "low_battery"), 1);
    assert_true(fleet->aircraft[0].lowest_battery_pct < 30);
    assert_int_equal(count_readers(fleet, 10), 1);
    assert_all_well(fleet, id);
    fleet_free(fleet);
}

TEST(packs_are_changed_early_only_if_they_will_not_last_until_the_deadline)
{
    for (int is_long = 0; is_long <= 1; is_long++) {
        struct fleet *fleet = plant_of(4);
        char *request = text_format(WATCH ", 'deadline': %" PRId64,
                                    fleet->now_ms + (is_long ? 3600000 : 480000));
        int64_t id = fleet_ask(fleet, request);

        fleet_run_for(fleet, 450);
        assert_int_equal(count_events(fleet, "pack_change") > 0, is_long);
        assert_all_well(fleet, id);
        free(request);
        fleet_free(fleet);
    }
}

TEST(a_pack_that_the_crew_leaves_in_is_not_sent_home_again)
{
    struct fleet *fleet = plant_with((struct fleet_config){ .vehicle_count = 1, .has_crew = true });

    scratch_write(&fleet->scripts, "assign/eager.lua",
                  "return function(vehicles, points)\n"
                  "  return { [1] = { points[1].id, 'fresh_pack' } }\n"
                  "end\n");
    fleet_command(fleet, "release", 0, 0);
    int64_t id = fleet_ask(fleet, WATCH ", 'policy': 'eager', 'points': [4, 5]");
    while (!count_events(fleet, "landed")) {
        fleet_run_for(fleet, 1);
    }
    assert_int_equal(count_events(fleet, "pack_change"), 1);
    assert_true(fleet->aircraft[0].lowest_battery_pct < 95);
    assert_int_equal(count_readers(fleet, 10), 0);
    assert_true(fleet_reports(fleet, 1, "hindrance", "release"));

    fleet_command(fleet, "release", 0, 0);
    fleet_run_for(fleet, 200);
    assert_int_equal(count_readers(fleet, 10), 1);
    assert_int_equal(count_events(fleet, "pack_change"), 1);
    assert_all_well(fleet, id);
    fleet_free(fleet);
}

/* Is unsure only of the plant's eastern edge, or fails if the context says so. */
static json_t *estimate(void *is_down, const char *magnitude, double ahead_s,
                        const struct geo_point *places, size_t count, struct error *err)
{
    if (*(bool *)is_down) {
        error_set(err, ERROR_UNAVAILABLE, "field_unavailable", "the estimator is down");
        return NULL;
    }
    json_t *values = json_array();
    json_t *deviations = json_array();

    assert_string_equal(magnitude, "irradiance");
    for (size_t i = 0; i < count; i++) {
        bool is_east = geo_between(FLEET_ORIGIN, places[i]).east_m > 200;
        json_array_append_new(values, json_real(800));
        json_array_append_new(deviations, json_real(is_east ? 100 : 1));
    }
    return json_pack("{s:f, s:b, s:o, s:o}", "ahead", ahead_s, "stale", false, "values", values,
                     "sds", deviations);
}

static double east_of_middle_m(struct fleet *fleet, uint32_t id)
{
    return geo_between(FLEET_ORIGIN, fleet_truth(fleet, id).place).east_m;
}

TEST(vehicles_go_where_the_estimate_is_unsure_and_spread_out_without_one)
{
    bool is_down = false;
    struct fleet *fleet =
        plant_with((struct fleet_config){ .vehicle_count = 2, .field = { estimate, &is_down } });
    int64_t id = fleet_ask(fleet, WATCH);
    double mean_east_m = 0;
    double mean_apart_m = 0;

    fleet_run_for(fleet, 100);
    for (int i = 0; i < 10; i++) {
        fleet_run_for(fleet, 10);
        mean_east_m += (east_of_middle_m(fleet, 1) + east_of_middle_m(fleet, 2)) / 20;
    }
    assert_true(mean_east_m > 150);

    is_down = true;
    mean_east_m = 0;
    fleet_run_for(fleet, 60);
    for (int i = 0; i < 10; i++) {
        assert_int_equal(count_readers(fleet, 10), 2);
        mean_east_m += (east_of_middle_m(fleet, 1) + east_of_middle_m(fleet, 2)) / 20;
        mean_apart_m +=
            geo_distance_m(fleet_truth(fleet, 1).place, fleet_truth(fleet, 2).place) / 10;
    }
    assert_true(fabs(mean_east_m) < 100 && mean_apart_m > 250);
    assert_all_well(fleet, id);
    fleet_free(fleet);
}

static json_t *time_out(void *call_count, const char *magnitude, double ahead_s,
                        const struct geo_point *places, size_t count, struct error *err)
{
    (void)magnitude, (void)ahead_s, (void)places, (void)count;
    ++*(int *)call_count;
    error_set(err, ERROR_UNAVAILABLE, FIELD_SOURCE_LATE, "no answer");
    return NULL;
}

TEST(an_estimator_that_hangs_is_waited_for_once_a_minute)
{
    int call_count = 0;
    struct fleet *fleet =
        plant_with((struct fleet_config){ .vehicle_count = 4, .field = { time_out, &call_count } });

    scratch_write(
        &fleet->scripts, "assign/greedy.lua",
        "return function(vehicles, points, world)\n"
        "  for ahead = 1, 10 do assert(world.field(nil, ahead).error) end\n"
        "  local routes = {}\n"
        "  for i, vehicle in ipairs(vehicles) do routes[vehicle.id] = { points[i].id } end\n"
        "  return routes\n"
        "end\n");
    int64_t id = fleet_ask(fleet, WATCH ", 'policy': 'greedy'");

    fleet_run_for(fleet, 170);
    assert_int_equal(call_count, 3);
    assert_all_well(fleet, id);
    fleet_free(fleet);
}

TEST(a_chore_may_wait_for_longer_than_its_period)
{
    struct fleet *fleet = plant_of(1);

    scratch_write(&fleet->scripts, "protocols/slow.lua",
                  "local flight = require('lib.flight')\n"
                  "return function(order)\n"
                  "  vehicle.allow_reports_en_route()\n"
                  "  flight.meanwhile(1, function()\n"
                  "    flight.sleep(2)\n"
                  "    vehicle.report({ magnitude = 'irradiance', value = 1, unit = 'W/m2' })\n"
                  "  end)\n"
                  "  flight.go_to(order)\n"
                  "end\n");
    fleet_review_scripts(fleet);
    int64_t id = fleet_ask(fleet, WATCH ", 'protocol': 'slow'");

    assert_int_equal(run_and_count_fewest_readers(fleet, 100), 1);
    assert_all_well(fleet, id);
    fleet_free(fleet);
}

TEST(twenty_vehicles_that_share_heights_all_join_a_watch)
{
    struct fleet *fleet = shared_heights_plant_of(20);
    int64_t id = fleet_ask(fleet, WATCH);

    fleet_run_for(fleet, 150);
    assert_int_equal(fleet_count(fleet, "(SELECT DISTINCT drone_id FROM measurement)"), 20);
    assert_all_well(fleet, id);
    fleet_free(fleet);
}

TEST(a_spare_vehicle_takes_over_a_watch_of_one_point)
{
    struct fleet *fleet = plant_of(2);
    int64_t id = fleet_ask(fleet, WATCH ", 'points': [12]");

    assert_int_equal(run_and_count_fewest_readers(fleet, 1300), 1);
    assert_int_equal(fleet_count(fleet, "(SELECT DISTINCT drone_id FROM measurement)"), 2);
    assert_all_well(fleet, id);
    fleet_free(fleet);
}

TEST(a_watch_outlasts_a_restart_a_lost_vehicle_and_a_pause)
{
    struct fleet *fleet = plant_of(3);
    int64_t id = fleet_ask(fleet, WATCH);

    fleet_run_for(fleet, 70);
    fleet_restart_ground(fleet);
    fleet_run_for(fleet, 60);
    assert_int_equal(count_readers(fleet, 10), 3);

    fleet_cut_off(fleet, 2, true);
    fleet_run_for(fleet, 100);
    assert_int_equal(count_readers(fleet, 10), 2);
    assert_in_range(longest_gap_ms(fleet), 0, 5000);

    assert_true(fleet_command(fleet, "pause", id, 0));
    fleet_run_for(fleet, 5);
    assert_int_equal(count_readers(fleet, 20), 0);
    assert_true(fleet_command(fleet, "resume", id, 0));
    assert_int_equal(count_readers(fleet, 20), 2);
    assert_all_well(fleet, id);

    fleet_cut_off(fleet, 2, false);
    assert_true(fleet_command(fleet, "abort", id, 0));
    fleet_run_until_all_parked(fleet);
    json_t *mission = fleet_finish(fleet, id);
    assert_state(mission, "aborted");
    json_decref(mission);
    fleet_check_results(fleet);
    fleet_free(fleet);
}

TEST(requests_pre_empt_a_watch_and_a_patrol_gets_its_share)
{
    struct fleet *fleet = plant_of(2);
    int64_t id = fleet_ask(fleet, WATCH);

    fleet_run_for(fleet, 60);
    json_t *mission = fleet_finish(fleet, fleet_ask(fleet, "'points': [10, 50]"));
    assert_state(mission, "done");
    assert_true(json_integer_at(mission, "measuredAt") - json_integer_at(mission, "requestedAt") <
                100000);
    json_decref(mission);
    assert_int_equal(count_events(fleet, "preempted"), 1);

    mission = fleet_finish(fleet, fleet_ask(fleet, "'points': [28], 'priority': -1"));
    assert_state(mission, "done");
    json_decref(mission);

    int64_t patrol = fleet_ask(fleet, "'points': [29], 'every': 60");
    int64_t before = fleet_summary_of(fleet, id, "measurementCount");
    fleet_run_for(fleet, 400);
    assert_in_range(fleet_summary_of(fleet, patrol, "measurementCount"), 3, 7);
    assert_true(fleet_summary_of(fleet, id, "measurementCount") - before > 150);
    assert_all_well(fleet, id);
    fleet_free(fleet);
}

/* Pads in a row across the way to the points make many legs conflict with a higher vehicle's pad.
 */
TEST(in_layers_vehicles_take_the_legs_that_are_clear)
{
    struct fleet *fleet = fleet_of(4);
    int64_t id = fleet_ask(fleet, WATCH);

    fleet_run_for(fleet, 60);
    assert_int_equal(run_and_count_fewest_readers(fleet, 200), 4);
    assert_all_well(fleet, id);
    fleet_free(fleet);
}

TEST(a_watch_with_more_vehicles_than_points_keeps_a_vehicle_at_each)
{
    struct fleet *fleet = plant_of(4);
    int64_t id = fleet_ask(fleet, WATCH ", 'points': [1, 8, 60], 'vehicles': [1, 2, 3, 4]");

    assert_int_equal(run_and_count_fewest_readers(fleet, 200), 3);
    assert_true(fleet_command(fleet, "abort", id, 0));

    id = fleet_ask(fleet, WATCH ", 'points': [12], 'height': 30, 'vehicles': [1]");
    assert_int_equal(run_and_count_fewest_readers(fleet, 200), 1);
    assert_in_range(fleet_count(fleet, "measurement WHERE mission_id = 2 AND sequence = 1"), 5, 20);
    assert_true(fabs(fleet_truth(fleet, 1).height_m - 30) < 2);
    assert_all_well(fleet, id);
    fleet_free(fleet);
}

TEST(a_reading_on_the_way_to_a_point_is_not_the_points_value)
{
    struct fleet *fleet = plant_of(1);
    int64_t id = fleet_ask(fleet, WATCH ", 'points': [1, 8], 'policy': 'freshest'");

    fleet_run_for(fleet, 40);
    assert_true(fleet_count(fleet, "measurement") > 10);
    assert_int_equal(fleet_count(fleet, "point_value"), 0);

    /* By now the vehicle has been to both points, and is halfway back to the first. */
    fleet_run_for(fleet, 140);
    struct error err;
    json_t *mission = missions_report(fleet->db, id, &err);
    for (size_t i = 0; i < 2; i++) {
        const json_t *point = json_array_get(json_object_get(mission, "points"), i);
        double value = json_number_value(json_object_get(point, "value"));
        char *rows = text_format("measurement JOIN point_value USING (mission_id, point_id, time)"
                                 " WHERE is_first AND value = %.7g AND abs(time - %lld) < 500",
                                 value, (long long)json_integer_at(point, "time"));
        assert_in_range(fleet_count(fleet, rows), 1, 2);
        free(rows);
    }
    json_decref(mission);
    fleet_free(fleet);
}

TEST(a_reading_with_a_stale_position_is_dropped_and_the_leg_goes_on)
{
    struct fleet *fleet = plant_of(1);
    int64_t id = fleet_ask(fleet, WATCH ", 'points': [64], 'params': {'interval': 0.5}");

    fleet_run_for(fleet, 45);
    fleet->aircraft[0].autopilot_unheard = true;
    int64_t cut_ms = fleet->now_ms;
    fleet_run_until(fleet, cut_ms + 2500);
    fleet->aircraft[0].autopilot_unheard = false;
    assert_int_equal(count_readers(fleet, 5), 1);
    assert_int_equal(
        select_number(
            fleet, "SELECT count(*) FROM measurement WHERE time - ? BETWEEN 1200 AND 2400", cut_ms),
        0);
    assert_int_equal(count_events(fleet, "order_failed") + count_events(fleet, "protocol_failed"),
                     0);
    assert_all_well(fleet, id);
    fleet_free(fleet);
}

TEST(a_watch_that_never_read_has_failed)
{
    struct fleet *fleet = fleet_new((struct fleet_config){ .vehicle_count = 1, .has_crew = true });
    json_t *mission = fleet_finish(fleet, fleet_ask(fleet, WATCH ", 'deadline': 30"));

    assert_state(mission, "failed");
    json_decref(mission);
    fleet_free(fleet);
}

TEST(nonsense_is_refused_with_its_cause)
{
    static const char *const cases[][2] = {
        { "{\"watch\":\"irradiance\",\"every\":60}", "leave out every" },
        { "{\"watch\":\"irradiance\",\"policy\":\"swarm\"}", "a swarm cannot fly a watch" },
        { "{\"watch\":\"irradiance\",\"paths\":[[1,2]]}", "no paths or areas" },
        { "{\"watch\":\"irradiance\",\"points\":[]}", "names no points" },
        { "{\"watch\":\"irradiance\",\"params\":{\"magnitude\":\"temperature\"}}",
          "would read temperature" },
        { "{\"watch\":\"ozone\"}", "vehicle 1 has no sensor for ozone" },
        { "{\"watch\":\"ozone\",\"protocol\":\"profile\",\"params\":{\"magnitude\":\"all\"}}",
          "no sensor for ozone" },
        { "{\"watch\":\"\"}", "watch must" },
        { "{\"watch\":\"all\"}", "watch must name one magnitude" },
        { "{\"watch\":true}", "watch must" },
    };
    struct fleet *fleet = fleet_of(1);
    struct error err;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(fleet_try_request(fleet, cases[i][0], &err), 0);
        assert_contains(err.message, cases[i][1]);
    }
    assert_succeeds(db_execute(fleet->db, "DELETE FROM edition_point", NULL, &err), err);
    assert_int_equal(fleet_try_request(fleet, "{\"watch\":\"irradiance\"}", &err), 0);
    assert_contains(err.message, "the site has no points");
    fleet_free(fleet);
}

TEST(a_site_with_too_many_points_for_a_request_is_sampled_all_over)
{
    enum { SIDE = 100 };
    static struct geo_offset points[SIDE * SIDE];

    for (int i = 0; i < SIDE * SIDE; i++) {
        int row = i / SIDE;
        points[i] = (struct geo_offset){ 30 + 7 * row, 7 * (i % SIDE) };
    }
    struct fleet *fleet = fleet_new((struct fleet_config){
        .vehicle_count = 1, .points = points, .point_count = COUNT_OF(points) });
    int64_t id = fleet_ask(fleet, WATCH);

    assert_int_equal(fleet_summary_of(fleet, id, "pointCount"), PLAN_MAX_POINTS);
    assert_in_range(
        select_number(
            fleet,
            "SELECT min(n) FROM (SELECT count(*) AS n FROM mission_point WHERE mission_id = ?"
            " GROUP BY (point_id - 1) / 1000, (point_id - 1) % 100 / 10)",
            id),
        40, 50);
    assert_int_equal(run_and_count_fewest_readers(fleet, 120), 1);
    assert_all_well(fleet, id);
    fleet_free(fleet);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(three_of_four_vehicles_read_all_through_an_hour),
        cmocka_unit_test(one_of_two_vehicles_is_always_up_where_heights_are_shared),
        cmocka_unit_test(a_lone_vehicle_flies_its_pack_until_it_is_low),
        cmocka_unit_test(packs_are_changed_early_only_if_they_will_not_last_until_the_deadline),
        cmocka_unit_test(a_pack_that_the_crew_leaves_in_is_not_sent_home_again),
        cmocka_unit_test(vehicles_go_where_the_estimate_is_unsure_and_spread_out_without_one),
        cmocka_unit_test(an_estimator_that_hangs_is_waited_for_once_a_minute),
        cmocka_unit_test(a_chore_may_wait_for_longer_than_its_period),
        cmocka_unit_test(twenty_vehicles_that_share_heights_all_join_a_watch),
        cmocka_unit_test(a_spare_vehicle_takes_over_a_watch_of_one_point),
        cmocka_unit_test(a_watch_outlasts_a_restart_a_lost_vehicle_and_a_pause),
        cmocka_unit_test(requests_pre_empt_a_watch_and_a_patrol_gets_its_share),
        cmocka_unit_test(in_layers_vehicles_take_the_legs_that_are_clear),
        cmocka_unit_test(a_watch_with_more_vehicles_than_points_keeps_a_vehicle_at_each),
        cmocka_unit_test(a_reading_on_the_way_to_a_point_is_not_the_points_value),
        cmocka_unit_test(a_reading_with_a_stale_position_is_dropped_and_the_leg_goes_on),
        cmocka_unit_test(a_watch_that_never_read_has_failed),
        cmocka_unit_test(nonsense_is_refused_with_its_cause),
        cmocka_unit_test(a_site_with_too_many_points_for_a_request_is_sampled_all_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
