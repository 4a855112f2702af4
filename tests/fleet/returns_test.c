/* Two vehicles that share heights both have to come down by themselves. The in-process fleet checks
 * their separation throughout. Vehicle 1 returns at 60 m, and vehicle 2 at 70 m. */
#include <math.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/flight/heights.h"
#include "tests/support/flights.h"
#include "vehicle/sim/arducopter/state.h"

enum failure { DEAD, CABLE, DEAF, MUTE, NO_RADIO };

/* Where the lower vehicle's route home meets the higher vehicle. */
enum meeting { AT_ITS_CLIMB, AT_ITS_PAD };

static const char *const FAILURE_NAMES[] = { "dead", "cable", "deaf", "mute", "no radio" };

static void inflict(struct fleet *fleet, uint32_t id, enum failure failure)
{
    struct aircraft *aircraft = &fleet->aircraft[id - 1];

    if (failure == DEAD) {
        aircraft_kill(aircraft);
    }
    aircraft->autopilot_cut_off = aircraft->autopilot_unheard = failure == CABLE;
    fleet->channel.antennas[id].is_deaf = failure == DEAF || failure == NO_RADIO;
    fleet->channel.antennas[id].is_mute = failure == MUTE || failure == NO_RADIO;
}

static double from_pad_m(const struct fleet *fleet, uint32_t id)
{
    return geo_distance_m(fleet_truth(fleet, id).place, fleet->aircraft[id - 1].pad);
}

/* The vehicle flies to the point of its own number, and hovers there. */
static void station(struct fleet *fleet, uint32_t id, int height_m)
{
    char *json = text_format("{\"points\": [%u], \"vehicles\": [%u], \"height\": %d, "
                             "\"dwell\": 600}",
                             id, id, height_m);
    int64_t mission_id = fleet_request(fleet, json);

    free(json);
    fleet_run_until_mode(fleet, id, "MEASURING");
    fleet_command(fleet, "hold", 0, id);
    fleet_command(fleet, "abort", mission_id, 0);
    fleet_run_for(fleet, 2);
}

/* Places the vehicles so that their autopilots' returns would collide at the meeting, if vehicle 2
 * began its return `later_s` after vehicle 1. */
static struct fleet *fleet_on_collision_course(enum meeting meeting, double later_s)
{
    const struct geo_offset spot = { 60, 0 };
    double higher_crosses_m = fmax(60, -10 * later_s - 160);
    struct aircraft_config aircraft[] = { { .pad = { 0, 0 } }, { .pad = spot } };
    struct geo_offset points[] = { { spot.north_m + 10 * later_s + 200 + higher_crosses_m, 0 },
                                   { spot.north_m, higher_crosses_m } };

    if (meeting == AT_ITS_CLIMB) {
        aircraft[1].pad.east_m = 80;
        points[0].north_m = spot.north_m + 10 * later_s + 80;
        points[1] = spot;
    }
    struct fleet *fleet = fleet_new((struct fleet_config){
        2, .shares_heights = true, .aircraft = aircraft, .point_count = 2, .points = points });
    station(fleet, 1, 40);
    station(fleet, 2, meeting == AT_ITS_CLIMB ? 15 : 40);
    return fleet;
}

static int seconds_until_return(enum failure failure)
{
    return failure == DEAD || failure == CABLE ? 10 : FLEET_RETURN_AFTER_S;
}

/* Vehicle 2 fails `later_s` after vehicle 1. Returns the set of the vehicles that end on their
 * pads, in which vehicle N is bit N - 1. */
static int fail_both(enum meeting meeting, enum failure lower, enum failure higher, int later_s)
{
    struct fleet *fleet = fleet_on_collision_course(
        meeting, later_s + seconds_until_return(higher) - seconds_until_return(lower));

    inflict(fleet, later_s >= 0 ? 1 : 2, later_s >= 0 ? lower : higher);
    fleet_run_for(fleet, abs(later_s));
    inflict(fleet, later_s >= 0 ? 2 : 1, later_s >= 0 ? higher : lower);
    fleet_run_until_down(fleet, 1);
    fleet_run_until_down(fleet, 2);
    if (fleet->closest_m < 9) {
        fleet_fail(fleet, "%s, then %s after %d s: %.1f m apart", FAILURE_NAMES[lower],
                   FAILURE_NAMES[higher], later_s, fleet->closest_m);
    }
    int at_home = (from_pad_m(fleet, 1) < 2) | (from_pad_m(fleet, 2) < 2) << 1;
    fleet_free(fleet);
    return at_home;
}

enum { LOWER_IS_HOME = 1, HIGHER_IS_HOME = 2, BOTH_ARE_HOME = 3 };

TEST(on_a_jammed_channel_the_lower_vehicle_lets_the_higher_one_climb)
{
    for (int later_s = -3; later_s <= 3; later_s += 3) {
        assert_int_equal(fail_both(AT_ITS_CLIMB, NO_RADIO, NO_RADIO, later_s), BOTH_ARE_HOME);
    }
    assert_int_equal(fail_both(AT_ITS_CLIMB, MUTE, MUTE, 0), BOTH_ARE_HOME);
    assert_int_equal(fail_both(AT_ITS_CLIMB, DEAF, DEAF, 0), BOTH_ARE_HOME);
}

TEST(on_a_jammed_channel_the_higher_vehicle_lets_the_lower_one_pass_its_pad)
{
    for (int later_s = -3; later_s <= 3; later_s += 3) {
        assert_int_equal(fail_both(AT_ITS_PAD, NO_RADIO, NO_RADIO, later_s), BOTH_ARE_HOME);
    }
    assert_int_equal(fail_both(AT_ITS_PAD, MUTE, MUTE, 0), BOTH_ARE_HOME);
    assert_int_equal(fail_both(AT_ITS_PAD, DEAF, DEAF, 0), BOTH_ARE_HOME);
}

/* Vehicle 1 is far away, so the timetable keeps vehicle 2 over its pad for minutes. */
TEST(a_wait_over_the_pad_ends_when_the_lower_vehicle_is_heard_to_be_down)
{
    struct fleet *fleet = fleet_on_collision_course(AT_ITS_PAD, 60);

    inflict(fleet, 1, NO_RADIO);
    inflict(fleet, 2, NO_RADIO);
    fleet_run_until_down(fleet, 1);
    assert_true(fleet_truth(fleet, 2).height_m > 69);
    fleet_cut_off(fleet, 1, false);
    fleet_cut_off(fleet, 2, false);
    fleet_run_for(fleet, 15);
    assert_true(fleet_truth(fleet, 2).height_m < 65);
    fleet_free(fleet);
}

TEST(a_wait_over_the_pad_leaves_charge_for_the_descent)
{
    const struct aircraft_config aircraft[] = { { .pad = { 0, 0 } },
                                                { .pad = { 60, 0 }, .capacity_loss = 0.75 } };
    const struct geo_offset points[] = { { 900, 0 }, { 60, 30 } };
    struct fleet *fleet = fleet_new((struct fleet_config){
        2, .shares_heights = true, .aircraft = aircraft, .point_count = 2, .points = points });

    station(fleet, 1, 40);
    station(fleet, 2, 40);
    inflict(fleet, 1, NO_RADIO);
    inflict(fleet, 2, NO_RADIO);
    fleet_run_until_down(fleet, 2);
    assert_in_range(fleet->aircraft[1].lowest_battery_pct, 10, 19);
    fleet_free(fleet);
}

TEST(a_vehicle_does_not_climb_into_an_earlier_return)
{
    for (enum failure first = DEAD; first <= NO_RADIO; first++) {
        assert_int_equal(fail_both(AT_ITS_CLIMB, first, DEAD, 25), LOWER_IS_HOME);
        assert_true(fail_both(AT_ITS_CLIMB, first, NO_RADIO, 7) & LOWER_IS_HOME);
    }
    assert_int_equal(fail_both(AT_ITS_CLIMB, DEAD, CABLE, 3), LOWER_IS_HOME);
}

TEST(a_vehicle_does_not_cross_the_pad_of_an_earlier_return)
{
    for (enum failure first = DEAD; first <= NO_RADIO; first++) {
        assert_int_equal(fail_both(AT_ITS_PAD, DEAD, first, -8), HIGHER_IS_HOME);
        assert_int_equal(fail_both(AT_ITS_PAD, NO_RADIO, first, -7), HIGHER_IS_HOME);
    }
}

TEST(a_later_vehicle_still_comes_home_if_waiting_is_enough)
{
    assert_int_equal(fail_both(AT_ITS_PAD, DEAD, NO_RADIO, 10), BOTH_ARE_HOME);
    assert_int_equal(fail_both(AT_ITS_PAD, NO_RADIO, MUTE, 20), BOTH_ARE_HOME);
}

TEST(a_single_failure_brings_a_vehicle_home_past_any_other)
{
    for (enum failure failure = DEAD; failure <= NO_RADIO; failure++) {
        for (uint32_t id = 1; id <= 2; id++) {
            struct fleet *fleet = fleet_on_collision_course(id == 1 ? AT_ITS_PAD : AT_ITS_CLIMB, 0);
            inflict(fleet, id, failure);
            fleet_run_until_down(fleet, id);
            rules_check_on_its_pad(fleet, &fleet->aircraft[id - 1]);
            fleet_free(fleet);
        }
    }
}

TEST(a_computer_that_dies_on_a_jammed_channel_does_not_start_a_return)
{
    struct fleet *fleet = fleet_on_collision_course(AT_ITS_PAD, 0);

    inflict(fleet, 1, NO_RADIO);
    inflict(fleet, 2, NO_RADIO);
    fleet_run_for(fleet, 20);
    aircraft_kill(&fleet->aircraft[0]);
    fleet_run_for(fleet, 12);
    assert_int_equal(fleet_truth(fleet, 1).custom_mode, COPTER_LAND);
    fleet_free(fleet);
}

TEST(a_restarted_program_keeps_the_choice_to_land)
{
    struct fleet *fleet = fleet_on_collision_course(AT_ITS_PAD, 0);

    inflict(fleet, 2, DEAD);
    fleet_run_for(fleet, 8);
    inflict(fleet, 1, NO_RADIO);
    aircraft_boot(&fleet->aircraft[0]);
    fleet_run_for(fleet, 20);
    assert_int_equal(fleet_truth(fleet, 1).custom_mode, COPTER_LAND);
    fleet_free(fleet);
}

static bool do_failsafes_land(const struct fleet *fleet, uint32_t id)
{
    const float *parameters = fleet->aircraft[id - 1].copter->parameters;
    bool lands = parameters[FS_GCS_ENABLE] == 5;

    assert_near(parameters[FS_GCS_ENABLE], lands ? 5 : 1, 0);
    assert_near(parameters[BATT_FS_LOW_ACT], lands ? 1 : 2, 0);
    assert_near(parameters[FENCE_ACTION], lands ? 2 : 1, 0);
    return lands;
}

TEST(the_autopilots_failsafes_land_only_while_a_return_is_in_the_way)
{
    struct fleet *fleet = fleet_on_collision_course(AT_ITS_PAD, 0);

    assert_false(do_failsafes_land(fleet, 1));
    inflict(fleet, 2, NO_RADIO);
    fleet_run_for(fleet, 4);
    assert_true(do_failsafes_land(fleet, 1));
    fleet_cut_off(fleet, 2, false);
    fleet_run_for(fleet, 4);
    assert_false(do_failsafes_land(fleet, 1));

    /* Nor does the choice outlast a flight that the computer did not survive. */
    inflict(fleet, 2, DEAD);
    fleet_run_for(fleet, 4);
    inflict(fleet, 1, DEAD);
    fleet_run_until_down(fleet, 1);
    assert_true(do_failsafes_land(fleet, 1));
    fleet->aircraft[0].config.keeps_parameters = true;
    aircraft_boot(&fleet->aircraft[0]);
    fleet_run_for(fleet, 10);
    assert_false(do_failsafes_land(fleet, 1));
    fleet_free(fleet);
}

/* With bits 2 and 3 of FS_OPTIONS, ArduCopter ignores a lost transmitter in GUIDED and in LAND. */
TEST(a_lost_transmitter_would_not_start_the_returns_of_hovering_vehicles)
{
    struct fleet *fleet = fleet_on_collision_course(AT_ITS_PAD, 0);

    fleet_run_for(fleet, 3);
    FOR_EACH_AIRCRAFT (aircraft, fleet) {
        assert_near(copter_parameter(aircraft->copter, "FS_OPTIONS"), 4 + 8, 0);
        assert_int_equal(fleet_truth(fleet, aircraft->id).custom_mode, COPTER_GUIDED);
    }
    fleet_free(fleet);
}

TEST(vehicles_whose_landing_scripts_fail_together_come_home_in_turn)
{
    for (enum meeting meeting = AT_ITS_CLIMB; meeting <= AT_ITS_PAD; meeting++) {
        struct fleet *fleet = fleet_on_collision_course(meeting, 0);
        scratch_write(&fleet->scripts, "protocols/land.lua", "return function() error('no') end");
        FOR_EACH_AIRCRAFT (aircraft, fleet) {
            vehicle_review_scripts(aircraft->vehicle);
        }
        fleet_run_for(fleet, 2);
        fleet_command(fleet, "recall", 0, 0);
        fleet_run_for(fleet, 5);
        assert_true(fleet_reports(fleet, 1, "mode", "RETURNING"));
        fleet_run_until_down(fleet, 1);
        fleet_run_until_down(fleet, 2);
        rules_check_all_on_their_pads(fleet);
        assert_true(fleet->closest_m > 9);
        fleet_free(fleet);
    }
}

/* A ceiling of 60 m leaves one RTL height, so vehicle 2 has none. */
static struct fleet *fleet_with_a_lander(const struct geo_offset *points, bool is_forbidden)
{
    static const struct aircraft_config aircraft[] = { { .pad = { 0, 0 } }, { .pad = { -80, 0 } } };

    return fleet_new(
        (struct fleet_config){ 2, .limits = { .ceiling_m = 60, .reserve_pct = 20 },
                               .shares_heights = true, .forbids_emergency_landings = is_forbidden,
                               .aircraft = aircraft, .point_count = 2, .points = points });
}

static const struct geo_offset BEYOND_THE_PAD[] = { { 5, 0 }, { 150, 0 } };

TEST(no_two_vehicles_have_one_rtl_height)
{
    struct flight_limits limits = FLEET_DEFAULT_LIMITS;

    limits.shares_heights = true;
    assert_near(heights_return_m(&limits, 4), 110, 0);
    assert_true(heights_has_return(&limits, 4));
    assert_false(heights_has_return(&limits, 5));

    struct fleet *fleet = fleet_with_a_lander(BEYOND_THE_PAD, true);
    assert_true(fleet_reports(fleet, 2, "hindrance", "emergency-landings"));
    assert_each_measured_once(fleet, fleet_finish(fleet, fleet_request(fleet, "[1, 2]")), 2);
    assert_int_equal(fleet->aircraft[1].takeoff_count, 0);
    fleet_free(fleet);
}

TEST(a_vehicle_with_no_rtl_height_waits_for_the_radio_and_then_lands_in_place)
{
    struct fleet *fleet = fleet_with_a_lander(BEYOND_THE_PAD, false);

    station(fleet, 2, 40);
    assert_true(do_failsafes_land(fleet, 2));
    inflict(fleet, 2, NO_RADIO);
    fleet_run_for(fleet, 55);
    assert_near(fleet_truth(fleet, 2).height_m, 40, 2);
    fleet_run_until_down(fleet, 2);
    assert_near(from_pad_m(fleet, 2), 230, 3);
    fleet_free(fleet);

    fleet = fleet_with_a_lander(BEYOND_THE_PAD, false);
    station(fleet, 2, 40);
    inflict(fleet, 2, NO_RADIO);
    fleet_run_for(fleet, 50);
    fleet_cut_off(fleet, 2, false);
    fleet_run_until_down(fleet, 2);
    rules_check_all_on_their_pads(fleet);
    fleet_free(fleet);
}

TEST(a_vehicle_with_no_rtl_height_never_lands_on_another)
{
    for (int second = 0; second < 20; second++) {
        struct fleet *fleet = fleet_with_a_lander(BEYOND_THE_PAD, false);
        fleet_request(fleet, "{\"points\": [2], \"vehicles\": [2]}");
        while (fleet_truth(fleet, 2).height_m < 35) {
            fleet_run_until(fleet, fleet->now_ms + 100);
        }
        fleet_run_for(fleet, second / 2);
        inflict(fleet, 2, second % 2 ? DEAD : NO_RADIO);
        fleet_run_until_down(fleet, 2);
        assert_true(fleet->closest_m > 8);
        fleet_free(fleet);
    }
}

/* The last vehicle has no RTL height, and the others stand in line between it and its point. */
static struct fleet *fleet_behind_a_line_of_pads(uint32_t count, int64_t *mission_id)
{
    static const struct geo_offset point = { 220, 0 };
    struct aircraft_config aircraft[16] = { 0 };

    for (uint32_t i = 0; i + 1 < count; i++) {
        aircraft[i].pad.north_m = 16.0 * (i + 1);
    }
    struct fleet *fleet = fleet_new((struct fleet_config){
        count, .shares_heights = true, .aircraft = aircraft, .point_count = 1, .points = &point });
    char *json = text_format("{\"points\": [1], \"vehicles\": [%u]}", count);

    *mission_id = fleet_request(fleet, json);
    free(json);
    return fleet;
}

TEST(a_vehicle_with_no_rtl_height_flies_round_more_pads_than_it_could_cross_with_a_dead_computer)
{
    enum { ID = 10 };
    int64_t mission_id;
    struct fleet *fleet = fleet_behind_a_line_of_pads(ID, &mission_id);

    while (from_pad_m(fleet, ID) < 3) {
        fleet_run_until(fleet, fleet->now_ms + 100);
    }
    inflict(fleet, ID, DEAD);
    fleet_run_until_down(fleet, ID);
    assert_true(fleet->closest_m > 9);
    fleet_free(fleet);

    fleet = fleet_behind_a_line_of_pads(ID, &mission_id);
    assert_each_measured_once(fleet, fleet_finish(fleet, mission_id), 1);
    fleet_run_until_down(fleet, ID);
    rules_check_all_on_their_pads(fleet);
    fleet_free(fleet);
}

/* The fence leaves no room beside the pads. */
TEST(and_does_not_cross_them_if_there_is_no_way_round)
{
    enum { ID = 10 };
    const struct geo_offset corners[] = { { -12, -12 }, { 250, -12 }, { 250, 12 }, { -12, 12 } };
    int64_t mission_id;
    struct fleet *fleet = fleet_behind_a_line_of_pads(ID, &mission_id);

    fleet_add_area(fleet, (struct fleet_area){ KIND_FENCE, corners, .corner_count = 4 });
    for (int second = 0; second < 90; second++) {
        fleet_run_for(fleet, 1);
        assert_true(from_pad_m(fleet, ID) < 10);
    }
    assert_int_equal(fleet->aircraft[ID - 1].takeoff_count, 1);
    fleet_free(fleet);
}

/* The way home is closed behind the vehicle, when it has little charge to spare. */
TEST(a_vehicle_whose_way_home_stays_blocked_lands_with_its_reserve)
{
    enum { ID = 10 };
    const struct geo_offset corners[] = { { -12, -12 }, { 250, -12 }, { 250, 12 }, { -12, 12 } };
    int64_t mission_id;
    struct fleet *fleet = fleet_behind_a_line_of_pads(ID, &mission_id);

    fleet_run_until_mode(fleet, ID, "MEASURING");
    fleet_command(fleet, "hold", 0, ID);
    fleet_add_area(fleet, (struct fleet_area){ KIND_FENCE, corners, .corner_count = 4 });
    fleet_run_until_down(fleet, ID);
    assert_true(from_pad_m(fleet, ID) > 150);
    assert_in_range(fleet->aircraft[ID - 1].lowest_battery_pct, 20, 30);
    fleet_free(fleet);
}

/* The shortest route turns at the end of a wall, right beside pad 1. */
TEST(a_vehicle_with_no_rtl_height_gets_round_a_corner_at_which_it_must_not_stop)
{
    const struct geo_offset wall[] = { { -1, 12 }, { 1, 12 }, { 1, 300 }, { -1, 300 } };
    const struct aircraft_config aircraft[] = { { .pad = { 0, 0 } }, { .pad = { -80, 60 } } };
    const struct geo_offset point = { 80, 60 };
    struct fleet *fleet = fleet_new((struct fleet_config){
        2, .limits = { .ceiling_m = 60, .reserve_pct = 20 }, .shares_heights = true,
        .aircraft = aircraft, .point_count = 1, .points = &point });

    fleet_add_area(fleet, (struct fleet_area){ KIND_KEEP_OUT, wall, .corner_count = 4 });
    fleet_run_for(fleet, 3);

    int64_t mission_id = fleet_request(fleet, "{\"points\": [1], \"vehicles\": [2]}");
    fleet_run_for(fleet, 240);
    assert_false(fleet_has_any_armed(fleet));
    assert_each_measured_once(fleet, fleet_finish(fleet, mission_id), 1);
    rules_check_all_on_their_pads(fleet);
    fleet_free(fleet);
}

TEST(a_vehicle_with_no_rtl_height_is_not_held_over_a_pad)
{
    struct fleet *fleet = fleet_with_a_lander(BEYOND_THE_PAD, false);

    fleet_request(fleet, "{\"points\": [2], \"vehicles\": [2]}");
    while (from_pad_m(fleet, 2) < 55) {
        fleet_run_until(fleet, fleet->now_ms + 100);
    }
    fleet_command(fleet, "hold", 0, 2);
    fleet_run_for(fleet, 20);
    assert_true(fabs(from_pad_m(fleet, 2) - 80) > 8);
    fleet_free(fleet);
}

TEST(with_emergency_landings_nothing_is_measured_over_a_pad_or_flown_over_a_low_area)
{
    struct fleet *fleet = fleet_with_a_lander(BEYOND_THE_PAD, false);
    struct error err;

    assert_false(fleet_try_request(fleet, "[1]", &err));
    assert_contains(err.message, "where vehicle 1 stands");
    fleet_add_area(fleet, (struct fleet_area){ KIND_KEEP_OUT, CORNERS({ 80, 0 }), 20, 10 });
    fleet_run_for(fleet, 10);

    int64_t mission_id = fleet_request(fleet, "{\"points\": [2], \"vehicles\": [2]}");
    for (; !fleet_has_finished(fleet, mission_id); fleet_run_for(fleet, 1)) {
        assert_true(zones_edge_distance_m(&fleet->zones, fleet_truth(fleet, 2).place, 0) > 0);
    }
    assert_each_measured_once(fleet, fleet_finish(fleet, mission_id), 1);
    fleet_free(fleet);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(on_a_jammed_channel_the_lower_vehicle_lets_the_higher_one_climb),
        cmocka_unit_test(on_a_jammed_channel_the_higher_vehicle_lets_the_lower_one_pass_its_pad),
        cmocka_unit_test(a_wait_over_the_pad_ends_when_the_lower_vehicle_is_heard_to_be_down),
        cmocka_unit_test(a_wait_over_the_pad_leaves_charge_for_the_descent),
        cmocka_unit_test(a_vehicle_does_not_climb_into_an_earlier_return),
        cmocka_unit_test(a_vehicle_does_not_cross_the_pad_of_an_earlier_return),
        cmocka_unit_test(a_later_vehicle_still_comes_home_if_waiting_is_enough),
        cmocka_unit_test(a_single_failure_brings_a_vehicle_home_past_any_other),
        cmocka_unit_test(a_computer_that_dies_on_a_jammed_channel_does_not_start_a_return),
        cmocka_unit_test(a_restarted_program_keeps_the_choice_to_land),
        cmocka_unit_test(the_autopilots_failsafes_land_only_while_a_return_is_in_the_way),
        cmocka_unit_test(a_lost_transmitter_would_not_start_the_returns_of_hovering_vehicles),
        cmocka_unit_test(vehicles_whose_landing_scripts_fail_together_come_home_in_turn),
        cmocka_unit_test(no_two_vehicles_have_one_rtl_height),
        cmocka_unit_test(a_vehicle_with_no_rtl_height_waits_for_the_radio_and_then_lands_in_place),
        cmocka_unit_test(a_vehicle_with_no_rtl_height_never_lands_on_another),
        cmocka_unit_test(
            a_vehicle_with_no_rtl_height_flies_round_more_pads_than_it_could_cross_with_a_dead_computer),
        cmocka_unit_test(and_does_not_cross_them_if_there_is_no_way_round),
        cmocka_unit_test(a_vehicle_whose_way_home_stays_blocked_lands_with_its_reserve),
        cmocka_unit_test(
            a_vehicle_with_no_rtl_height_gets_round_a_corner_at_which_it_must_not_stop),
        cmocka_unit_test(a_vehicle_with_no_rtl_height_is_not_held_over_a_pad),
        cmocka_unit_test(
            with_emergency_landings_nothing_is_measured_over_a_pad_or_flown_over_a_low_area),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
