/* What a request can ask for, on the in-process fleet. */
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "tests/support/flights.h"

static const json_t *measurement_at(const json_t *mission, size_t index)
{
    return json_array_get(json_object_get(mission, "measurements"), index);
}

static void run_until_measured(struct fleet *fleet, int64_t mission_id)
{
    while (!fleet_summary_of(fleet, mission_id, "measuredAt")) {
        fleet_run_for(fleet, 1);
    }
}

static double seconds_to_measure(const char *json)
{
    struct fleet *fleet = fleet_of(4);
    int64_t start_ms = fleet->now_ms;

    run_until_measured(fleet, fleet_request(fleet, json));
    double seconds = (double)(fleet->now_ms - start_ms) / 1000;
    fleet_free(fleet);
    return seconds;
}

TEST(the_default_policy_is_faster_in_flight_too)
{
    assert_true(seconds_to_measure(TEN_POINTS) < 0.9 * seconds_to_measure(FIRST_FREE(TEN_POINTS)));
}

TEST(a_higher_priority_pre_empts_and_the_other_goes_on_afterwards)
{
    struct fleet *fleet = fleet_of(2);
    int64_t routine = fleet_request(fleet, TEN_POINTS);

    fleet_run_for(fleet, 50);
    int64_t equal = fleet_ask(fleet, "'points': [3]");
    int64_t urgent = fleet_ask(fleet, "'points': [20, 4], 'priority': 1");
    fleet_run_for(fleet, 15);
    fleet_restart_ground(fleet);

    json_t *mission = fleet_finish(fleet, routine);
    assert_mentions(mission, "Preempted by mission 3");
    assert_each_measured_once(fleet, mission, 10);
    assert_each_measured_once(fleet, fleet_finish(fleet, equal), 1);
    assert_each_measured_once(fleet, fleet_finish(fleet, urgent), 2);
    assert_true(fleet_summary_of(fleet, urgent, "measuredAt") <
                fleet_summary_of(fleet, routine, "measuredAt"));
    assert_true(fleet_summary_of(fleet, routine, "measuredAt") <
                fleet_summary_of(fleet, equal, "measuredAt"));
    fleet_free(fleet);
}

TEST(no_request_pre_empts_a_paused_mission)
{
    struct fleet *fleet = fleet_of(1);
    int64_t routine = fleet_request(fleet, "[20]");

    fleet_run_for(fleet, 30);
    fleet_command(fleet, "pause", routine, 0);
    int64_t urgent = fleet_ask(fleet, "'points': [1], 'priority': 9");
    fleet_run_for(fleet, 100);
    assert_int_equal(fleet_summary_of(fleet, urgent, "startedAt"), 0);
    fleet_command(fleet, "resume", routine, 0);
    assert_each_measured_once(fleet, fleet_finish(fleet, urgent), 1);
    assert_int_equal(fleet_summary_of(fleet, routine, "measuredAt"), 0);
    fleet_free(fleet);
}

TEST(the_earliest_deadline_goes_first_and_one_that_passes_gives_up_the_rest)
{
    struct fleet *fleet = fleet_of(1);
    int64_t hurried = fleet_ask(fleet, "'points': " TEN_POINTS ", 'deadline': 100");

    fleet_run_for(fleet, 1);
    int64_t patient = fleet_ask(fleet, "'points': [1]");
    int64_t due = fleet_ask(fleet, "'points': [2], 'deadline': 600");
    int64_t hopeless = fleet_ask(fleet, "'points': [3], 'deadline': 10");

    json_t *mission = fleet_finish(fleet, hurried);
    assert_state(mission, "failed");
    assert_mentions(mission, "The mission's deadline has passed");
    assert_in_range(rules_check_report(fleet, mission), 1, 4);
    json_decref(mission);
    assert_true(fleet_has_finished(fleet, hopeless));
    run_until_measured(fleet, due);
    assert_int_equal(fleet_summary_of(fleet, patient, "measuredAt"), 0);
    fleet_free(fleet);
}

TEST(a_request_takes_the_place_of_the_one_that_it_replaces)
{
    struct fleet *fleet = fleet_of(1);
    int64_t stale = fleet_request(fleet, TEN_POINTS);

    fleet_run_for(fleet, 10);
    int64_t waiting = fleet_request(fleet, "[3]");
    fleet_run_for(fleet, 10);
    run_until_measured(fleet, fleet_ask(fleet, "'points': [4], 'replaces': 1"));
    assert_int_equal(fleet_summary_of(fleet, waiting, "measuredAt"), 0);

    json_t *mission = fleet_finish(fleet, stale);
    assert_state(mission, "aborted");
    assert_mentions(mission, "Replaced by mission 3");
    json_decref(mission);
    fleet_ask(fleet, "'points': [4], 'replaces': 1");
    fleet_free(fleet);
}

TEST(every_vehicle_measures_at_a_low_height_and_only_the_highest_above_them_all)
{
    static const struct {
        const char *fields;
        double height_m;
        int fliers;
    } cases[] = {
        { "'points': " TEN_POINTS ", 'height': 20, 'dwell': 3, 'policy': 'first-free'", 20, 3 },
        { "'points': " TEN_POINTS ", 'height': 45, 'dwell': 3", 45, 2 },
        { "'points': " TEN_POINTS ", 'height': 100, 'dwell': 3", 100, 1 },
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct fleet *fleet = fleet_of(3);
        json_t *mission = fleet_finish(fleet, fleet_ask(fleet, cases[i].fields));
        for (size_t at = 0; at < 10; at++) {
            const json_t *position = json_object_get(measurement_at(mission, at), "position");
            assert_near(json_number_value(json_object_get(position, "height")), cases[i].height_m,
                        1.5);
            assert_in_range(json_integer_at(measurement_at(mission, at), "sampleCount"), 5, 7);
        }
        assert_int_equal(json_array_size(json_object_get(mission, "tasks")), cases[i].fliers);
        assert_each_measured_once(fleet, mission, 10);
        rules_check_all_on_their_pads(fleet);
        fleet_free(fleet);
    }
}

TEST(only_the_chosen_vehicles_fly_and_an_unfit_choice_blocks_no_other_mission)
{
    struct fleet *fleet = fleet_of(3);

    fleet_command(fleet, "hold", 0, 3);
    int64_t stuck = fleet_ask(fleet, "'points': [1], 'vehicles': [3]");
    fleet_run_for(fleet, 5);
    assert_each_measured_once(
        fleet, fleet_finish(fleet, fleet_ask(fleet, "'points': [1, 2, 3], 'vehicles': [2]")), 3);
    assert_int_equal(fleet->aircraft[0].takeoff_count, 0);
    fleet_command(fleet, "release", 0, 3);
    assert_each_measured_once(fleet, fleet_finish(fleet, stuck), 1);
    assert_int_equal(fleet->aircraft[2].takeoff_count, 1);
    fleet_free(fleet);
}

TEST(vehicles_linger_for_the_next_request_and_then_land)
{
    struct fleet *fleet = fleet_of(1);

    run_until_measured(fleet, fleet_ask(fleet, "'points': [1], 'linger': 200"));
    fleet_run_for(fleet, 190);
    assert_near(fleet_truth(fleet, 1).height_m, 40, 1);
    int64_t next = fleet_ask(fleet, "'points': [2], 'linger': 60");
    assert_each_measured_once(fleet, fleet_finish(fleet, next), 1);
    assert_true(fleet->now_ms - fleet_summary_of(fleet, next, "measuredAt") > 100000);
    assert_int_equal(fleet->aircraft[0].takeoff_count, 1);
    fleet_free(fleet);
}

TEST(a_standing_request_keeps_readings_fresh_and_lets_others_through_until_it_is_aborted)
{
    struct fleet *fleet = fleet_of(2);
    int64_t standing = fleet_ask(fleet, "'points': [1, 2, 6, 7], 'every': 60");
    int64_t last_ms[FLEET_POINT_COUNT + 1] = { 0 };

    fleet_run_for(fleet, 300);
    fleet_restart_ground(fleet);
    assert_each_measured_once(fleet, fleet_finish(fleet, fleet_request(fleet, "[3]")), 1);
    fleet_run_for(fleet, 300);
    assert_true(fleet_command(fleet, "abort", standing, 0));

    json_t *mission = fleet_finish(fleet, standing);
    size_t count = json_array_size(json_object_get(mission, "measurements"));
    assert_true(count >= 24);
    assert_int_equal(fleet->reading_count, count + 1);
    assert_int_equal(json_integer_at(mission, "measuredCount"), 4);
    for (size_t i = 0; i < count; i++) {
        int64_t *last = &last_ms[json_integer_at(measurement_at(mission, i), "pointId")];
        int64_t time_ms = json_integer_at(measurement_at(mission, i), "time");
        assert_in_range(*last ? time_ms - *last : 60000, 60000, 150000);
        *last = time_ms;
    }
    json_decref(mission);
    fleet_run_for(fleet, 100);
    rules_check_all_on_their_pads(fleet);
    fleet_free(fleet);
}

TEST(a_slow_standing_request_lands_between_rounds_and_is_done_at_its_deadline)
{
    struct fleet *fleet = fleet_of(1);
    json_t *mission =
        fleet_finish(fleet, fleet_ask(fleet, "'points': [1], 'every': 300, 'deadline': 900"));

    assert_state(mission, "done");
    assert_int_equal(json_array_size(json_object_get(mission, "measurements")), 3);
    assert_int_equal(fleet->aircraft[0].takeoff_count, 3);
    json_decref(mission);
    fleet_free(fleet);
}

TEST(two_standing_requests_that_cannot_keep_up_take_turns)
{
    struct fleet *fleet = fleet_of(1);
    const int64_t ids[] = { fleet_ask(fleet, "'points': [1, 2, 3], 'every': 1, 'deadline': 800"),
                            fleet_ask(fleet, "'points': [6, 7, 8], 'every': 1, 'deadline': 800") };

    for (size_t i = 0; i < 2; i++) {
        json_t *mission = fleet_finish(fleet, ids[i]);
        assert_true(json_array_size(json_object_get(mission, "measurements")) >= 9);
        json_decref(mission);
    }
    fleet_free(fleet);
}

TEST(a_late_vehicle_has_the_rest_planned_again)
{
    struct fleet *fleet = fleet_of(2);

    scratch_write(&fleet->scripts, "sensors/sky.lua",
                  "local slow = vehicle.state().longitude < -2.3583 and vehicle.state().landed\n"
                  "return { magnitude = 'm', unit = 'u', read = function()\n"
                  "  vehicle.sleep(slow and 100 or 0) return 500 end }");
    json_t *mission = fleet_finish(fleet, fleet_request(fleet, TEN_POINTS));
    assert_mentions(mission, "Vehicle 1 is late");
    assert_each_measured_once(fleet, mission, 10);
    fleet_free(fleet);
}

static int count_mentions(const json_t *mission, const char *words)
{
    const json_t *events = json_object_get(mission, "events");
    int count = 0;

    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *message = json_object_get(json_array_get(events, i), "message");
        count += strstr(json_string_value(message), words) != NULL;
    }
    return count;
}

TEST(pre_emption_lets_a_short_measurement_finish_and_breaks_off_a_long_one)
{
    for (int dwell_s = 15; dwell_s < 300; dwell_s += 200) {
        struct fleet *fleet = fleet_of(2);
        char *fields = text_format("'points': [1], 'vehicles': [1], 'dwell': %d", dwell_s);
        int64_t routine = fleet_ask(fleet, fields);

        fleet_run_until_mode(fleet, 1, "MEASURING");
        int64_t urgent = fleet_ask(fleet, "'points': [20], 'priority': 1");
        json_t *mission = fleet_finish(fleet, routine);
        assert_int_equal(count_mentions(mission, "flies to point 1"), dwell_s == 15 ? 1 : 2);
        assert_each_measured_once(fleet, mission, 1);
        mission = fleet_finish(fleet, urgent);
        assert_int_equal(count_mentions(mission, "The policy failed"), 0);
        assert_each_measured_once(fleet, mission, 1);
        free(fields);
        fleet_free(fleet);
    }
}

TEST(pausing_a_mission_that_has_given_way_does_not_halt_the_other)
{
    struct fleet *fleet = fleet_of(2);
    int64_t routine = fleet_request(fleet, TEN_POINTS);

    fleet_run_for(fleet, 50);
    int64_t urgent = fleet_ask(fleet, "'points': [15, 20], 'priority': 5, 'vehicles': [1]");
    fleet_run_for(fleet, 5);
    assert_true(fleet_command(fleet, "pause", routine, 0));
    fleet_run_for(fleet, 5);
    fleet_restart_ground(fleet);
    fleet_run_for(fleet, 150);
    assert_int_equal(fleet_summary_of(fleet, urgent, "measuredCount"), 2);
    fleet_free(fleet);
}

TEST(a_standing_request_outlasts_a_grounded_fleet_and_remembers_a_broken_policy)
{
    struct fleet *fleet = fleet_of(1);

    scratch_write(&fleet->scripts, "assign/bad.lua", "return function() error('x') end");
    int64_t standing = fleet_ask(fleet, "'points': [1], 'every': 200, 'policy': 'bad'");
    run_until_measured(fleet, standing);
    fleet_command(fleet, "recall", 0, 1);
    fleet_run_for(fleet, 2400);
    fleet_command(fleet, "release", 0, 1);
    fleet_run_for(fleet, 100);
    assert_true(fleet_command(fleet, "abort", standing, 0));

    json_t *mission = fleet_finish(fleet, standing);
    assert_non_null(measurement_at(mission, 1));
    assert_int_equal(count_mentions(mission, "The policy failed"), 1);
    json_decref(mission);
    fleet_free(fleet);
}

TEST(no_vehicle_descends_towards_a_vehicle_on_a_high_pad)
{
    const struct aircraft_config aircraft[] = { { .pad = { 0, 0 } },
                                                { .pad = { 0, 40 }, .pad_height_m = 13 } };
    struct fleet *fleet =
        fleet_new((struct fleet_config){ .vehicle_count = 2, .aircraft = aircraft });
    struct error err;

    fleet_restart_ground(fleet);
    assert_false(fleet_try_request(fleet, "{\"points\": [1], \"height\": 15}", &err));
    assert_contains(err.message, "from 23");
    fleet_free(fleet);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_policy_is_faster_in_flight_too),
        cmocka_unit_test(a_higher_priority_pre_empts_and_the_other_goes_on_afterwards),
        cmocka_unit_test(no_request_pre_empts_a_paused_mission),
        cmocka_unit_test(the_earliest_deadline_goes_first_and_one_that_passes_gives_up_the_rest),
        cmocka_unit_test(a_request_takes_the_place_of_the_one_that_it_replaces),
        cmocka_unit_test(
            every_vehicle_measures_at_a_low_height_and_only_the_highest_above_them_all),
        cmocka_unit_test(only_the_chosen_vehicles_fly_and_an_unfit_choice_blocks_no_other_mission),
        cmocka_unit_test(vehicles_linger_for_the_next_request_and_then_land),
        cmocka_unit_test(
            a_standing_request_keeps_readings_fresh_and_lets_others_through_until_it_is_aborted),
        cmocka_unit_test(a_slow_standing_request_lands_between_rounds_and_is_done_at_its_deadline),
        cmocka_unit_test(two_standing_requests_that_cannot_keep_up_take_turns),
        cmocka_unit_test(a_late_vehicle_has_the_rest_planned_again),
        cmocka_unit_test(pre_emption_lets_a_short_measurement_finish_and_breaks_off_a_long_one),
        cmocka_unit_test(pausing_a_mission_that_has_given_way_does_not_halt_the_other),
        cmocka_unit_test(
            a_standing_request_outlasts_a_grounded_fleet_and_remembers_a_broken_policy),
        cmocka_unit_test(no_vehicle_descends_towards_a_vehicle_on_a_high_pad),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
