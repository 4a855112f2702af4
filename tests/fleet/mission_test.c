/* Whole missions, flown by the in-process fleet. */
#include <stdlib.h>

#include "tests/support/flights.h"

static int64_t drone_of_point(const json_t *mission, size_t ordinal)
{
    return json_integer_at(json_array_get(json_object_get(mission, "points"), ordinal), "droneId");
}

TEST(three_points_go_to_three_vehicles_and_the_fourth_stays_down)
{
    struct fleet *fleet = fleet_of(4);
    json_t *mission = fleet_finish(fleet, fleet_request(fleet, FIRST_FREE("[1, 2, 3]")));

    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(drone_of_point(mission, i), i + 1);
    }
    assert_each_measured_once(fleet, mission, 3);
    assert_int_equal(fleet->aircraft[3].takeoff_count, 0);
    assert_int_equal(fleet->reading_count, 3);
    rules_check_all_on_their_pads(fleet);
    fleet_free(fleet);
}

TEST(away_from_its_pad_each_vehicle_keeps_its_own_height)
{
    struct fleet *fleet = fleet_of(4);
    int64_t mission_id = fleet_request(fleet, TEN_POINTS);
    int checked = 0;

    for (int second = 0; second < 600; second++) {
        fleet_run_for(fleet, 1);
        for (uint32_t id = 1; id <= 4; id++) {
            struct flight_state truth = fleet_truth(fleet, id);
            if (geo_distance_m(truth.place, fleet->aircraft[id - 1].pad) > 3) {
                assert_near(truth.height_m, 30 + 10 * id, 1);
                checked++;
            }
        }
    }
    assert_true(checked > 400);
    assert_each_measured_once(fleet, fleet_finish(fleet, mission_id), 10);
    rules_check_all_on_their_pads(fleet);
    fleet_free(fleet);
}

TEST(the_first_vehicle_free_takes_the_next_point)
{
    struct fleet *fleet = fleet_of(2);
    json_t *mission = fleet_finish(fleet, fleet_request(fleet, FIRST_FREE("[20, 1, 2]")));

    assert_int_equal(drone_of_point(mission, 2), 2);
    assert_each_measured_once(fleet, mission, 3);
    fleet_free(fleet);
}

TEST(a_finished_vehicle_hovers_until_every_point_is_measured)
{
    struct fleet *fleet = fleet_of(2);

    fleet_request(fleet, FIRST_FREE("[1, 20]"));
    fleet_run_until_mode(fleet, 1, "MEASURING");
    fleet_run_until_mode(fleet, 1, "WAITING");
    assert_true(fleet_reports(fleet, 2, "mode", "ONROUTE"));
    fleet_run_until_mode(fleet, 2, "MEASURING");
    assert_true(fleet_reports(fleet, 1, "mode", "WAITING"));
    assert_near(fleet_truth(fleet, 1).height_m, 40, 0.5);
    assert_near(geo_distance_m(fleet_truth(fleet, 1).place, fleet_point(fleet, 1)), 0, 1);

    fleet_run_until_mode(fleet, 2, "RETURNING");
    fleet_run_for(fleet, 1);
    assert_true(fleet_reports(fleet, 1, "mode", "RETURNING"));
    fleet_free(fleet);
}

TEST(vehicles_go_on_to_a_queued_request_without_landing)
{
    struct fleet *fleet = fleet_of(2);
    int64_t first = fleet_request(fleet, "[1, 2]");

    fleet_run_for(fleet, 20);
    int64_t second = fleet_request(fleet, "[3, 4, 1]");
    assert_each_measured_once(fleet, fleet_finish(fleet, first), 2);
    assert_true(fleet_truth(fleet, 1).armed);
    assert_each_measured_once(fleet, fleet_finish(fleet, second), 3);
    assert_int_equal(fleet->aircraft[0].takeoff_count, 1);
    assert_int_equal(fleet->aircraft[1].takeoff_count, 1);
    rules_check_all_on_their_pads(fleet);
    fleet_free(fleet);
}

/* The return takes about a minute, and ends in a touchdown and a disarming. */
TEST(a_request_is_flown_at_whatever_moment_of_a_landing_it_comes)
{
    for (int delay_s = 0; delay_s < 64; delay_s += delay_s < 48 ? 8 : 1) {
        struct fleet *fleet = fleet_of(1);
        fleet_request(fleet, "[1]");
        fleet_run_until_mode(fleet, 1, "RETURNING");
        fleet_run_for(fleet, delay_s);

        json_t *mission = fleet_finish(fleet, fleet_request(fleet, "[2]"));
        char *text = json_to_text(mission);
        assert_null(strstr(text, "failed"));
        free(text);
        assert_each_measured_once(fleet, mission, 1);
        rules_check_all_on_their_pads(fleet);
        fleet_free(fleet);
    }
}

TEST(a_mission_longer_than_a_battery_is_finished_on_fresh_packs)
{
    struct fleet *fleet =
        fleet_new((struct fleet_config){ .vehicle_count = 1, .endurance_s = 420 });
    json_t *mission = fleet_finish(fleet, fleet_request(fleet, TEN_POINTS));

    assert_mentions(mission, "goes home for a fresh battery");
    assert_each_measured_once(fleet, mission, 10);
    assert_true(fleet->aircraft[0].takeoff_count > 1);
    assert_true(fleet->aircraft[0].lowest_battery_pct >= 20);
    fleet_free(fleet);
}

TEST(a_point_beyond_any_battery_is_given_up_with_the_reason)
{
    struct fleet *fleet =
        fleet_new((struct fleet_config){ .vehicle_count = 1, .endurance_s = 280 });
    json_t *mission = fleet_finish(fleet, fleet_request(fleet, "[20, 1]"));

    assert_state(mission, "failed");
    assert_mentions(mission, "Point 20 is given up: no vehicle can get there and back");
    assert_int_equal(json_integer_at(mission, "measuredCount"), 1);
    json_decref(mission);
    fleet_free(fleet);
}

TEST(a_radio_that_loses_a_third_of_its_datagrams_loses_no_point)
{
    for (uint64_t seed = 1; seed <= 5; seed++) {
        struct fleet *fleet = fleet_new(
            (struct fleet_config){ .vehicle_count = 4, .faults.loss = 0.33, .seed = seed });
        assert_each_measured_once(fleet, fleet_finish(fleet, fleet_request(fleet, TEN_POINTS)), 10);
        assert_int_equal(fleet->reading_count, 10);
        rules_check_all_on_their_pads(fleet);
        fleet_free(fleet);
    }
}

TEST(a_mission_carries_on_when_its_programs_restart)
{
    struct fleet *fleet = fleet_of(3);
    int64_t mission_id = fleet_request(fleet, TEN_POINTS);

    for (uint32_t round = 0; round < 12; round++) {
        fleet_run_for(fleet, 13);
        fleet_restart_ground(fleet);
        fleet_run_for(fleet, 10);
        aircraft_boot(&fleet->aircraft[round % 3]);
    }
    assert_each_measured_once(fleet, fleet_finish(fleet, mission_id), 10);
    assert_int_equal(fleet->reading_count, 10);
    rules_check_all_on_their_pads(fleet);
    fleet_free(fleet);
}

TEST(a_reading_that_never_reached_the_broker_is_published_after_a_restart)
{
    struct fleet *fleet = fleet_of(1);

    fleet->broker_is_down = true;
    json_decref(fleet_finish(fleet, fleet_request(fleet, "[1]")));
    fleet->broker_is_down = false;
    for (int restarts = 0; restarts < 2; restarts++) {
        fleet_restart_ground(fleet);
        fleet_run_for(fleet, 1);
        assert_int_equal(fleet->reading_count, 1);
    }
    fleet_free(fleet);
}

TEST(a_vehicle_without_its_autopilot_does_not_hold_up_the_mission)
{
    struct fleet *fleet = fleet_of(2);
    int64_t mission_id = fleet_request(fleet, "[20]");

    fleet_run_for(fleet, 30);
    fleet->aircraft[0].autopilot_cut_off = true;
    json_t *mission = fleet_finish(fleet, mission_id);
    assert_mentions(
        mission, "Vehicle 1 has had no messages from its autopilot for 20 s and is ordered home");
    assert_each_measured_once(fleet, mission, 1);
    fleet_free(fleet);
}

TEST(a_broken_vehicle_costs_no_point_that_another_can_measure)
{
    struct fleet *fleet = fleet_of(2);

    fleet->aircraft[0].config.sensors = &UNPLUGGED_SENSOR;
    aircraft_boot(&fleet->aircraft[0]);
    fleet_run_for(fleet, 10);
    json_t *mission = fleet_finish(fleet, fleet_request(fleet, TEN_POINTS));
    assert_mentions(mission, "the instrument is silent");
    assert_each_measured_once(fleet, mission, 10);
    fleet_free(fleet);
}

TEST(a_point_that_becomes_unreachable_does_not_hang_the_queue)
{
    struct fleet *fleet = fleet_of(1);
    int64_t mission_id = fleet_request(fleet, "[1, 20]");

    fleet_run_for(fleet, 20);
    fleet->config.endurance_s = 280;
    fleet_restart_ground(fleet);
    json_t *mission = fleet_finish(fleet, mission_id);
    assert_mentions(mission, "Point 20 is given up");
    json_decref(mission);
    fleet_free(fleet);
}

TEST(a_policy_may_wait_for_a_vehicle_that_is_away_for_a_battery)
{
    struct fleet *fleet =
        fleet_new((struct fleet_config){ .vehicle_count = 2, .endurance_s = 420 });

    scratch_write(&fleet->scripts, "assign/fastest.lua",
                  "return function(vehicles, points)\n"
                  "  return vehicles[1].id == 1 and { { points[1].id } } or {}\n"
                  "end\n");
    assert_each_measured_once(fleet, fleet_finish(fleet, fleet_request(fleet, TEN_POINTS)), 10);
    assert_true(fleet->aircraft[0].takeoff_count > 1);
    fleet_free(fleet);
}

TEST(a_silent_vehicles_point_goes_to_another)
{
    struct fleet *fleet = fleet_of(2);
    int64_t mission_id = fleet_request(fleet, "[20]");

    fleet_run_for(fleet, 30);
    fleet_cut_off(fleet, 1, true);
    fleet_run_until_mode(fleet, 2, "RETURNING");
    fleet_cut_off(fleet, 1, false);

    json_t *mission = fleet_finish(fleet, mission_id);
    assert_int_equal(drone_of_point(mission, 0), 2);
    assert_each_measured_once(fleet, mission, 1);
    rules_check_all_on_their_pads(fleet);
    fleet_free(fleet);
}

TEST(the_users_own_policy_decides)
{
    struct fleet *fleet = fleet_of(3);

    scratch_write(&fleet->scripts, "assign/last.lua",
                  "return function(vehicles, points)\n"
                  "  return { [vehicles[#vehicles].id] = { points[1].id } }\n"
                  "end\n");
    json_t *mission =
        fleet_finish(fleet, fleet_request(fleet, "{\"points\":[1,2],\"policy\":\"last\"}"));
    assert_int_equal(drone_of_point(mission, 0), 3);
    assert_int_equal(drone_of_point(mission, 1), 3);
    assert_each_measured_once(fleet, mission, 2);
    fleet_free(fleet);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(three_points_go_to_three_vehicles_and_the_fourth_stays_down),
        cmocka_unit_test(away_from_its_pad_each_vehicle_keeps_its_own_height),
        cmocka_unit_test(the_first_vehicle_free_takes_the_next_point),
        cmocka_unit_test(a_finished_vehicle_hovers_until_every_point_is_measured),
        cmocka_unit_test(vehicles_go_on_to_a_queued_request_without_landing),
        cmocka_unit_test(a_request_is_flown_at_whatever_moment_of_a_landing_it_comes),
        cmocka_unit_test(a_mission_longer_than_a_battery_is_finished_on_fresh_packs),
        cmocka_unit_test(a_point_beyond_any_battery_is_given_up_with_the_reason),
        cmocka_unit_test(a_radio_that_loses_a_third_of_its_datagrams_loses_no_point),
        cmocka_unit_test(a_mission_carries_on_when_its_programs_restart),
        cmocka_unit_test(a_reading_that_never_reached_the_broker_is_published_after_a_restart),
        cmocka_unit_test(a_vehicle_without_its_autopilot_does_not_hold_up_the_mission),
        cmocka_unit_test(a_broken_vehicle_costs_no_point_that_another_can_measure),
        cmocka_unit_test(a_point_that_becomes_unreachable_does_not_hang_the_queue),
        cmocka_unit_test(a_policy_may_wait_for_a_vehicle_that_is_away_for_a_battery),
        cmocka_unit_test(a_silent_vehicles_point_goes_to_another),
        cmocka_unit_test(the_users_own_policy_decides),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
