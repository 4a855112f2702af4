/* Each failsafe and each of the operator's commands, tried by itself on the in-process fleet. */
#include "sql/missions/missions.h"
#include "tests/support/flights.h"

static double distance_m(const struct fleet *fleet, uint32_t id, struct geo_point place)
{
    return geo_distance_m(fleet_truth(fleet, id).place, place);
}

/* Vehicle 1 is left at full speed, a good way from its pad and from its point. */
static int64_t send_far(struct fleet *fleet)
{
    int64_t mission_id = fleet_request(fleet, "[20]");

    while (distance_m(fleet, 1, fleet->aircraft[0].pad) < 100) {
        fleet_run_for(fleet, 1);
    }
    return mission_id;
}

static void assert_hovers_for(struct fleet *fleet, uint32_t id, int seconds)
{
    struct flight_state before = fleet_truth(fleet, id);

    fleet_run_for(fleet, seconds);
    assert_true(before.height_m > 1);
    assert_near(distance_m(fleet, id, before.place), 0, 0.5);
    assert_near(fleet_truth(fleet, id).height_m, before.height_m, 0.5);
}

static void finish_and_free(struct fleet *fleet, int64_t mission_id, size_t count,
                            const char *words)
{
    json_t *mission = fleet_finish(fleet, mission_id);

    assert_mentions(mission, words);
    assert_each_measured_once(fleet, mission, count);
    fleet_free(fleet);
}

TEST(without_the_link_a_vehicle_holds_and_then_returns_and_a_spare_takes_its_point)
{
    struct fleet *fleet = fleet_of(2);
    int64_t mission_id = send_far(fleet);

    fleet_cut_off(fleet, 1, true);
    fleet_run_for(fleet, 15);
    assert_hovers_for(fleet, 1, 13);
    fleet_run_for(fleet, 95);
    assert_false(fleet_truth(fleet, 1).armed);
    assert_near(distance_m(fleet, 1, fleet->aircraft[0].pad), 0, 1);
    fleet_cut_off(fleet, 1, false);
    finish_and_free(fleet, mission_id, 1, "lost the link for 30 s, and returned by itself");
}

TEST(a_vehicle_that_hears_but_is_not_heard_returns_too)
{
    struct fleet *fleet = fleet_of(1);

    send_far(fleet);
    fleet->channel.antennas[1].is_mute = true;
    fleet_run_for(fleet, 120);
    rules_check_all_on_their_pads(fleet);
    fleet_free(fleet);
}

TEST(a_dead_computer_is_brought_home_at_its_own_height_and_the_mission_ends)
{
    struct fleet *fleet = fleet_of(2);
    int64_t mission_id = fleet_request(fleet, "[1, 20]");

    fleet_run_for(fleet, 40);
    aircraft_kill(&fleet->aircraft[1]);
    fleet_run_for(fleet, 15);
    assert_int_equal(fleet_truth(fleet, 2).custom_mode, COPTER_RTL);
    for (; distance_m(fleet, 2, fleet->aircraft[1].pad) > 3; fleet_run_for(fleet, 1)) {
        assert_near(fleet_truth(fleet, 2).height_m, 50, 0.5);
    }
    finish_and_free(fleet, mission_id, 2, "is presumed to be down");
}

TEST(no_vehicle_arms_until_its_autopilots_failsafes_are_on)
{
    const struct aircraft_config aircraft = { .keeps_parameters = true };
    struct fleet *fleet =
        fleet_new((struct fleet_config){ .vehicle_count = 1, .aircraft = &aircraft });
    int64_t mission_id = fleet_request(fleet, "[1]");

    fleet_run_for(fleet, 60);
    assert_true(fleet_reports(fleet, 1, "hindrance", "wrong failsafe settings"));
    fleet->aircraft[0].config.keeps_parameters = false;
    aircraft_boot(&fleet->aircraft[0]);
    finish_and_free(fleet, mission_id, 1, "Done");
}

TEST(a_vehicle_gives_way_to_a_pilot_at_once_and_for_good)
{
    struct fleet *fleet = fleet_new((struct fleet_config){ .vehicle_count = 2, .has_crew = true });

    fleet_command(fleet, "release", 0, 0);
    int64_t mission_id = send_far(fleet);
    aircraft_pilot_selects(&fleet->aircraft[0], COPTER_BRAKE);
    fleet_run_for(fleet, 1);
    assert_true(fleet_reports(fleet, 1, "mode", "MANUAL"));
    fleet_command(fleet, "recall", 0, 1);
    fleet_run_for(fleet, 10);
    aircraft_boot(&fleet->aircraft[0]);
    assert_hovers_for(fleet, 1, 60);
    assert_false(fleet_command(fleet, "land", 0, 1));

    aircraft_pilot_selects(&fleet->aircraft[0], COPTER_RTL);
    finish_and_free(fleet, mission_id, 1, "a pilot changed the mode to BRAKE");
}

TEST(a_pilot_can_land_a_vehicle_that_is_returning_by_itself)
{
    struct fleet *fleet = fleet_of(1);

    send_far(fleet);
    fleet_cut_off(fleet, 1, true);
    fleet_run_for(fleet, 33);
    assert_int_equal(fleet_truth(fleet, 1).custom_mode, COPTER_RTL);
    aircraft_pilot_selects(&fleet->aircraft[0], COPTER_LAND);
    fleet_run_for(fleet, 90);
    assert_false(fleet_truth(fleet, 1).armed);
    assert_true(distance_m(fleet, 1, fleet->aircraft[0].pad) > 100);
    fleet_free(fleet);
}

TEST(a_vehicle_does_not_arm_once_a_pilot_has_changed_its_mode)
{
    struct fleet *fleet = fleet_of(1);
    int64_t mission_id = fleet_request(fleet, "[1]");

    while (fleet_truth(fleet, 1).custom_mode != COPTER_GUIDED) {
        fleet_run_until(fleet, fleet->now_ms + 10);
    }
    aircraft_pilot_selects(&fleet->aircraft[0], COPTER_LOITER);
    fleet_run_for(fleet, 5);
    assert_false(fleet_truth(fleet, 1).armed);
    finish_and_free(fleet, mission_id, 1, "a pilot changed the mode on the ground");
}

TEST(a_computer_that_dies_or_goes_deaf_in_a_hover_is_brought_home)
{
    for (int is_deaf = 0; is_deaf <= 1; is_deaf++) {
        struct fleet *fleet = fleet_of(1);
        send_far(fleet);
        fleet_command(fleet, "hold", 0, 1);
        fleet_run_for(fleet, 10);
        fleet->aircraft[0].autopilot_unheard = is_deaf;
        if (!is_deaf) {
            aircraft_kill(&fleet->aircraft[0]);
        }
        fleet_run_for(fleet, 120);
        rules_check_all_on_their_pads(fleet);
        fleet_free(fleet);
    }
}

TEST(a_landing_script_that_takes_too_long_is_overruled)
{
    struct fleet *fleet = fleet_of(1);

    scratch_write(&fleet->scripts, "protocols/land.lua",
                  "return function() vehicle.sleep(999) end");
    send_far(fleet);
    fleet_command(fleet, "recall", 0, 1);
    fleet_run_for(fleet, 10);
    assert_hovers_for(fleet, 1, 15);
    fleet_run_for(fleet, 100);
    rules_check_all_on_their_pads(fleet);
    fleet_free(fleet);
}

TEST(a_vehicle_that_is_low_on_battery_can_be_landed_where_it_is)
{
    struct fleet *fleet =
        fleet_new((struct fleet_config){ .vehicle_count = 1, .endurance_s = 500 });

    send_far(fleet);
    fleet_command(fleet, "hold", 0, 1);
    fleet_run_until_mode(fleet, 1, "RETURNING");
    fleet_command(fleet, "land", 0, 1);
    fleet_run_for(fleet, 70);
    assert_false(fleet_truth(fleet, 1).armed);
    assert_true(distance_m(fleet, 1, fleet->aircraft[0].pad) > 100);
    fleet_free(fleet);
}

TEST(two_vehicles_with_one_id_stay_down)
{
    struct fleet *fleet = fleet_of(2);

    fleet->aircraft[1].config.claimed_id = 1;
    aircraft_boot(&fleet->aircraft[1]);
    fleet_run_for(fleet, 5);
    fleet_request(fleet, "[1]");
    fleet_run_for(fleet, 60);
    assert_true(fleet_reports(fleet, 1, "hindrance", "the same id"));
    assert_int_equal(fleet->aircraft[0].takeoff_count + fleet->aircraft[1].takeoff_count, 0);
    fleet_free(fleet);
}

TEST(a_real_vehicle_flies_only_once_released_and_again_after_each_battery)
{
    struct fleet *fleet = fleet_new((struct fleet_config){ .vehicle_count = 1, .has_crew = true });
    int64_t mission_id = fleet_request(fleet, "[20]");

    for (int flights = 0; flights < 2; flights++) {
        fleet_run_for(fleet, 60);
        assert_int_equal(fleet->aircraft[0].takeoff_count, flights);
        assert_true(fleet_reports(fleet, 1, "hindrance", "waits for an operator"));
        assert_true(fleet_command(fleet, "release", 0, 1));
        assert_each_measured_once(fleet, fleet_finish(fleet, mission_id), 1);

        fleet_kill_ground(fleet); /* and so does not see the pack changed */
        fleet_run_for(fleet, 40);
        fleet_restart_ground(fleet);
        mission_id = fleet_request(fleet, "[20]");
    }
    fleet_free(fleet);
}

TEST(a_restart_in_the_air_keeps_a_vehicle_in_service_and_one_on_the_ground_does_not)
{
    struct fleet *fleet = fleet_new((struct fleet_config){ .vehicle_count = 2, .has_crew = true });

    fleet_command(fleet, "release", 0, 0);
    int64_t mission_id = send_far(fleet);
    aircraft_boot(&fleet->aircraft[0]);
    aircraft_boot(&fleet->aircraft[1]);
    fleet_run_for(fleet, 10);
    assert_true(fleet_reports(fleet, 2, "service", "unreleased"));
    finish_and_free(fleet, mission_id, 1, "Vehicle 1 measured point 20");
}

TEST(a_measurement_outlasts_a_restart_on_board)
{
    struct fleet *fleet = fleet_of(1);
    int64_t mission_id = fleet_request(fleet, "[1]");

    fleet_run_until_mode(fleet, 1, "MEASURING");
    fleet_run_for(fleet, 7);
    fleet_kill_ground(fleet);
    fleet_run_for(fleet, 100);
    rules_check_all_on_their_pads(fleet);
    aircraft_boot(&fleet->aircraft[0]);
    fleet_restart_ground(fleet);
    assert_each_measured_once(fleet, fleet_finish(fleet, mission_id), 1);
    assert_int_equal(fleet->aircraft[0].takeoff_count, 1);
    assert_string_equal(fleet->aircraft[0].disk.data, "");
    fleet_free(fleet);
}

TEST(weak_packs_in_a_wind_still_land_with_their_reserve)
{
    const struct aircraft_config aircraft = { .capacity_loss = 0.6 };
    struct fleet *fleet = fleet_new((struct fleet_config){ .vehicle_count = 1,
                                                           .aircraft = &aircraft,
                                                           .wind_m_s = { 5.5, 5.5 },
                                                           .limits = { 120, 30 } });

    assert_each_measured_once(fleet, fleet_finish(fleet, fleet_request(fleet, TEN_POINTS)), 10);
    assert_true(fleet->aircraft[0].takeoff_count > 1);
    assert_true(fleet->aircraft[0].lowest_battery_pct >= 30);
    fleet_free(fleet);
}

TEST(a_vehicle_whose_height_is_above_the_ceiling_stays_down)
{
    struct fleet *fleet =
        fleet_new((struct fleet_config){ .vehicle_count = 2, .limits = { 45, 20 } });

    assert_each_measured_once(fleet, fleet_finish(fleet, fleet_request(fleet, "[1, 2]")), 2);
    assert_true(fleet_reports(fleet, 2, "hindrance", "ceiling"));
    fleet_free(fleet);
}

TEST(vehicles_that_stand_too_close_are_not_launched)
{
    const struct aircraft_config aircraft[] = { { .pad = { 0, 0 } },
                                                { .pad = { 0, 4 } },
                                                { .pad = { 0, 19 } } };
    struct fleet *fleet =
        fleet_new((struct fleet_config){ .vehicle_count = 3, .aircraft = aircraft });

    assert_each_measured_once(fleet, fleet_finish(fleet, fleet_request(fleet, "[1, 2, 3]")), 3);
    assert_int_equal(fleet->aircraft[0].takeoff_count + fleet->aircraft[1].takeoff_count, 0);
    assert_true(fleet_reports(fleet, 1, "hindrance", "15 m"));

    aircraft_kill(&fleet->aircraft[1]);
    fleet_run_for(fleet, 9 * 60);
    assert_true(fleet_reports(fleet, 1, "hindrance", "15 m"));
    fleet_run_for(fleet, 2 * 60);
    assert_false(fleet_reports(fleet, 1, "hindrance", "15 m"));
    fleet_free(fleet);
}

TEST(a_point_behind_a_higher_vehicles_pad_goes_to_that_vehicle)
{
    struct geo_offset points[FLEET_POINT_COUNT] = { { 60, 0 }, { 300, 0 }, { 0, 100 } };
    struct fleet *fleet = fleet_new((struct fleet_config){ .vehicle_count = 2, .points = points });
    json_t *mission = fleet_finish(fleet, fleet_request(fleet, "[1, 2, 3]"));

    assert_mentions(mission, "Vehicle 1 is not cleared for point 3: it could meet vehicle 2");
    assert_mentions(mission, "Vehicle 2 measured point 3");
    assert_each_measured_once(fleet, mission, 3);
    fleet_free(fleet);
}

/* Vehicle 1's way home keeps well off vehicle 2's pad, so only its height can be in the way. */
static void hold_first_and_call_second(struct fleet *fleet, const char *first_request)
{
    fleet_request(fleet, first_request);
    fleet_run_until_mode(fleet, 1, "MEASURING");
    fleet_command(fleet, "hold", 0, 1);
    fleet_request(fleet, "{\"points\": [2], \"vehicles\": [2], \"priority\": 1}");
    fleet_run_for(fleet, 40);
}

TEST(a_vehicle_stays_down_while_a_lower_vehicle_is_above_its_layer)
{
    const struct aircraft_config aircraft[] = { { .pad = { 0, 0 } }, { .pad = { 0, 60 } } };
    struct geo_offset points[FLEET_POINT_COUNT] = { { 100, 0 }, { 100, 60 } };
    const struct fleet_config config = { 2, .aircraft = aircraft, .points = points };
    struct fleet *fleet = fleet_new(config);

    hold_first_and_call_second(fleet, "{\"points\": [1], \"vehicles\": [1], \"height\": 40}");
    assert_int_equal(fleet->aircraft[1].takeoff_count, 1);
    fleet_free(fleet);

    fleet = fleet_new(config);
    hold_first_and_call_second(fleet, "{\"points\": [1], \"vehicles\": [1], \"height\": 50}");
    assert_near(fleet_truth(fleet, 1).height_m, 50, 0.5);
    assert_int_equal(fleet->aircraft[1].takeoff_count, 0);

    fleet_command(fleet, "recall", 0, 1);
    fleet_run_for(fleet, 120);
    assert_int_equal(fleet->aircraft[1].takeoff_count, 1);
    fleet_free(fleet);
}

TEST(a_mission_that_has_lost_every_vehicle_ends_and_says_why)
{
    struct fleet *fleet = fleet_of(1);
    int64_t mission_id = send_far(fleet);

    aircraft_kill(&fleet->aircraft[0]);
    json_t *mission = fleet_finish(fleet, mission_id);
    assert_state(mission, "failed");
    assert_mentions(mission, "Waiting for a vehicle. Vehicle 1 is not in contact.");
    assert_mentions(mission, "for 30 minutes no vehicle could be used");
    json_decref(mission);
    fleet_free(fleet);
}

TEST(a_pause_holds_across_a_restart_until_it_is_resumed)
{
    struct fleet *fleet = fleet_of(2);
    int64_t mission_id = send_far(fleet);

    assert_true(fleet_command(fleet, "resume", mission_id, 0));
    assert_true(fleet_command(fleet, "pause", mission_id, 0));
    assert_true(fleet_command(fleet, "pause", mission_id, 0));
    fleet_restart_ground(fleet);
    fleet_run_for(fleet, 10);
    assert_int_equal(fleet_count(fleet, "mission_event WHERE code IN ('paused', 'resumed')"), 1);
    assert_hovers_for(fleet, 1, 120);
    assert_int_equal(fleet->aircraft[1].takeoff_count, 0);
    assert_true(fleet_command(fleet, "resume", mission_id, 0));
    finish_and_free(fleet, mission_id, 1, "Paused by an operator");
}

TEST(an_abort_brings_the_vehicles_home_and_cannot_be_resumed)
{
    struct fleet *fleet = fleet_of(1);
    int64_t mission_id = send_far(fleet);
    struct error err;

    assert_true(fleet_command(fleet, "abort", mission_id, 0));
    assert_false(fleet_command(fleet, "resume", mission_id, 0));
    assert_false(missions_check_at_rest(fleet->db, mission_id, &err));
    fleet_run_for(fleet, 90);
    rules_check_all_on_their_pads(fleet);

    json_t *mission = fleet_finish(fleet, mission_id);
    assert_state(mission, "aborted");
    assert_int_equal(rules_check_report(fleet, mission), 0);
    json_decref(mission);
    fleet_free(fleet);
}

TEST(a_held_vehicle_stays_until_its_battery_says_otherwise)
{
    struct fleet *fleet = fleet_of(2);
    int64_t mission_id = send_far(fleet);

    fleet_command(fleet, "hold", 0, 1);
    fleet_run_for(fleet, 10);
    assert_hovers_for(fleet, 1, 600);
    json_t *mission = fleet_finish(fleet, mission_id);
    assert_true(fleet->aircraft[0].lowest_battery_pct >= 20);
    assert_mentions(mission, "Vehicle 2 measured point 20");
    json_decref(mission);

    finish_and_free(fleet, fleet_request(fleet, "[1]"), 1, "Vehicle 2 measured point 1");
}

TEST(a_vehicle_told_to_land_waits_for_the_one_beneath_it)
{
    struct geo_offset points[FLEET_POINT_COUNT] = { { 150, 2 }, { 150, 0 } };
    struct fleet *fleet = fleet_new((struct fleet_config){ .vehicle_count = 2, .points = points });
    int64_t mission_id = fleet_request(fleet, FIRST_FREE("[1, 2]"));

    fleet_run_until_mode(fleet, 2, "MEASURING");
    fleet_command(fleet, "hold", 0, 1);
    fleet_command(fleet, "land", 0, 2);
    assert_hovers_for(fleet, 2, 60);

    fleet_command(fleet, "recall", 0, 1);
    fleet_run_for(fleet, 150);
    assert_false(fleet_truth(fleet, 2).armed);
    assert_near(distance_m(fleet, 2, fleet_point(fleet, 2)), 0, 2);
    fleet_command(fleet, "release", 0, 0);
    finish_and_free(fleet, mission_id, 2, "holds until no lower vehicle could pass beneath it");
}

TEST(a_vehicle_that_sinks_while_it_waits_to_land_goes_on_waiting)
{
    struct geo_offset points[FLEET_POINT_COUNT] = { { 150, 2 }, { 150, 0 } };
    struct fleet *fleet = fleet_new((struct fleet_config){ .vehicle_count = 2, .points = points });

    fleet_request(fleet, FIRST_FREE("[1, 2]"));
    fleet_run_until_mode(fleet, 2, "MEASURING");
    fleet_command(fleet, "hold", 0, 1);
    fleet_command(fleet, "land", 0, 2);
    fleet_run_for(fleet, 10);
    double height_m = fleet_truth(fleet, 2).height_m;

    copter_sensor_faults(fleet->aircraft[1].copter)->barometer_error_m = -1.5;
    fleet_run_for(fleet, 30);
    assert_near(fleet_truth(fleet, 2).height_m, height_m, 2);
    fleet_free(fleet);
}

TEST(a_hold_stops_a_vehicle_whatever_its_script_does)
{
    struct fleet *fleet = fleet_of(1);

    scratch_write(&fleet->scripts, "protocols/wait.lua",
                  "return function() while true do vehicle.sleep(1) end end");
    send_far(fleet);
    fleet_command(fleet, "hold", 0, 1);
    fleet_run_for(fleet, 10);
    assert_true(distance_m(fleet, 1, fleet->aircraft[0].pad) < 160);
    fleet_free(fleet);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            without_the_link_a_vehicle_holds_and_then_returns_and_a_spare_takes_its_point),
        cmocka_unit_test(a_vehicle_that_hears_but_is_not_heard_returns_too),
        cmocka_unit_test(a_dead_computer_is_brought_home_at_its_own_height_and_the_mission_ends),
        cmocka_unit_test(no_vehicle_arms_until_its_autopilots_failsafes_are_on),
        cmocka_unit_test(a_vehicle_gives_way_to_a_pilot_at_once_and_for_good),
        cmocka_unit_test(a_pilot_can_land_a_vehicle_that_is_returning_by_itself),
        cmocka_unit_test(a_vehicle_does_not_arm_once_a_pilot_has_changed_its_mode),
        cmocka_unit_test(a_computer_that_dies_or_goes_deaf_in_a_hover_is_brought_home),
        cmocka_unit_test(a_landing_script_that_takes_too_long_is_overruled),
        cmocka_unit_test(a_vehicle_that_is_low_on_battery_can_be_landed_where_it_is),
        cmocka_unit_test(two_vehicles_with_one_id_stay_down),
        cmocka_unit_test(a_real_vehicle_flies_only_once_released_and_again_after_each_battery),
        cmocka_unit_test(
            a_restart_in_the_air_keeps_a_vehicle_in_service_and_one_on_the_ground_does_not),
        cmocka_unit_test(a_measurement_outlasts_a_restart_on_board),
        cmocka_unit_test(weak_packs_in_a_wind_still_land_with_their_reserve),
        cmocka_unit_test(a_vehicle_whose_height_is_above_the_ceiling_stays_down),
        cmocka_unit_test(vehicles_that_stand_too_close_are_not_launched),
        cmocka_unit_test(a_point_behind_a_higher_vehicles_pad_goes_to_that_vehicle),
        cmocka_unit_test(a_vehicle_stays_down_while_a_lower_vehicle_is_above_its_layer),
        cmocka_unit_test(a_mission_that_has_lost_every_vehicle_ends_and_says_why),
        cmocka_unit_test(a_pause_holds_across_a_restart_until_it_is_resumed),
        cmocka_unit_test(an_abort_brings_the_vehicles_home_and_cannot_be_resumed),
        cmocka_unit_test(a_held_vehicle_stays_until_its_battery_says_otherwise),
        cmocka_unit_test(a_vehicle_told_to_land_waits_for_the_one_beneath_it),
        cmocka_unit_test(a_vehicle_that_sinks_while_it_waits_to_land_goes_on_waiting),
        cmocka_unit_test(a_hold_stops_a_vehicle_whatever_its_script_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
