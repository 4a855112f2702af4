/* A vehicle that has landed away from its pad. It is alone, so no other vehicle checks its height.
 */
#include "tests/support/flights.h"

static const struct geo_offset ITS_PAD = { 0 };

static struct fleet *hover_over_field(double field_height_m)
{
    struct fleet *fleet = fleet_of(1);

    copter_set_field_height(fleet->aircraft[0].copter, field_height_m);
    fleet_request(fleet, "{\"dwell\": 30, \"points\": [1]}");
    fleet_run_until_mode(fleet, 1, "MEASURING");
    return fleet;
}

static struct fleet *land_in_field(double field_height_m)
{
    struct fleet *fleet = hover_over_field(field_height_m);

    fleet_command(fleet, "land", 0, 1);
    fleet_run_until_all_parked(fleet);
    return fleet;
}

static bool takes_off_when_released(struct fleet *fleet)
{
    fleet_run_for(fleet, 10);
    fleet_command(fleet, "release", 0, 1);
    fleet_run_for(fleet, 20);
    return fleet->aircraft[0].takeoff_count > 1;
}

TEST(it_stays_down_on_other_ground_through_restarts_until_it_is_carried_back)
{
    struct fleet *fleet = land_in_field(9);

    assert_false(takes_off_when_released(fleet));
    aircraft_boot(&fleet->aircraft[0]);
    fleet_restart_ground(fleet);
    assert_false(takes_off_when_released(fleet));
    assert_true(fleet_reports(fleet, 1, "hindrance", "at a height of about 9 m: carry it back"));
    copter_carry(fleet->aircraft[0].copter, ITS_PAD);
    assert_true(takes_off_when_released(fleet));
    fleet_free(fleet);
}

TEST(it_stays_down_if_the_ground_restarts_before_the_place_is_known)
{
    struct fleet *fleet = hover_over_field(9);
    struct sensor_faults *sensors = copter_sensor_faults(fleet->aircraft[0].copter);

    fleet_command(fleet, "land", 0, 1);
    while (fleet_truth(fleet, 1).height_m > 12) {
        fleet_run_for(fleet, 1);
    }
    sensors->hdop = 4;
    fleet_run_until_all_parked(fleet);
    fleet_restart_ground(fleet);
    sensors->hdop = 0;
    assert_false(takes_off_when_released(fleet));
    assert_true(fleet_reports(fleet, 1, "hindrance", "at an unknown height: carry it back"));
    fleet_free(fleet);
}

TEST(it_flies_on_from_level_ground)
{
    struct fleet *fleet = land_in_field(-1);

    assert_true(takes_off_when_released(fleet));
    fleet_free(fleet);
}

TEST(it_flies_at_its_true_height_once_pad_height_is_set_for_the_new_place)
{
    struct fleet *fleet = land_in_field(12);

    assert_false(takes_off_when_released(fleet));
    fleet->aircraft[0].config.pad_height_error_m = 12;
    aircraft_boot(&fleet->aircraft[0]);
    assert_true(takes_off_when_released(fleet));
    fleet_run_until_mode(fleet, 1, "MEASURING");
    assert_near(fleet_truth(fleet, 1).altitude_m, FLEET_DATUM_M + 40, 0.5);
    fleet_free(fleet);
}

TEST(it_stays_down_if_pad_height_is_changed_but_not_for_the_new_place)
{
    struct fleet *fleet = land_in_field(-6);

    fleet->aircraft[0].config.pad_height_error_m = 3;
    aircraft_boot(&fleet->aircraft[0]);
    assert_false(takes_off_when_released(fleet));
    assert_true(fleet_reports(fleet, 1, "hindrance", "at a height of about -6 m: carry it back"));
    fleet_free(fleet);
}

TEST(it_may_be_set_down_on_a_new_pad)
{
    struct fleet *fleet = land_in_field(9);

    copter_set_field_height(fleet->aircraft[0].copter, 0);
    copter_carry(fleet->aircraft[0].copter, (struct geo_offset){ -50, 30 });
    assert_true(takes_off_when_released(fleet));
    fleet_free(fleet);
}

TEST(a_landing_that_the_ground_has_missed_is_at_an_unknown_height)
{
    struct fleet *fleet = hover_over_field(9);

    fleet_kill_ground(fleet);
    aircraft_pilot_selects(&fleet->aircraft[0], COPTER_LAND);
    fleet_run_until_all_parked(fleet);
    aircraft_boot(&fleet->aircraft[0]);
    fleet_restart_ground(fleet);
    assert_false(takes_off_when_released(fleet));
    assert_true(fleet_reports(fleet, 1, "hindrance", "at an unknown height"));
    fleet_free(fleet);
}

/* The vehicle is last heard at the pad's level, on its way down into a hollow. */
TEST(a_status_from_long_before_touchdown_does_not_show_level_ground)
{
    struct fleet *fleet = hover_over_field(-12);

    fleet_command(fleet, "land", 0, 1);
    while (fleet_truth(fleet, 1).height_m > 1) {
        fleet_run_for(fleet, 1);
    }
    fleet->channel.antennas[1].is_mute = true;
    fleet_run_until_all_parked(fleet);
    fleet_cut_off(fleet, 1, false);
    assert_false(takes_off_when_released(fleet));
    fleet_free(fleet);
}

/* A check that has not reached the autopilot does not say that the vehicle is landed. */
TEST(a_check_on_a_new_pad_is_not_taken_for_a_flight)
{
    struct fleet *fleet = fleet_of(1);
    struct aircraft *aircraft = &fleet->aircraft[0];

    aircraft->config.runs_check = true;
    aircraft_boot(aircraft);
    aircraft->autopilot_unheard = true;
    copter_carry(aircraft->copter, (struct geo_offset){ -50, 30 });
    fleet_run_for(fleet, 10);
    aircraft->config.runs_check = aircraft->autopilot_unheard = false;
    aircraft_kill(aircraft);
    fleet_run_for(fleet, 10);
    aircraft_boot(aircraft);
    fleet_run_for(fleet, 15);
    assert_true(fleet_reports(fleet, 1, "mode", "WAITING"));
    assert_false(fleet_reports(fleet, 1, "hindrance", ""));
    fleet_free(fleet);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_stays_down_on_other_ground_through_restarts_until_it_is_carried_back),
        cmocka_unit_test(it_stays_down_if_the_ground_restarts_before_the_place_is_known),
        cmocka_unit_test(it_flies_on_from_level_ground),
        cmocka_unit_test(it_flies_at_its_true_height_once_pad_height_is_set_for_the_new_place),
        cmocka_unit_test(it_stays_down_if_pad_height_is_changed_but_not_for_the_new_place),
        cmocka_unit_test(it_may_be_set_down_on_a_new_pad),
        cmocka_unit_test(a_landing_that_the_ground_has_missed_is_at_an_unknown_height),
        cmocka_unit_test(a_status_from_long_before_touchdown_does_not_show_level_ground),
        cmocka_unit_test(a_check_on_a_new_pad_is_not_taken_for_a_flight),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
