/* Vehicles that come down unbidden, and the vehicles beneath them, on the in-process fleet. The
 * distances are checked here without any of the seeded fleet's excuses. */
#include "core/base/memory.h"
#include "tests/support/flights.h"
#include "tests/support/hazards/descent_scene.h"
#include "tests/support/hazards/forced_landings.h"
#include "vehicle/sim/arducopter/state.h"

static const struct scene STACKED = { .points = { { 100, 0 }, { 100, 1 } } };

TEST(in_layers_a_vehicle_leaves_the_column_and_then_measures_its_point)
{
    struct fleet *fleet = scene_fleet(&STACKED);
    int64_t mission_id = scene_send_both(fleet, SCENE_IN_ORDER);

    forced_landing_begin(&fleet->aircraft[1], FORCED_BY_BATTERY);
    scene_assert_apart_until_down(fleet, 2);

    json_t *mission = fleet_finish(fleet, mission_id);
    assert_mentions(mission, "Vehicle 2 is being landed in place");
    assert_mentions(mission, "Vehicle 1 keeps out of the way");
    assert_mentions(mission, "Vehicle 2 has come down within 5 m of 37.0956");
    assert_int_equal(fleet->aircraft[0].takeoff_count, 1);
    assert_each_measured_once(fleet, mission, 2);
    fleet_free(fleet);
}

TEST(a_landing_adrift_does_not_turn_into_a_return_at_the_fence)
{
    const struct geo_offset corners[] = { { -50, -50 }, { 150, -50 }, { 150, 70 }, { -50, 70 } };
    struct fleet *fleet =
        scene_fleet(&(struct scene){ { { 100, -30 }, { 100, 30 } }, .wind_m_s = { 0, 4 } });
    struct aircraft *aircraft = &fleet->aircraft[1];

    fleet_add_area(fleet, (struct fleet_area){ KIND_FENCE, corners, .corner_count = 4 });
    fleet_run_for(fleet, 5);
    scene_send_both(fleet, SCENE_IN_ORDER);
    copter_sensor_faults(aircraft->copter)->gps_is_out = true;
    fleet_run_for(fleet, 10);
    copter_sensor_faults(aircraft->copter)->gps_is_out = false;
    while (aircraft->truth.armed) {
        assert_int_equal(aircraft->truth.custom_mode, COPTER_LAND);
        fleet_run_for(fleet, 1);
    }
    assert_true(zones_edge_distance_m(&fleet->zones, aircraft->truth.place, 0) < -20);
    fleet_run_for(fleet, 5);
    assert_true(aircraft->copter->parameters[FENCE_ACTION] == 1);
    fleet_free(fleet);
}

TEST(a_vehicle_leaves_the_column_under_a_pilot_who_lets_the_aircraft_sink)
{
    struct fleet *fleet = fleet_new((struct fleet_config){
        2, .layer_spacing_m = 15, .point_count = 2, .points = STACKED.points });
    int64_t mission_id = scene_send_both(fleet, SCENE_IN_ORDER);

    aircraft_pilot_selects(&fleet->aircraft[1], COPTER_LOITER);
    scene_assert_apart_until_down(fleet, 2);
    scene_assert_event(fleet, mission_id, "Vehicle 2 is being brought down by a pilot");
    fleet_free(fleet);
}

TEST(a_vehicle_leaves_the_column_under_a_vehicle_that_sinks_out_of_its_layer)
{
    struct fleet *fleet = fleet_new((struct fleet_config){
        2, .layer_spacing_m = 15, .point_count = 2, .points = STACKED.points });

    scene_send_both(fleet, SCENE_IN_ORDER);
    copter_weaken_motors(fleet->aircraft[1].copter, 1);
    fleet_run_for(fleet, 25);
    assert_true(fleet_truth(fleet, 2).altitude_m < fleet_truth(fleet, 1).altitude_m - 5);
    assert_true(fleet_reports(fleet, 2, "hindrance", "is coming down"));
    fleet_free(fleet);
}

TEST(the_column_stays_clear_when_the_descending_vehicle_falls_silent)
{
    struct fleet *fleet = scene_fleet(&STACKED);
    int64_t mission_id = scene_send_both(fleet, SCENE_IN_ORDER);

    forced_landing_begin(&fleet->aircraft[1], FORCED_BY_TRANSMITTER);
    fleet_run_for(fleet, 1);
    fleet_cut_off(fleet, 2, true);
    scene_assert_apart_until_down(fleet, 2);
    scene_assert_event(fleet, mission_id,
                       "Vehicle 2 fell silent on its way down. Look for it within");
    fleet_free(fleet);
}

TEST(a_way_out_of_the_column_avoids_a_keep_out_area)
{
    struct fleet *fleet = scene_fleet(&STACKED);

    assert_true(fleet_add_area(
        fleet, (struct fleet_area){ KIND_KEEP_OUT,
                                    CORNERS({ 60, -7 }, { 140, -7 }, { 140, -60 }, { 60, -60 }),
                                    .radius_m = 0 }));
    fleet_run_for(fleet, 8);
    scene_send_both(fleet, SCENE_IN_ORDER);
    forced_landing_begin(&fleet->aircraft[1], FORCED_BY_BATTERY);
    scene_assert_apart_until_down(fleet, 2);
    assert_int_not_equal(fleet_truth(fleet, 1).custom_mode, COPTER_RTL);
    fleet_free(fleet);
}

/* Vehicle 1 would pass under vehicle 2 just as vehicle 2 reaches its layer. */
static const struct scene ON_THE_WAY_HOME = { .points = { { 200, 0 }, { 120, 0 } } };

TEST(a_route_home_through_the_column_waits)
{
    struct fleet *fleet = scene_fleet(&ON_THE_WAY_HOME);

    scene_send_both(fleet, SCENE_IN_ORDER);
    forced_landing_begin(&fleet->aircraft[1], FORCED_BY_BATTERY);
    fleet_command(fleet, "recall", 0, 1);
    scene_assert_apart_until_down(fleet, 2);
    fleet_run_for(fleet, 70);
    rules_check_on_its_pad(fleet, &fleet->aircraft[0]);
    fleet_free(fleet);
}

static struct fleet *fleet_with_a_return_in_the_way(void)
{
    struct fleet *fleet = scene_fleet(&ON_THE_WAY_HOME);

    scene_send_both(fleet, SCENE_IN_ORDER);
    fleet->channel.antennas[1].is_mute = true;
    while (fleet_truth(fleet, 1).custom_mode != COPTER_RTL) {
        fleet_run_until(fleet, fleet->now_ms + 100);
        if (vehicle_status(fleet->aircraft[0].vehicle).mode == MODE_WAITING) {
            fleet->channel.antennas[0].hidden_from = 1 << 1;
        }
    }
    forced_landing_begin(&fleet->aircraft[1], FORCED_BY_BATTERY);
    return fleet;
}

/* Vehicle 2 hovers at its point, and vehicle 1 is still on its pad. */
static struct fleet *fleet_with_one_parked(const struct scene *scene)
{
    struct fleet *fleet = scene_fleet(scene);
    int64_t mission_id =
        fleet_request(fleet, "{\"points\": [2], \"vehicles\": [2], \"dwell\": 100}");

    fleet_run_until_mode(fleet, 2, "MEASURING");
    fleet_command(fleet, "hold", 0, 2);
    fleet_command(fleet, "abort", mission_id, 0);
    fleet_run_for(fleet, 8);
    return fleet;
}

TEST(in_layers_no_motors_start_under_a_descent)
{
    struct fleet *fleet =
        fleet_with_one_parked(&(struct scene){ .points = { { 100, 0 }, { 0, 6 } } });

    forced_landing_begin(&fleet->aircraft[1], FORCED_BY_BATTERY);
    fleet_run_for(fleet, 2);
    fleet_request(fleet, "[1]");
    while (fleet_truth(fleet, 2).height_m > 5) {
        assert_false(fleet_truth(fleet, 1).armed);
        fleet_run_until(fleet, fleet->now_ms + 200);
    }
    fleet_free(fleet);
}

TEST(with_shared_heights_a_take_off_into_a_drift_is_abandoned)
{
    struct fleet *fleet = fleet_with_one_parked(&(struct scene){
        { { 100, 0 }, { -30, 0 } }, .wind_m_s = { 3, 0 }, .shares_heights = true });

    fleet_request(fleet, "[1]");
    while (!fleet_truth(fleet, 1).armed) {
        fleet_run_until(fleet, fleet->now_ms + 100);
    }
    forced_landing_begin(&fleet->aircraft[1], FORCED_BY_ESTIMATOR);
    for (int second = 0; second < 20; second++) {
        assert_true(fleet_truth(fleet, 1).height_m < 5);
        fleet_run_for(fleet, 1);
    }
    assert_false(fleet_truth(fleet, 1).armed);
    fleet_free(fleet);
}

TEST(with_shared_heights_a_vehicle_that_has_nearly_landed_does_not_climb_into_a_drift)
{
    struct fleet *fleet = scene_fleet(&(struct scene){
        { { 100, 0 }, { -30, 0 } }, .wind_m_s = { 3, 0 }, .shares_heights = true });

    scene_send_both(fleet, "\"policy\": \"first-free\", \"dwell\": 300");
    fleet_command(fleet, "recall", 0, 1);
    while (fleet_truth(fleet, 1).height_m > 4) {
        fleet_run_until(fleet, fleet->now_ms + 200);
    }
    forced_landing_begin(&fleet->aircraft[1], FORCED_BY_ESTIMATOR);
    fleet_run_for(fleet, 15);
    assert_false(fleet_truth(fleet, 1).armed);
    fleet_free(fleet);
}

TEST(a_return_that_the_program_began_waits_too)
{
    struct fleet *fleet = fleet_with_a_return_in_the_way();

    scene_assert_apart_until_down(fleet, 2);
    fleet_run_for(fleet, 70);
    rules_check_on_its_pad(fleet, &fleet->aircraft[0]);
    fleet_free(fleet);
}

TEST(a_return_that_a_pilot_selects_meanwhile_is_not_put_off)
{
    struct fleet *fleet = fleet_with_a_return_in_the_way();

    while (fleet_truth(fleet, 1).custom_mode == COPTER_RTL && fleet_truth(fleet, 2).armed) {
        fleet_run_for(fleet, 1);
    }
    fleet_run_for(fleet, 6);
    assert_true(vehicle_status(fleet->aircraft[0].vehicle).is_aside);
    aircraft_pilot_selects(&fleet->aircraft[0], COPTER_RTL);
    fleet_run_for(fleet, 2);
    assert_int_equal(fleet_truth(fleet, 1).custom_mode, COPTER_RTL);
    fleet_free(fleet);
}

TEST(manual_control_is_not_given_to_a_vehicle_that_is_keeping_out_of_the_way)
{
    struct fleet *fleet = scene_fleet(&STACKED);
    const struct teleop_move nudge = { .y = 0.05F };

    scene_send_both(fleet, SCENE_IN_ORDER);
    forced_landing_begin(&fleet->aircraft[1], FORCED_BY_BATTERY);
    fleet_run_for(fleet, 3);
    aircraft_drive(&fleet->aircraft[0], &nudge);
    fleet_run_for(fleet, 1);
    assert_int_not_equal(vehicle_status(fleet->aircraft[0].vehicle).mode, MODE_MANUAL);
    scene_assert_apart_until_down(fleet, 2);
    fleet_free(fleet);
}

TEST(nobody_takes_off_into_the_column)
{
    for (int shares_heights = 0; shares_heights <= 1; shares_heights++) {
        const struct scene scene = { { { 100, 0 }, { 0, 8 } }, .shares_heights = shares_heights };
        struct fleet *fleet = scene_fleet(&scene);

        fleet_command(fleet, "hold", 0, 1);
        scene_request_both(fleet, SCENE_IN_ORDER);
        while (geo_distance_m(fleet_truth(fleet, 2).place, fleet_point(fleet, 2)) > 1) {
            fleet_run_for(fleet, 1);
        }
        fleet_request(fleet, FIRST_FREE("[1]"));
        forced_landing_begin(&fleet->aircraft[1], FORCED_BY_BATTERY);
        fleet_run_for(fleet, 1);
        fleet_command(fleet, "release", 0, 1);
        while (fleet_truth(fleet, 2).armed) {
            assert_int_equal(fleet->aircraft[0].takeoff_count, 0);
            fleet_run_for(fleet, 1);
        }
        fleet_free(fleet);
    }
}

TEST(manual_control_ends_under_a_descending_vehicle)
{
    struct fleet *fleet = scene_fleet(&STACKED);
    const struct teleop_move nudge = { .y = 0.05F };

    scene_send_both(fleet, SCENE_IN_ORDER);
    aircraft_drive(&fleet->aircraft[0], &nudge);
    fleet_run_for(fleet, 1);
    assert_int_equal(vehicle_status(fleet->aircraft[0].vehicle).mode, MODE_MANUAL);
    forced_landing_begin(&fleet->aircraft[1], FORCED_BY_BATTERY);
    scene_assert_apart_until_down(fleet, 2);
    fleet_free(fleet);
}

/* The wind would carry vehicle 2 into vehicle 1, far from the place that it reports. */
TEST(in_layers_a_vehicle_downwind_avoids_a_vehicle_adrift)
{
    for (enum forced_landing cause = FORCED_BY_ESTIMATOR; cause <= FORCED_BY_LOST_GPS; cause++) {
        const struct scene scene = { { { 100, 0 }, { 100, 45 } }, .wind_m_s = { 0, -7 } };
        struct fleet *fleet = scene_fleet(&scene);
        int64_t mission_id = scene_send_both(fleet, SCENE_IN_ORDER);

        forced_landing_begin(&fleet->aircraft[1], cause);
        scene_assert_apart_until_down(fleet, 2);
        scene_assert_event(fleet, mission_id, "drifts with the wind");
        fleet_free(fleet);
    }
}

TEST(a_swarm_without_the_ground_avoids_a_vehicle_adrift)
{
    for (enum forced_landing cause = FORCED_BY_ESTIMATOR; cause <= FORCED_BY_LOST_GPS; cause++) {
        const struct scene scene = { { { 100, 0 }, { 100, 18 } }, { 0, -6 }, true };
        struct fleet *fleet = scene_fleet(&scene);

        scene_send_both(fleet, "\"policy\": \"swarm\", \"dwell\": 100");
        fleet_kill_ground(fleet);
        fleet_run_for(fleet, 15);

        uint32_t upwind =
            fleet_truth(fleet, 1).place.longitude_deg > fleet_truth(fleet, 2).place.longitude_deg
                ? 1
                : 2;
        forced_landing_begin(&fleet->aircraft[upwind - 1], cause);
        scene_assert_apart_until_down(fleet, upwind);
        fleet_free(fleet);
    }
}

TEST(with_shared_heights_the_space_is_free_once_the_vehicle_is_down)
{
    const struct scene scene = { { { 100, 0 }, { 100, 40 } }, .shares_heights = true };
    struct fleet *fleet = scene_fleet(&scene);

    scene_send_both(fleet, "\"policy\": \"first-free\", \"dwell\": 30");
    forced_landing_begin(&fleet->aircraft[1], FORCED_BY_ESTIMATOR);
    scene_assert_apart_until_down(fleet, 2);
    fleet_run_for(fleet, 12);
    assert_true(scene_level_gap_m(fleet) < 3);
    fleet_free(fleet);
}

TEST(with_shared_heights_a_landing_is_broken_off_for_a_vehicle_adrift_and_then_finished)
{
    const struct scene scene = { { { 60, 0 }, { 0, 45 } }, { 0, -4 }, true };
    struct fleet *fleet = scene_fleet(&scene);

    scene_send_both(fleet, SCENE_IN_ORDER);
    fleet_command(fleet, "recall", 0, 1);
    while (fleet_truth(fleet, 1).custom_mode != COPTER_LAND) {
        fleet_run_for(fleet, 1);
    }
    forced_landing_begin(&fleet->aircraft[1], FORCED_BY_ESTIMATOR);
    scene_assert_apart_until_down(fleet, 2);
    while (fleet_truth(fleet, 1).armed) {
        fleet_run_for(fleet, 1);
        if (fleet_truth(fleet, 1).custom_mode == COPTER_RTL) {
            fleet_run_for(fleet, 1);
            fleet_fail(fleet, "vehicle 1 has given up its landing");
        }
    }
    rules_check_on_its_pad(fleet, &fleet->aircraft[0]);
    fleet_free(fleet);
}

/* Vehicle 2 is upwind of vehicle 1, and vehicle 3 is far from both. */
static struct fleet *three_hovering_with_shared_heights(void)
{
    static const struct geo_offset points[] = { { 100, 0 }, { 100, 14 }, { 200, 60 } };
    struct fleet *fleet = fleet_new((struct fleet_config){
        3, .wind_m_s = { 0, -4 }, .shares_heights = true, .point_count = 3, .points = points });

    fleet_request(fleet, "{\"points\": [1, 2, 3], " SCENE_IN_ORDER "}");
    for (uint32_t id = 1; id <= 3; id++) {
        fleet_run_until_mode(fleet, id, "MEASURING");
    }
    fleet_run_for(fleet, 8);
    return fleet;
}

/* Sets vehicle 2 adrift, and calls `hinder` every tenth of a second while vehicle 1 escapes. */
static void assert_prompt_escape(void (*hinder)(struct fleet *, int step))
{
    struct fleet *fleet = three_hovering_with_shared_heights();
    struct geo_point start = fleet_truth(fleet, 1).place;

    for (int step = -20; step < 50; step++) {
        if (step == 0) {
            forced_landing_begin(&fleet->aircraft[1], FORCED_BY_ESTIMATOR);
        }
        hinder(fleet, step);
        fleet_run_until(fleet, fleet->now_ms + 100);
    }
    assert_true(geo_distance_m(start, fleet_truth(fleet, 1).place) > 10);
    scene_assert_apart_until_down(fleet, 2);
    fleet_free(fleet);
}

static void push_off_the_spot(struct fleet *fleet, int step)
{
    (void)step;
    copter_sensor_faults(fleet->aircraft[0].copter)->own_gps_error_m.east -= 0.03;
}

static void hide_the_far_vehicle(struct fleet *fleet, int step)
{
    fleet->channel.antennas[3].is_mute = step >= -5;
}

static void hold_and_recall(struct fleet *fleet, int step)
{
    if (step > 0 && step % 10 == 0) {
        fleet_command(fleet, step % 20 ? "recall" : "hold", 0, 1);
    }
}

TEST(a_vehicle_that_hovers_slightly_off_its_spot_escapes_at_once)
{
    assert_prompt_escape(push_off_the_spot);
}

TEST(an_escape_does_not_wait_for_a_far_vehicle_that_has_fallen_silent)
{
    assert_prompt_escape(hide_the_far_vehicle);
}

TEST(a_new_order_does_not_interrupt_an_escape)
{
    assert_prompt_escape(hold_and_recall);
}

TEST(an_ordinary_flight_reports_no_descent)
{
    for (int shares_heights = 0; shares_heights <= 1; shares_heights++) {
        const struct scene scene = { { { 60, 0 }, { 60, 60 } }, { 5, 5 }, shares_heights };
        struct fleet *fleet = scene_fleet(&scene);

        json_decref(fleet_finish(fleet, scene_request_both(fleet, "\"height\": 15")));
        assert_int_equal(fleet_count(fleet, "mission_event WHERE code = 'descending'"), 0);
        fleet_free(fleet);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_layers_a_vehicle_leaves_the_column_and_then_measures_its_point),
        cmocka_unit_test(a_landing_adrift_does_not_turn_into_a_return_at_the_fence),
        cmocka_unit_test(a_vehicle_leaves_the_column_under_a_pilot_who_lets_the_aircraft_sink),
        cmocka_unit_test(a_vehicle_leaves_the_column_under_a_vehicle_that_sinks_out_of_its_layer),
        cmocka_unit_test(the_column_stays_clear_when_the_descending_vehicle_falls_silent),
        cmocka_unit_test(a_way_out_of_the_column_avoids_a_keep_out_area),
        cmocka_unit_test(a_route_home_through_the_column_waits),
        cmocka_unit_test(in_layers_no_motors_start_under_a_descent),
        cmocka_unit_test(with_shared_heights_a_take_off_into_a_drift_is_abandoned),
        cmocka_unit_test(
            with_shared_heights_a_vehicle_that_has_nearly_landed_does_not_climb_into_a_drift),
        cmocka_unit_test(a_return_that_the_program_began_waits_too),
        cmocka_unit_test(a_return_that_a_pilot_selects_meanwhile_is_not_put_off),
        cmocka_unit_test(manual_control_is_not_given_to_a_vehicle_that_is_keeping_out_of_the_way),
        cmocka_unit_test(nobody_takes_off_into_the_column),
        cmocka_unit_test(manual_control_ends_under_a_descending_vehicle),
        cmocka_unit_test(in_layers_a_vehicle_downwind_avoids_a_vehicle_adrift),
        cmocka_unit_test(a_swarm_without_the_ground_avoids_a_vehicle_adrift),
        cmocka_unit_test(with_shared_heights_the_space_is_free_once_the_vehicle_is_down),
        cmocka_unit_test(
            with_shared_heights_a_landing_is_broken_off_for_a_vehicle_adrift_and_then_finished),
        cmocka_unit_test(a_vehicle_that_hovers_slightly_off_its_spot_escapes_at_once),
        cmocka_unit_test(an_escape_does_not_wait_for_a_far_vehicle_that_has_fallen_silent),
        cmocka_unit_test(a_new_order_does_not_interrupt_an_escape),
        cmocka_unit_test(an_ordinary_flight_reports_no_descent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
