/* Several missions that share the in-process fleet. */
#include <stdlib.h>

#include "core/base/text.h"
#include "tests/support/flights.h"

static struct fleet *shared_fleet_of(size_t vehicle_count)
{
    return fleet_new(
        (struct fleet_config){ .vehicle_count = vehicle_count, .shares_heights = true });
}

static int64_t measured(struct fleet *fleet, int64_t mission_id)
{
    return fleet_summary_of(fleet, mission_id, "measuredCount");
}

/* Fails unless every point has been measured within so many seconds. */
static void expect_measured_within(struct fleet *fleet, int64_t mission_id, int seconds)
{
    while (!fleet_summary_of(fleet, mission_id, "measuredAt")) {
        if (seconds-- == 0) {
            fleet_fail(fleet, "mission %d is not measured in time", (int)mission_id);
        }
        fleet_run_for(fleet, 1);
    }
}

static int64_t count_events(struct fleet *fleet, int64_t mission_id, const char *code)
{
    char *rows =
        text_format("mission_event WHERE mission_id = %d AND code = '%s'", (int)mission_id, code);
    int64_t count = fleet_count(fleet, rows);

    free(rows);
    return count;
}

TEST(missions_for_different_vehicles_fly_at_once_even_to_the_same_point_and_after_a_restart)
{
    struct fleet *fleet = fleet_of(4);
    int64_t slow = fleet_ask(fleet, "'points': [7], 'vehicles': [1], 'dwell': 100");
    int64_t quick = fleet_ask(fleet, "'points': [7], 'vehicles': [4]");

    fleet_run_for(fleet, 20);
    fleet_restart_ground(fleet);
    expect_measured_within(fleet, quick, 70);
    assert_int_equal(measured(fleet, slow), 0);
    assert_each_measured_once(fleet, fleet_finish(fleet, quick), 1);
    assert_each_measured_once(fleet, fleet_finish(fleet, slow), 1);
    assert_int_equal(count_events(fleet, slow, "assigned"), 1);
    fleet_free(fleet);
}

TEST(vehicles_beyond_a_missions_points_go_to_the_next_missions_in_order)
{
    struct fleet *fleet = shared_fleet_of(3);

    for (int i = 0; i < 30; i++) {
        fleet_ask(fleet, i % 2 ? "'points': [1], 'dwell': 60" : "'points': [9], 'dwell': 60");
    }
    fleet_run_for(fleet, 15);
    assert_int_equal(fleet_count(fleet, "mission WHERE state = 'running'"), 3);
    assert_int_equal(fleet_count(fleet, "mission WHERE state = 'running' AND id <= 3"), 3);
    assert_int_equal(fleet_count(fleet, "task"), 3);
    fleet_free(fleet);
}

TEST(a_long_queue_for_one_vehicle_does_not_hide_a_request_for_another)
{
    struct fleet *fleet = fleet_of(2);

    for (int i = 0; i < 100; i++) {
        fleet_ask(fleet, "'points': [1], 'vehicles': [1], 'dwell': 100");
    }
    expect_measured_within(fleet, fleet_ask(fleet, "'points': [4]"), 70);
    fleet_free(fleet);
}

TEST(a_vehicle_that_is_too_low_or_that_the_policy_leaves_idle_goes_to_the_next_mission)
{
    static const char *const firsts[] = { "'points': [3, 4, 5], 'dwell': 100, 'height': 45",
                                          "'points': [3, 4, 5], 'dwell': 100, 'policy': 'only2'" };

    for (size_t i = 0; i < 2; i++) {
        struct fleet *fleet = fleet_of(2);
        scratch_write(&fleet->scripts, "assign/only2.lua",
                      "return function(vehicles, points)\n"
                      "  return vehicles[#vehicles].id == 2 and { [2] = { points[1].id } } or {}\n"
                      "end");
        int64_t first = fleet_ask(fleet, firsts[i]);
        expect_measured_within(fleet, fleet_ask(fleet, "'points': [1, 6]"), 100);
        assert_int_equal(measured(fleet, first), 0);
        assert_int_equal(count_events(fleet, first, "policy_failed"), 0);
        fleet_free(fleet);
    }
}

TEST(a_higher_priority_takes_only_the_vehicles_that_it_needs_and_an_equal_one_waits)
{
    struct fleet *fleet = shared_fleet_of(2);
    int64_t routine = fleet_ask(fleet, "'points': [1, 5], 'dwell': 200");

    fleet_run_for(fleet, 60);
    int64_t equal = fleet_ask(fleet, "'points': [8]");
    expect_measured_within(fleet, fleet_ask(fleet, "'points': [12], 'priority': 1"), 60);
    assert_int_equal(fleet_summary_of(fleet, equal, "startedAt"), 0);
    assert_each_measured_once(fleet, fleet_finish(fleet, routine), 2);
    assert_int_equal(count_events(fleet, routine, "preempted"), 1);
    assert_int_equal(count_events(fleet, routine, "assigned"), 3);
    fleet_free(fleet);
}

TEST(two_missions_that_preempt_one_are_each_reported_once)
{
    struct fleet *fleet = shared_fleet_of(2);
    int64_t routine = fleet_ask(fleet, "'points': [1, 5], 'dwell': 60");

    /* Both vehicles are left to finish their points, so the two requests wait side by side. */
    fleet_run_until_mode(fleet, 1, "MEASURING");
    fleet_run_until_mode(fleet, 2, "MEASURING");
    fleet_run_for(fleet, 42);
    fleet_ask(fleet, "'points': [8], 'priority': 1, 'vehicles': [1]");
    fleet_ask(fleet, "'points': [12], 'priority': 1, 'vehicles': [2]");
    assert_each_measured_once(fleet, fleet_finish(fleet, routine), 2);
    assert_int_equal(count_events(fleet, routine, "preempted"), 2);
    fleet_free(fleet);
}

TEST(the_first_in_line_does_not_break_off_a_point_of_its_own_priority)
{
    struct fleet *fleet = shared_fleet_of(2);

    fleet_command(fleet, "hold", 0, 0);
    int64_t first = fleet_ask(fleet, "'points': [1, 2, 3], 'dwell': 60");
    int64_t second = fleet_ask(fleet, "'points': [5, 10], 'dwell': 60");
    fleet_command(fleet, "pause", first, 0);
    fleet_command(fleet, "release", 0, 0);
    fleet_run_for(fleet, 40);
    fleet_command(fleet, "resume", first, 0);
    assert_each_measured_once(fleet, fleet_finish(fleet, second), 2);
    assert_int_equal(count_events(fleet, second, "assigned"), 2);
    fleet_free(fleet);
}

TEST(a_pause_or_an_abort_stops_one_mission_and_the_other_flies_on)
{
    struct fleet *fleet = shared_fleet_of(2);
    int64_t paused = fleet_ask(fleet, "'points': [16, 11], 'vehicles': [1]");
    int64_t other = fleet_ask(fleet, "'points': [5, 10, 15], 'vehicles': [2]");
    int64_t behind = fleet_ask(fleet, "'points': [1], 'vehicles': [1], 'priority': -1");

    fleet_run_for(fleet, 25);
    fleet_command(fleet, "pause", paused, 0);
    fleet_run_for(fleet, 20);
    fleet_restart_ground(fleet);
    fleet_run_for(fleet, 20);
    assert_int_equal(measured(fleet, paused), 0);
    assert_int_equal(fleet_summary_of(fleet, behind, "startedAt"), 0);
    fleet_command(fleet, "abort", paused, 0);
    expect_measured_within(fleet, behind, 80);
    assert_each_measured_once(fleet, fleet_finish(fleet, other), 3);
    assert_int_equal(count_events(fleet, other, "assigned"), 3);
    fleet_free(fleet);
}

TEST(a_paused_mission_keeps_even_its_spares_from_an_urgent_queue_until_it_is_resumed)
{
    struct fleet *fleet = shared_fleet_of(2);
    int64_t paused = fleet_ask(fleet, "'points': [1, 16], 'dwell': 20");

    while (measured(fleet, paused) == 0) {
        fleet_run_for(fleet, 1);
    }
    fleet_command(fleet, "pause", paused, 0);
    int64_t urgent = fleet_ask(fleet, "'points': [6], 'priority': 9");
    int64_t behind = fleet_ask(fleet, "'points': [7], 'policy': 'swarm'");
    fleet_run_for(fleet, 30);
    fleet_restart_ground(fleet);
    fleet_run_for(fleet, 30);
    assert_int_equal(measured(fleet, paused), 1);
    assert_int_equal(fleet_summary_of(fleet, urgent, "startedAt"), 0);
    assert_int_equal(fleet_summary_of(fleet, behind, "startedAt"), 0);
    fleet_command(fleet, "resume", paused, 0);
    expect_measured_within(fleet, urgent, 90);
    expect_measured_within(fleet, paused, 90);
    expect_measured_within(fleet, behind, 90);
    fleet_free(fleet);
}

TEST(a_standing_request_of_a_higher_priority_gives_the_others_turns)
{
    static const char *const standing[] = {
        "'points': [1, 2], 'every': 1, 'priority': 9",
        "'points': [1], 'every': 40, 'priority': 9",
        "'points': [1, 2], 'every': 1, 'priority': 9, 'policy': 'swarm'",
    };

    for (size_t i = 0; i < 3; i++) {
        struct fleet *fleet = shared_fleet_of(1);
        int64_t patrol = fleet_ask(fleet, standing[i]);
        int64_t low = fleet_ask(fleet, i == 2 ? "'points': [6], 'dwell': 80, 'policy': 'swarm'"
                                              : "'points': [6], 'dwell': 80");
        fleet_run_for(fleet, 110);
        assert_int_equal(measured(fleet, low), 0);
        expect_measured_within(fleet, low, 160);

        int64_t count = count_events(fleet, patrol, "measured");
        fleet_run_for(fleet, 45);
        assert_true(count_events(fleet, patrol, "measured") > count);
        fleet_free(fleet);
    }
}

TEST(a_mission_further_down_the_line_makes_way_in_the_air)
{
    struct fleet *fleet = fleet_of(3);

    fleet_ask(fleet, "'points': [3, 4, 5, 10], 'every': 1, 'vehicles': [2, 3]");
    fleet_run_for(fleet, 60);
    /* Vehicle 1 may climb through the other layers only when they are empty. */
    expect_measured_within(fleet, fleet_ask(fleet, "'points': [1], 'vehicles': [1], 'height': 90"),
                           300);
    fleet_run_for(fleet, 150);
    assert_true(fleet_truth(fleet, 2).armed);
    fleet_free(fleet);
}

TEST(a_swarm_flies_beside_a_policys_mission_and_a_second_swarm_waits)
{
    struct fleet *fleet = shared_fleet_of(4);
    int64_t swarm = fleet_ask(fleet, "'points': [1, 6], 'policy': 'swarm', 'dwell': 250");
    int64_t second = fleet_ask(fleet, "'points': [6, 12], 'policy': 'swarm'");
    int64_t planned = fleet_ask(fleet, "'points': [4, 10, 9]");

    expect_measured_within(fleet, planned, 110);
    assert_int_equal(measured(fleet, swarm), 0);
    assert_int_equal(fleet_summary_of(fleet, second, "startedAt"), 0);
    /* An urgent swarm takes the auction, even if it needs none of the other swarm's vehicles. */
    expect_measured_within(
        fleet, fleet_ask(fleet, "'points': [5], 'policy': 'swarm', 'priority': 1, 'vehicles': [4]"),
        60);
    assert_each_measured_once(fleet, fleet_finish(fleet, swarm), 2);
    assert_each_measured_once(fleet, fleet_finish(fleet, second), 2);
    fleet_free(fleet);
}

TEST(each_mission_of_a_control_loop_ends_as_done)
{
    struct fleet *fleet = fleet_of(2);
    int64_t id = fleet_ask(fleet, "'points': [1, 2], 'linger': 60");

    for (int round = 0; round < 6; round++) {
        expect_measured_within(fleet, id, 100);
        fleet_run_for(fleet, round % 3);

        char *fields =
            text_format("'points': [%d, 7], 'linger': 60, 'replaces': %d", 1 + round % 3, (int)id);
        id = fleet_ask(fleet, fields);
        free(fields);
    }
    expect_measured_within(fleet, id, 100);

    struct error err;
    json_t *answer = fleet_try_command(fleet, "abort", id, 0, &err);
    assert_state(answer, "running");
    json_decref(answer);
    fleet_run_for(fleet, 15);
    assert_true(fleet_reports(fleet, 1, "mode", "RETURNING"));
    assert_true(fleet_command(fleet, "abort", id, 0));
    assert_each_measured_once(fleet, fleet_finish(fleet, id), 2);
    assert_int_equal(fleet_count(fleet, "mission WHERE state = 'done'"), 7);
    assert_int_equal(fleet->aircraft[0].takeoff_count, 1);
    fleet_free(fleet);
}

TEST(each_mission_has_its_own_params_and_memory_which_outlasts_a_restart)
{
    struct fleet *fleet = shared_fleet_of(2);

    scratch_write(&fleet->scripts, "assign/listed.lua",
                  "return function(vehicles, points, world)\n"
                  "  local memory, own = world.memory, 0\n"
                  "  if not vehicles[1].free then return {} end\n"
                  "  for _, reading in ipairs(world.readings('irradiance', 600)) do\n"
                  "    assert(reading.value > 0 and reading.age >= 0)\n"
                  "    own = own + (reading.mission == world.mission and 1 or 0)\n"
                  "  end\n"
                  "  assert(#world.readings('wind', 600) == 0)\n"
                  "  assert(own == 0 or memory[own] == world.params.order[own])\n"
                  "  memory[own + 1] = world.params.order[own + 1]\n"
                  "  return { [vehicles[1].id] = { memory[own + 1] } }\n"
                  "end");
    const int64_t ids[] = {
        fleet_ask(fleet, "'points': [1, 2, 6], 'vehicles': [1], 'policy': 'listed',"
                         "'params': {'order': [6, 1, 2]}"),
        fleet_ask(fleet, "'points': [1, 2, 6], 'vehicles': [2], 'policy': 'listed',"
                         "'params': {'order': [2, 6, 1]}"),
    };
    fleet_run_for(fleet, 30);
    fleet_restart_ground(fleet);
    for (size_t i = 0; i < 2; i++) {
        json_t *mission = fleet_finish(fleet, ids[i]);
        const json_t *last = json_array_get(json_object_get(mission, "measurements"), 2);
        assert_int_equal(count_events(fleet, ids[i], "policy_failed"), 0);
        assert_int_equal(json_integer_at(last, "pointId"), i == 0 ? 2 : 1);
        assert_each_measured_once(fleet, mission, 3);
    }
    assert_int_equal(fleet_count(fleet, "policy_memory"), 0);
    fleet_free(fleet);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            missions_for_different_vehicles_fly_at_once_even_to_the_same_point_and_after_a_restart),
        cmocka_unit_test(vehicles_beyond_a_missions_points_go_to_the_next_missions_in_order),
        cmocka_unit_test(a_long_queue_for_one_vehicle_does_not_hide_a_request_for_another),
        cmocka_unit_test(
            a_vehicle_that_is_too_low_or_that_the_policy_leaves_idle_goes_to_the_next_mission),
        cmocka_unit_test(
            a_higher_priority_takes_only_the_vehicles_that_it_needs_and_an_equal_one_waits),
        cmocka_unit_test(two_missions_that_preempt_one_are_each_reported_once),
        cmocka_unit_test(the_first_in_line_does_not_break_off_a_point_of_its_own_priority),
        cmocka_unit_test(a_pause_or_an_abort_stops_one_mission_and_the_other_flies_on),
        cmocka_unit_test(
            a_paused_mission_keeps_even_its_spares_from_an_urgent_queue_until_it_is_resumed),
        cmocka_unit_test(a_standing_request_of_a_higher_priority_gives_the_others_turns),
        cmocka_unit_test(a_mission_further_down_the_line_makes_way_in_the_air),
        cmocka_unit_test(a_swarm_flies_beside_a_policys_mission_and_a_second_swarm_waits),
        cmocka_unit_test(each_mission_of_a_control_loop_ends_as_done),
        cmocka_unit_test(each_mission_has_its_own_params_and_memory_which_outlasts_a_restart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
