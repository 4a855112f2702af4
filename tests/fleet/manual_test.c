/* Manual control and its limits, on the in-process fleet. */

#include "sql/missions/auto_register.h"
#include "tests/support/flights.h"

static void take_off(struct fleet *fleet, uint32_t id, int climbing_s)
{
    fleet_run_for(fleet, 5);
    fleet_drive(fleet, id, (struct teleop_move){ .keys = "T" }, 10);
    fleet_drive(fleet, id, (struct teleop_move){ .keys = "SPACE" }, climbing_s);
}

static struct geo_offset offset_of(const struct fleet *fleet, uint32_t id)
{
    return geo_between(FLEET_ORIGIN, fleet_truth(fleet, id).place);
}

TEST(a_driven_vehicle_stops_at_the_ceiling_and_the_fence)
{
    struct fleet *fleet = fleet_new((struct fleet_config){ 1, .limits = { 50, 20 } });

    fleet_add_area(fleet, (struct fleet_area){ KIND_FENCE, CORNERS({ 0, 0 }), .radius_m = 100 });
    take_off(fleet, 1, 50);
    assert_near(fleet_truth(fleet, 1).height_m, 49, 0.5);
    fleet_drive(fleet, 1, (struct teleop_move){ .y = 1 }, 50);
    assert_near(offset_of(fleet, 1).north_m, 90, 5);
    fleet_drive(fleet, 1, (struct teleop_move){ .y = -1 }, 10);
    assert_true(offset_of(fleet, 1).north_m < 60);
    fleet_free(fleet);
}

TEST(a_driven_vehicle_that_everybody_has_forgotten_is_brought_home)
{
    struct fleet *fleet = fleet_of(1);

    ground_disk_break(&fleet->disk, DISK_FULL, 25000);
    take_off(fleet, 1, 5);
    aircraft_boot(&fleet->aircraft[0]);
    fleet_restart_ground(fleet);
    fleet_run_for(fleet, 90);
    assert_int_equal(fleet->aircraft[0].takeoff_count, 1);
    rules_check_all_on_their_pads(fleet);
    fleet_free(fleet);
}

TEST(a_driven_vehicle_stops_when_its_autopilot_is_no_longer_heard)
{
    struct fleet *fleet = fleet_of(1);

    take_off(fleet, 1, 10);

    double height_m = fleet_truth(fleet, 1).height_m;
    fleet->aircraft[0].autopilot_unheard = true;
    fleet_drive(fleet, 1, (struct teleop_move){ .keys = "SPACE" }, 6);
    assert_true(fleet_truth(fleet, 1).height_m < height_m + 3);
    fleet_free(fleet);
}

TEST(a_sleep_that_failed_does_not_delay_the_next_event)
{
    struct fleet *fleet = fleet_of(1);

    scratch_write(&fleet->scripts, "protocols/manual.lua",
                  "return function()\n"
                  "  pcall(table.sort, { 1, 2 }, function() vehicle.sleep(3600) end)\n"
                  "  repeat until manual.next_event().key == 'T'\n"
                  "  manual.take_off()\n"
                  "  while true do manual.next_event() end\n"
                  "end\n");
    fleet_run_for(fleet, 5);
    fleet_drive(fleet, 1, (struct teleop_move){ .keys = "W" }, 2);
    fleet_drive(fleet, 1, (struct teleop_move){ .keys = "T" }, 10);
    assert_int_equal(fleet->aircraft[0].takeoff_count, 1);
    fleet_free(fleet);
}

TEST(keys_released_during_a_measurement_are_not_lost)
{
    struct fleet *fleet = fleet_of(1);

    take_off(fleet, 1, 5);
    fleet_drive(fleet, 1, (struct teleop_move){ .keys = "W" }, 2);
    aircraft_drive(&fleet->aircraft[0], &(struct teleop_move){ .keys = "W|M" });
    fleet_run_for(fleet, 1);
    for (int i = 1; i <= 100; i++) {
        aircraft_drive(&fleet->aircraft[0], &(struct teleop_move){ .x = i / 100.0 });
    }
    fleet_drive(fleet, 1, (struct teleop_move){ 0 }, 10);
    assert_true(fleet_reports(fleet, 1, "mode", "MANUAL"));
    assert_near(fleet_truth(fleet, 1).north_m_s, 0, 0.1);
    assert_int_equal(fleet->reading_count, 1);
    fleet_free(fleet);
}

TEST(a_manual_mission_has_the_time_of_its_latest_measurement_and_no_other_vehicles)
{
    struct fleet *fleet = fleet_of(1);
    const struct stream_name stranger = { 1, .task_id = 9, .kind = STREAM_DRONE, .source_id = 25 };
    struct error err;

    take_off(fleet, 1, 5);
    for (int i = 0; i < 2; i++) {
        fleet_drive(fleet, 1, (struct teleop_move){ .keys = "M" }, 1);
        fleet_drive(fleet, 1, (struct teleop_move){ 0 }, 10);
    }
    assert_int_equal(fleet->reading_count, 2);
    assert_int_equal(
        fleet_count(fleet, "mission WHERE measured_at = (SELECT max(time) FROM measurement)"), 1);
    assert_false(auto_register_stream(fleet->db, &stranger, fleet->now_ms, &err));
    assert_string_equal(err.code, "id_taken");
    fleet_free(fleet);
}

TEST(a_measurement_outlasts_a_lost_link_a_lost_broker_and_a_restart)
{
    struct fleet *fleet = fleet_of(1);

    take_off(fleet, 1, 5);
    fleet_cut_off(fleet, 1, true);
    fleet_drive(fleet, 1, (struct teleop_move){ .keys = "M" }, 3);
    fleet_run_for(fleet, 300);
    fleet->broker_is_down = true;
    fleet_cut_off(fleet, 1, false);
    fleet_run_for(fleet, 20);
    assert_int_equal(fleet->reading_count, 0);

    fleet->broker_is_down = false;
    fleet_restart_ground(fleet);
    assert_int_equal(fleet->reading_count, 1);
    fleet_free(fleet);
}

TEST(a_measurement_whose_receipt_dies_with_the_ground_is_stored_once)
{
    struct fleet *fleet = fleet_of(1);

    take_off(fleet, 1, 5);
    aircraft_drive(&fleet->aircraft[0], &(struct teleop_move){ .keys = "M" });
    for (int waited_ms = 0; waited_ms < 9000 && fleet->reading_count == 0; waited_ms += 5) {
        fleet_run_until(fleet, fleet->now_ms + 5);
    }
    fleet_restart_ground(fleet);
    fleet_drive(fleet, 1, (struct teleop_move){ 0 }, 10);
    assert_int_equal(fleet_count(fleet, "measurement"), 1);
    fleet_free(fleet);
}

TEST(a_measurement_from_a_session_that_the_ground_missed_is_not_added_to_a_fleet_mission)
{
    struct fleet *fleet = fleet_of(1);

    fleet_request(fleet, "{\"points\": [1, 20], \"every\": 200}");
    fleet_run_for(fleet, 30);
    fleet_cut_off(fleet, 1, true);
    fleet_drive(fleet, 1, (struct teleop_move){ .keys = "M" }, 4);
    fleet_run_for(fleet, 12);
    fleet_cut_off(fleet, 1, false);
    fleet_run_for(fleet, 10);
    assert_int_equal(fleet_count(fleet, "mission_point WHERE mission_id = 1"), 2);
    assert_int_equal(fleet_count(fleet, "measurement WHERE mission_id = 2"), 1);
    fleet_free(fleet);
}

TEST(a_silent_controller_does_not_count_as_releasing_its_keys)
{
    struct fleet *fleet = fleet_of(1);

    take_off(fleet, 1, 5);
    fleet_drive(fleet, 1, (struct teleop_move){ .keys = "R" }, 1);
    aircraft_drive(&fleet->aircraft[0], NULL);
    fleet_drive(fleet, 1, (struct teleop_move){ .keys = "W" }, 2);
    assert_false(fleet_reports(fleet, 1, "mode", "MANUAL"));
    fleet_free(fleet);
}

TEST(a_take_off_that_is_called_off_can_be_tried_again_at_once)
{
    struct fleet *fleet = fleet_of(1);
    struct aircraft *aircraft = &fleet->aircraft[0];

    fleet_run_for(fleet, 5);
    aircraft_drive(aircraft, &(struct teleop_move){ .keys = "T" });
    aircraft_step_program(aircraft);
    aircraft_drive(aircraft, NULL); /* silence calls it off */
    aircraft_step_program(aircraft);
    fleet_drive(fleet, 1, (struct teleop_move){ .keys = "T" }, 10);
    assert_int_equal(aircraft->takeoff_count, 1);
    fleet_free(fleet);
}

TEST(a_driven_vehicle_stops_short_of_a_parked_vehicle)
{
    struct fleet *fleet = fleet_of(2);

    take_off(fleet, 1, 0);
    fleet_drive(fleet, 1, (struct teleop_move){ .x = 1 }, 30);
    assert_near(offset_of(fleet, 1).east_m, 7, 2);
    fleet_free(fleet);
}

TEST(a_low_battery_takes_the_vehicle_from_the_driver)
{
    struct fleet *fleet =
        fleet_new((struct fleet_config){ 1, .endurance_s = 500, .has_crew = true });

    fleet_command(fleet, "release", 0, 0);
    take_off(fleet, 1, 10);
    fleet_drive(fleet, 1, (struct teleop_move){ .y = 0.2 }, 60);
    assert_true(fleet_reports(fleet, 1, "mode", "MANUAL"));
    fleet_drive(fleet, 1, (struct teleop_move){ .y = 0.2, .keys = "T" }, 400);
    rules_check_all_on_their_pads(fleet);
    fleet_free(fleet);
}

TEST(a_vehicle_whose_driver_vanishes_holds_and_then_goes_home)
{
    struct fleet *fleet = fleet_of(1);

    take_off(fleet, 1, 5);
    fleet_drive(fleet, 1, (struct teleop_move){ .y = 1 }, 10);
    aircraft_drive(&fleet->aircraft[0], NULL);
    fleet_run_for(fleet, 8);

    double north_m = offset_of(fleet, 1).north_m;
    fleet_run_for(fleet, 45);
    assert_true(north_m > 40);
    assert_near(offset_of(fleet, 1).north_m, north_m, 0.5);
    fleet_run_for(fleet, 150);
    rules_check_all_on_their_pads(fleet);
    fleet_free(fleet);
}

TEST(a_driver_cannot_take_off_under_a_lower_vehicles_leg)
{
    static const struct geo_offset points[FLEET_POINT_COUNT] = { { 0, 400 }, { 50, 0 } };
    struct fleet *fleet = fleet_new((struct fleet_config){ 2, .points = points });

    fleet_request(fleet, "{\"points\": [1], \"vehicles\": [1]}");
    take_off(fleet, 2, 10);
    assert_int_equal(fleet->aircraft[0].takeoff_count, 1);
    assert_int_equal(fleet->aircraft[1].takeoff_count, 0);
    fleet_free(fleet);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_driven_vehicle_stops_at_the_ceiling_and_the_fence),
        cmocka_unit_test(a_driven_vehicle_that_everybody_has_forgotten_is_brought_home),
        cmocka_unit_test(a_driven_vehicle_stops_when_its_autopilot_is_no_longer_heard),
        cmocka_unit_test(a_sleep_that_failed_does_not_delay_the_next_event),
        cmocka_unit_test(keys_released_during_a_measurement_are_not_lost),
        cmocka_unit_test(
            a_manual_mission_has_the_time_of_its_latest_measurement_and_no_other_vehicles),
        cmocka_unit_test(a_measurement_outlasts_a_lost_link_a_lost_broker_and_a_restart),
        cmocka_unit_test(a_measurement_whose_receipt_dies_with_the_ground_is_stored_once),
        cmocka_unit_test(
            a_measurement_from_a_session_that_the_ground_missed_is_not_added_to_a_fleet_mission),
        cmocka_unit_test(a_silent_controller_does_not_count_as_releasing_its_keys),
        cmocka_unit_test(a_take_off_that_is_called_off_can_be_tried_again_at_once),
        cmocka_unit_test(a_driven_vehicle_stops_short_of_a_parked_vehicle),
        cmocka_unit_test(a_low_battery_takes_the_vehicle_from_the_driver),
        cmocka_unit_test(a_vehicle_whose_driver_vanishes_holds_and_then_goes_home),
        cmocka_unit_test(a_driver_cannot_take_off_under_a_lower_vehicles_leg),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
