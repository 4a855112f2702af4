/* Poor fixes, outages and failing estimators, each tried by itself on the in-process fleet. */
#include "tests/support/flights.h"

static struct sensor_faults *sensors_of(struct fleet *fleet, uint32_t id)
{
    return copter_sensor_faults(fleet->aircraft[id - 1].copter);
}

static double speed_m_s(const struct fleet *fleet, uint32_t id)
{
    return hypot(fleet_truth(fleet, id).north_m_s, fleet_truth(fleet, id).east_m_s);
}

/* Vehicle 1 is left at full speed, a good way from its pad and from its point. */
static int64_t send_far(struct fleet *fleet, const char *request)
{
    int64_t mission_id = fleet_request(fleet, request);

    while (geo_distance_m(fleet_truth(fleet, 1).place, fleet->aircraft[0].pad) < 60) {
        fleet_run_for(fleet, 1);
    }
    return mission_id;
}

static void finish_and_free(struct fleet *fleet, int64_t mission_id, const char *words)
{
    json_t *mission = fleet_finish(fleet, mission_id);

    assert_mentions(mission, words);
    assert_each_measured_once(fleet, mission, 1);
    fleet_free(fleet);
}

TEST(a_vehicle_stays_down_until_its_position_is_good)
{
    const struct {
        struct sensor_faults faults;
        const char *hindrance;
    } cases[] = {
        { { .satellites = 7 }, "has a poor GPS fix" },
        { { .hdop = 1.6 }, "has a poor GPS fix" },
        { { .horizontal_accuracy_m = 3 }, "has a poor GPS fix" },
        { { .gps_is_out = true }, "has no position that its autopilot trusts" },
        { { .estimator_has_failed = true }, "has no position that its autopilot trusts" },
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct fleet *fleet = fleet_of(1);
        *sensors_of(fleet, 1) = cases[i].faults;
        fleet_run_for(fleet, 3);
        int64_t mission_id = fleet_request(fleet, "[1]");
        fleet_run_for(fleet, 30);
        assert_true(fleet_reports(fleet, 1, "hindrance", cases[i].hindrance));
        assert_int_equal(fleet->aircraft[0].takeoff_count, 0);
        *sensors_of(fleet, 1) = (struct sensor_faults){ 0 };
        finish_and_free(fleet, mission_id, "measured");
    }
}

static void assert_check_says(const struct fleet *fleet, const char *line)
{
    struct buffer report = { 0 };

    vehicle_report_check(fleet->aircraft[0].vehicle, &report);
    assert_contains(report.data, line);
    buffer_free(&report);
}

TEST(the_check_gives_the_quality_of_the_fix)
{
    struct fleet *fleet = fleet_of(1);

    fleet_run_for(fleet, 3);
    assert_check_says(fleet, "ok    position   37.0947000, -2.3584000; 10 satellites; HDOP 1.21");
    sensors_of(fleet, 1)->satellites = 5;
    fleet_run_for(fleet, 3);
    assert_check_says(fleet, "FAIL  position   the fix is too poor to launch on");
    assert_check_says(fleet, "8 satellites, an HDOP of 1.4 and an accuracy of 2.5 m");
    assert_check_says(fleet, "; 5 satellites");
    fleet_free(fleet);
}

TEST(the_check_fails_a_gps_altitude_that_is_too_poor_for_the_spacing)
{
    struct fleet *fleet = fleet_of(1);

    fleet_run_for(fleet, 10);
    assert_check_says(fleet, "ok    height     the GPS altitude is accurate to");
    sensors_of(fleet, 1)->vertical_accuracy_m = 3.4;
    fleet_run_for(fleet, 3);
    assert_check_says(fleet, "FAIL  height     the GPS altitude is accurate to 3.4 m, and this "
                             "layer-spacing needs 1.2 m");
    fleet_free(fleet);
}

TEST(an_order_that_was_given_before_the_fix_turned_poor_launches_nothing)
{
    struct fleet *fleet = fleet_of(1);

    fleet_run_for(fleet, 5);
    fleet->channel.antennas[1].is_mute = true;
    sensors_of(fleet, 1)->hdop = 2;
    fleet_run_for(fleet, 1);
    fleet_request(fleet, "[1]");
    fleet_run_for(fleet, 1);
    fleet->channel.antennas[1].is_mute = false;
    for (int step = 0; step < 800; step++) {
        fleet_run_until(fleet, fleet->now_ms + 50);
        assert_int_not_equal(fleet_truth(fleet, 1).custom_mode, COPTER_GUIDED);
    }
    assert_int_equal(fleet_count(fleet, "vehicle WHERE order_id > 0"), 1);
    assert_int_equal(fleet->aircraft[0].takeoff_count, 0);
    fleet_free(fleet);
}

TEST(a_fix_that_is_too_poor_to_launch_on_is_good_enough_to_fly_on)
{
    struct fleet *fleet = fleet_of(1);
    int64_t mission_id = send_far(fleet, "[20]");

    *sensors_of(fleet, 1) =
        (struct sensor_faults){ .satellites = 7, .hdop = 2, .horizontal_accuracy_m = 3 };
    finish_and_free(fleet, mission_id, "measured");
}

TEST(a_brief_outage_stops_the_vehicle_and_then_it_carries_on)
{
    const char *const requests[] = { "[20]", "[20]", "{\"policy\": \"swarm\", \"points\": [20]}" };

    for (size_t i = 0; i < 3; i++) {
        struct fleet *fleet = fleet_new((struct fleet_config){ 1, .shares_heights = i > 0 });
        int64_t mission_id = send_far(fleet, requests[i]);
        sensors_of(fleet, 1)->gps_is_out = true;
        fleet_run_for(fleet, 6);
        assert_true(speed_m_s(fleet, 1) < 2);
        sensors_of(fleet, 1)->gps_is_out = false;

        json_t *mission = fleet_finish(fleet, mission_id);
        assert_int_equal(fleet->aircraft[0].takeoff_count, 1);
        assert_mentions(mission, "has lost its position");
        assert_mentions(mission, "has a good position again");
        assert_each_measured_once(fleet, mission, 1);
        fleet_free(fleet);
    }
}

TEST(a_fix_that_stays_poor_sends_the_vehicle_home_without_a_measurement)
{
    for (int shares_heights = 0; shares_heights < 2; shares_heights++) {
        struct fleet *fleet =
            fleet_new((struct fleet_config){ 1, .shares_heights = shares_heights });
        int64_t mission_id = fleet_request(fleet, "{\"points\": [1], \"dwell\": 10}");
        fleet_run_until_mode(fleet, 1, "MEASURING");
        sensors_of(fleet, 1)->horizontal_accuracy_m = 4;
        fleet_run_for(fleet, 120);
        rules_check_all_on_their_pads(fleet);
        assert_int_equal(fleet->reading_count, 0);
        sensors_of(fleet, 1)->horizontal_accuracy_m = 0;
        finish_and_free(fleet, mission_id, "no good position for 15 s, and returned by itself");
    }
}

TEST(a_lost_position_is_marked_as_stale_and_stays_out_of_the_history)
{
    struct fleet *fleet = fleet_new((struct fleet_config){ 1, .wind_m_s = { 0, 4 } });

    send_far(fleet, "[20]");
    assert_contains(fleet->last_sample, "latitude");
    sensors_of(fleet, 1)->gps_is_out = true;
    fleet_run_for(fleet, 20);
    assert_int_equal(fleet_truth(fleet, 1).custom_mode, COPTER_LAND);

    const struct mesh_status status = vehicle_status(fleet->aircraft[0].vehicle);
    assert_true(geo_distance_m(status.position.point, fleet_truth(fleet, 1).place) > 20);
    assert_true(status.has_lost_position);
    assert_false(mesh_status_is_located(&status));
    assert_null(strstr(fleet->last_sample, "latitude"));
    assert_true(fleet_reports(fleet, 1, "hindrance", "is coming down"));
    fleet_free(fleet);
}

TEST(a_script_is_told_that_the_position_is_lost)
{
    struct fleet *fleet = fleet_of(1);

    scratch_write(&fleet->scripts, "protocols/wait.lua",
                  "return function()\n"
                  "  local start = vehicle.state()\n"
                  "  autopilot.set_mode('BRAKE')\n"
                  "  while vehicle.state().located do vehicle.sleep(0.2) end\n"
                  "  error('the distance is ' .. vehicle.distance_to(start))\n"
                  "end\n");
    aircraft_boot(&fleet->aircraft[0]);
    fleet_run_for(fleet, 10);

    int64_t mission_id = send_far(fleet, "[20]");
    fleet_command(fleet, "hold", 0, 1);
    fleet_run_for(fleet, 10);
    sensors_of(fleet, 1)->gps_is_out = true;
    fleet_run_for(fleet, 4);
    sensors_of(fleet, 1)->gps_is_out = false;
    fleet_run_for(fleet, 5);
    fleet_command(fleet, "release", 0, 1);
    finish_and_free(fleet, mission_id, "the distance is inf");
}

TEST(manual_control_ends_when_the_position_is_lost)
{
    struct fleet *fleet = fleet_of(1);
    const struct teleop_move moves[] = { { .keys = "T" }, { .y = 1 }, { .y = 1 } };
    const int seconds[] = { 12, 8, 7 };

    fleet_run_for(fleet, 5);
    for (size_t i = 0; i < 3; i++) {
        assert_true(i < 2 || speed_m_s(fleet, 1) > 4);
        sensors_of(fleet, 1)->gps_is_out = i == 2;
        for (int step = 0; step < 10 * seconds[i]; step++) {
            aircraft_drive(&fleet->aircraft[0], &moves[i]);
            fleet_run_until(fleet, fleet->now_ms + 100);
        }
    }
    assert_true(speed_m_s(fleet, 1) < 1);
    assert_int_equal(fleet_truth(fleet, 1).custom_mode, COPTER_BRAKE);
    fleet_free(fleet);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_vehicle_stays_down_until_its_position_is_good),
        cmocka_unit_test(the_check_gives_the_quality_of_the_fix),
        cmocka_unit_test(the_check_fails_a_gps_altitude_that_is_too_poor_for_the_spacing),
        cmocka_unit_test(an_order_that_was_given_before_the_fix_turned_poor_launches_nothing),
        cmocka_unit_test(a_fix_that_is_too_poor_to_launch_on_is_good_enough_to_fly_on),
        cmocka_unit_test(a_brief_outage_stops_the_vehicle_and_then_it_carries_on),
        cmocka_unit_test(a_fix_that_stays_poor_sends_the_vehicle_home_without_a_measurement),
        cmocka_unit_test(a_lost_position_is_marked_as_stale_and_stays_out_of_the_history),
        cmocka_unit_test(a_script_is_told_that_the_position_is_lost),
        cmocka_unit_test(manual_control_ends_when_the_position_is_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
