/* Two faults at once, with timings that the seeded faults seldom produce. */
#include "sql/db/query.h"
#include "tests/support/flights.h"

static const struct geo_offset NEAR_AND_FAR[] = { { 100, 0 }, { 600, 0 } };

static void execute(struct fleet *fleet, const char *sql)
{
    struct error err;

    assert_succeeds(db_execute(fleet->db, sql, NULL, &err), err);
}

static int64_t count_events(struct fleet *fleet, const char *code)
{
    int64_t count;
    struct error err;

    assert_succeeds(db_select_integer(fleet->db,
                                      "SELECT count(*) FROM mission_event WHERE code = ?",
                                      DB_VALUES(db_text(code)), &count, &err),
                    err);
    return count;
}

static struct geo_offset offset_of(const struct fleet *fleet, uint32_t id)
{
    return geo_between(FLEET_ORIGIN, fleet_truth(fleet, id).place);
}

static void run_until_at(struct fleet *fleet, uint32_t id, double north_m)
{
    for (int seconds = 0; fabs(offset_of(fleet, id).north_m - north_m) > 10; seconds++) {
        assert_true(seconds < 600);
        fleet_run_for(fleet, 1);
    }
}

static void release(struct fleet *fleet, uint32_t id)
{
    fleet_run_for(fleet, 10);
    assert_true(fleet_command(fleet, "release", 0, id));
}

TEST(a_land_command_during_a_fence_change_lands_the_vehicle_in_place)
{
    struct fleet *fleet =
        fleet_new((struct fleet_config){ 1, .point_count = 2, .points = NEAR_AND_FAR });

    fleet_request(fleet, "{\"points\": [1, 2], \"height\": 20, \"policy\": \"first-free\"}");
    run_until_at(fleet, 1, 400);
    fleet_add_area(fleet, (struct fleet_area){ KIND_FENCE, CORNERS({ 0, 0 }), .radius_m = 900 });
    fleet_command(fleet, "land", 0, 1);
    fleet_run_for(fleet, 200);
    assert_false(fleet_has_any_armed(fleet));
    assert_near(offset_of(fleet, 1).north_m, 420, 30);
    fleet_free(fleet);
}

TEST(a_land_command_that_cannot_be_stored_sends_the_vehicle_home)
{
    struct fleet *fleet =
        fleet_new((struct fleet_config){ 1, .point_count = 2, .points = NEAR_AND_FAR });

    fleet_request(fleet, "[2]");
    run_until_at(fleet, 1, 400);
    execute(fleet, "PRAGMA query_only = TRUE");
    fleet_command(fleet, "land", 0, 1);
    fleet_run_for(fleet, 200);
    rules_check_all_on_their_pads(fleet);
    fleet_free(fleet);
}

TEST(a_vehicle_that_blocks_a_point_and_cannot_measure_it_moves_away)
{
    static const struct geo_offset points[] = { { 100, 0 }, { 50, 0 } };
    struct fleet *fleet = fleet_new((struct fleet_config){ 2, .point_count = 2, .points = points });

    execute(fleet, "UPDATE edition_point SET height = 45 WHERE id = 2");
    assert_each_measured_once(fleet, fleet_finish(fleet, fleet_request(fleet, "[1, 2]")), 2);
    assert_int_equal(count_events(fleet, "not_cleared"), 1);
    assert_int_equal(count_events(fleet, "low_battery"), 0);
    fleet_free(fleet);
}

TEST(a_point_waits_for_its_only_vehicle_through_a_battery_swap)
{
    static const struct geo_offset points[] = { { 100, -100 }, { 600, 100 } };
    struct fleet *fleet =
        fleet_new((struct fleet_config){ 2, .point_count = 2, .points = points, .has_crew = true });

    fleet_add_area(fleet, (struct fleet_area){ KIND_KEEP_OUT, CORNERS({ 600, 100 }), .radius_m = 30,
                                               .top_m = 40 });
    release(fleet, 1);
    int64_t mission_id = fleet_request(fleet, "[1, 2]");
    aircraft_kill(&fleet->aircraft[1]);
    fleet_run_for(fleet, 300);
    aircraft_boot(&fleet->aircraft[1]);
    release(fleet, 2);

    json_t *mission = fleet_finish(fleet, mission_id);
    assert_mentions(mission, "Vehicle 1 cannot reach the points that are left");
    assert_each_measured_once(fleet, mission, 2);
    fleet_free(fleet);
}

TEST(a_point_waits_for_the_only_vehicle_with_the_range_through_a_battery_swap)
{
    static const struct geo_offset points[] = { { 100, 1500 }, { 1700, 0 } };
    static const struct aircraft_config aircraft[] = { { .pad = { 0, 0 } },
                                                       { .pad = { 0, 1500 } } };
    struct fleet *fleet = fleet_new((struct fleet_config){ 2, .point_count = 2, .points = points,
                                                           .aircraft = aircraft, .endurance_s = 800,
                                                           .has_crew = true });

    release(fleet, 2);
    int64_t mission_id = fleet_request(fleet, "[1, 2]");
    aircraft_kill(&fleet->aircraft[0]);
    fleet_run_for(fleet, 300);
    aircraft_boot(&fleet->aircraft[0]);
    release(fleet, 1);
    assert_each_measured_once(fleet, fleet_finish(fleet, mission_id), 2);
    assert_int_equal(count_events(fleet, "policy_failed"), 0);
    fleet_free(fleet);
}

TEST(a_paused_standing_request_that_falls_due_halts_no_vehicle)
{
    struct fleet *fleet = fleet_of(2);

    fleet_command(fleet, "hold", 0, 2);
    int64_t standing = fleet_request(fleet, "{\"points\": [1], \"every\": 200, \"priority\": 1}");
    fleet_run_for(fleet, 150);
    fleet_command(fleet, "pause", standing, 0);
    int64_t other = fleet_request(fleet, "{\"points\": [20, 1, 7, 13, 5, 16], \"dwell\": 40}");
    fleet_run_for(fleet, 200);
    release(fleet, 2);
    assert_each_measured_once(fleet, fleet_finish(fleet, other), 6);
    fleet_free(fleet);
}

TEST(a_pause_holds_the_fleet_after_its_vehicles_have_landed_and_across_a_restart)
{
    struct fleet *fleet = fleet_of(1);
    int64_t routine = fleet_request(fleet, "[20]");

    fleet_run_for(fleet, 30);
    fleet_command(fleet, "pause", routine, 0);
    fleet_request(fleet, "{\"points\": [1], \"priority\": 1}");
    fleet_command(fleet, "recall", 0, 1);
    fleet_run_for(fleet, 120);
    fleet_restart_ground(fleet);
    release(fleet, 1);
    fleet_run_for(fleet, 60);
    assert_int_equal(fleet->aircraft[0].takeoff_count, 1);
    fleet_free(fleet);
}

/* Vehicle 2 is held in the air, so that vehicle 1 must go from point 1 to 2 by way of its pad. */
static struct fleet *fleet_with_a_detour(double endurance_s)
{
    static const struct geo_offset points[] = { { 200, 800 }, { -200, 800 }, { 100, 150 } };
    static const struct aircraft_config aircraft[] = { { .pad = { 0, 0 } }, { .pad = { 0, 150 } } };
    struct fleet *fleet = fleet_new(
        (struct fleet_config){ 2, .point_count = 3, .points = points, .aircraft = aircraft,
                               .endurance_s = endurance_s, .has_crew = true });

    release(fleet, 2);
    fleet_request(fleet, "[3]");
    fleet_run_for(fleet, 35);
    fleet_command(fleet, "hold", 0, 2);
    fleet_command(fleet, "abort", 1, 0);
    release(fleet, 1);
    fleet_request(fleet, FIRST_FREE("[1, 2]"));
    return fleet;
}

TEST(a_detour_over_the_pad_is_not_late_and_not_flown_twice)
{
    struct fleet *fleet = fleet_with_a_detour(3000);

    run_until_at(fleet, 1, -170);
    fleet_cut_off(fleet, 1, true);
    fleet_run_for(fleet, 7);
    fleet_cut_off(fleet, 1, false);
    fleet_run_for(fleet, 50);
    assert_int_equal(count_events(fleet, "measured"), 2);
    assert_int_equal(count_events(fleet, "late"), 0);
    fleet_free(fleet);
}

TEST(a_detour_over_the_pad_is_not_flown_twice_after_a_restart_on_board)
{
    struct fleet *fleet = fleet_with_a_detour(3000);

    run_until_at(fleet, 1, -170);
    aircraft_kill(&fleet->aircraft[0]);
    aircraft_boot(&fleet->aircraft[0]);
    fleet_run_for(fleet, 60);
    assert_int_equal(count_events(fleet, "measured"), 2);
    fleet_free(fleet);
}

TEST(a_detour_over_the_pad_needs_enough_battery)
{
    struct fleet *fleet = fleet_with_a_detour(680);

    fleet_run_for(fleet, 200);
    assert_int_equal(count_events(fleet, "measured"), 1);
    assert_true(fleet_reports(fleet, 1, "mode", "RETURNING"));
    fleet_free(fleet);
}

TEST(what_a_swarm_measured_in_time_counts_when_the_ground_is_back_too_late)
{
    struct fleet *fleet = fleet_new((struct fleet_config){ 2, .shares_heights = true });
    int64_t mission_id = fleet_request(
        fleet, "{\"points\": [1, 2, 3, 4], \"policy\": \"swarm\", \"deadline\": 300}");

    fleet_run_for(fleet, 20);
    fleet_kill_ground(fleet);
    fleet_run_for(fleet, 320);
    fleet_restart_ground(fleet);
    fleet_run_for(fleet, 30);
    assert_each_measured_once(fleet, fleet_finish(fleet, mission_id), 4);
    fleet_free(fleet);
}

TEST(a_swarm_vehicle_that_missed_an_abort_counts_as_flying_while_it_may_be)
{
    struct fleet *fleet = fleet_new((struct fleet_config){ 1, .shares_heights = true });
    int64_t mission_id =
        fleet_request(fleet, "{\"points\": " TEN_POINTS ", \"policy\": \"swarm\", \"dwell\": 40}");

    fleet_run_for(fleet, 30);
    fleet_cut_off(fleet, 1, true);
    fleet_run_for(fleet, 15);
    fleet_command(fleet, "abort", mission_id, 0);
    fleet_run_for(fleet, 420);
    assert_true(fleet_has_any_armed(fleet));
    assert_int_equal(count_events(fleet, "presumed_down"), 0);
    fleet_run_for(fleet, 700);
    assert_int_equal(count_events(fleet, "presumed_down"), 1);
    fleet_free(fleet);
}

TEST(a_silent_swarms_mission_stays_ahead_of_a_mission_that_no_vehicle_can_fly)
{
    struct fleet *fleet = fleet_new((struct fleet_config){ 3, .shares_heights = true });

    fleet_command(fleet, "hold", 0, 3);
    fleet_request(fleet, "{\"points\": [3], \"priority\": 1, \"vehicles\": [3]}");
    fleet_request(fleet, "{\"points\": " TEN_POINTS ", \"policy\": \"swarm\"}");
    fleet_run_for(fleet, 40);
    fleet_cut_off(fleet, 0, true);
    fleet_run_for(fleet, 15);
    assert_int_equal(count_events(fleet, "preempted"), 0);
    fleet_free(fleet);
}

TEST(a_swarm_vehicle_switched_off_on_its_pad_does_not_count_as_flying)
{
    struct fleet *fleet = fleet_new((struct fleet_config){ 2, .shares_heights = true });
    int64_t mission_id = fleet_request(fleet, "{\"points\": [1], \"policy\": \"swarm\"}");

    fleet_run_for(fleet, 20);
    aircraft_kill(&fleet->aircraft[fleet_truth(fleet, 1).armed ? 1 : 0]);
    fleet_run_for(fleet, 450);
    assert_true(fleet_has_finished(fleet, mission_id));
    fleet_free(fleet);
}

TEST(a_swarms_mission_ends_once_its_vehicles_are_recalled_and_switched_off)
{
    struct fleet *fleet = fleet_new((struct fleet_config){ 1, .shares_heights = true });
    int64_t mission_id = fleet_request(fleet, "{\"points\": [1, 2, 3, 4], \"policy\": \"swarm\"}");

    fleet_run_for(fleet, 20);
    fleet_command(fleet, "recall", 0, 0);
    fleet_run_for(fleet, 120);
    aircraft_kill(&fleet->aircraft[0]);
    fleet_run_for(fleet, 1900);
    assert_true(fleet_has_finished(fleet, mission_id));
    fleet_free(fleet);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_land_command_during_a_fence_change_lands_the_vehicle_in_place),
        cmocka_unit_test(a_land_command_that_cannot_be_stored_sends_the_vehicle_home),
        cmocka_unit_test(a_vehicle_that_blocks_a_point_and_cannot_measure_it_moves_away),
        cmocka_unit_test(a_point_waits_for_its_only_vehicle_through_a_battery_swap),
        cmocka_unit_test(a_point_waits_for_the_only_vehicle_with_the_range_through_a_battery_swap),
        cmocka_unit_test(a_paused_standing_request_that_falls_due_halts_no_vehicle),
        cmocka_unit_test(
            a_pause_holds_the_fleet_after_its_vehicles_have_landed_and_across_a_restart),
        cmocka_unit_test(a_detour_over_the_pad_is_not_late_and_not_flown_twice),
        cmocka_unit_test(a_detour_over_the_pad_is_not_flown_twice_after_a_restart_on_board),
        cmocka_unit_test(a_detour_over_the_pad_needs_enough_battery),
        cmocka_unit_test(what_a_swarm_measured_in_time_counts_when_the_ground_is_back_too_late),
        cmocka_unit_test(a_swarm_vehicle_that_missed_an_abort_counts_as_flying_while_it_may_be),
        cmocka_unit_test(a_silent_swarms_mission_stays_ahead_of_a_mission_that_no_vehicle_can_fly),
        cmocka_unit_test(a_swarm_vehicle_switched_off_on_its_pad_does_not_count_as_flying),
        cmocka_unit_test(a_swarms_mission_ends_once_its_vehicles_are_recalled_and_switched_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
