/* Wrong heights: the layer spacing, a wrong pad-height, and barometers that drift. */
#include "core/base/text.h"
#include "core/config/margins.h"
#include "sql/site/site.h"
#include "tests/support/flights.h"

#define LONG_DWELL(points) "{\"policy\": \"first-free\", \"dwell\": 300, \"points\": " points "}"

static struct sensor_faults *sensors_of(struct fleet *fleet, uint32_t id)
{
    return copter_sensor_faults(fleet->aircraft[id - 1].copter);
}

static double error_of(const struct fleet *fleet, uint32_t id)
{
    return aircraft_height_error_m(&fleet->aircraft[id - 1]);
}

static bool is_hindered(const struct fleet *fleet, uint32_t id, const char *words)
{
    return fleet_reports(fleet, id, "hindrance", words);
}

static struct fleet *fleet_with(struct fleet_config config)
{
    config.layer_spacing_m = FLEET_LAYER_SPACING_M;
    return fleet_new(config);
}

static void assert_event(struct fleet *fleet, const char *words)
{
    char rows[160];

    snprintf(rows, sizeof rows, "mission_event WHERE message LIKE '%%%s%%'", words);
    assert_true(fleet_count(fleet, rows) > 0);
}

/* Drifts the barometer until the vehicle has landed. Returns its greatest true error of height. */
static double drift_until_landed(struct fleet *fleet, uint32_t id, double rate_m_s)
{
    double worst_m = 0;

    for (int second = 0; fleet_truth(fleet, id).armed; second++) {
        assert_true(second < 280);
        sensors_of(fleet, id)->barometer_error_m += rate_m_s;
        fleet_run_for(fleet, 1);
        worst_m = fmax(worst_m, fabs(error_of(fleet, id)));
    }
    return worst_m;
}

static const double CORRECTED_WITHIN_M =
    MARGIN_DISAGREEMENT_M(FLEET_LAYER_SPACING_M) + MARGIN_REACTION_DRIFT_M;

TEST(a_vehicle_with_another_layer_spacing_stays_down_unless_its_height_is_the_same)
{
    const struct aircraft_config aircraft[] = { { .layer_spacing_m = 10 },
                                                { { 0, 20 }, .layer_spacing_m = 10 },
                                                { .pad = { 0, 40 } } };
    struct fleet *fleet = fleet_with((struct fleet_config){ 3, .aircraft = aircraft });

    fleet_request(fleet, LONG_DWELL("[1, 2, 3]"));
    fleet_run_for(fleet, 50);
    assert_near(fleet_truth(fleet, 1).height_m, 40, 0.5);
    assert_int_equal(fleet->aircraft[1].takeoff_count, 0);
    assert_true(is_hindered(fleet, 2, "different layer-spacing"));
    json_t *known = ground_fleet(fleet->ground);
    json_t *second = json_array_get(json_object_get(known, "drones"), 1);
    assert_true(json_is_false(json_object_get(second, "ready"))); /* an older ground needs this */
    json_decref(known);
    assert_near(fleet_truth(fleet, 3).height_m, 70, 0.5);
    fleet_free(fleet);
}

TEST(a_vehicle_with_a_wrong_pad_height_stays_down_and_the_others_keep_above_it)
{
    const struct aircraft_config aircraft[] = { { .pad = { 0, 0 } },
                                                { { 0, 20 }, 9, .pad_height_error_m = -9 },
                                                { .pad = { 0, 40 } } };
    struct fleet *fleet = fleet_with((struct fleet_config){ 3, .aircraft = aircraft });
    struct error err;

    assert_true(is_hindered(fleet, 2, "stands 9.0 m higher than its pad-height says"));
    assert_int_equal(fleet_try_request(fleet, "{\"points\": [1], \"height\": 20}", &err), 0);
    assert_contains(err.message, "24");
    assert_each_measured_once(fleet, fleet_finish(fleet, fleet_request(fleet, "[1, 2, 3]")), 3);
    assert_int_equal(fleet->aircraft[1].takeoff_count, 0);
    fleet_free(fleet);
}

TEST(a_glitch_in_a_parked_vehicles_altitude_costs_no_low_point)
{
    struct fleet *fleet = fleet_with((struct fleet_config){ .vehicle_count = 3 });
    int64_t mission_id =
        fleet_request(fleet, "{\"points\": [1, 2], \"vehicles\": [1], \"height\": 15}");

    sensors_of(fleet, 3)->own_gps_error_m.up = 12;
    fleet_run_for(fleet, 3);
    sensors_of(fleet, 3)->own_gps_error_m.up = 0;
    assert_each_measured_once(fleet, fleet_finish(fleet, mission_id), 2);
    fleet_free(fleet);
}

TEST(two_vehicles_that_disagree_both_stay_down_even_when_the_ground_restarts)
{
    const struct aircraft_config aircraft[] = { { .pad = { 0, 0 } },
                                                { { 0, 20 }, .pad_height_error_m = 7 } };
    struct fleet *fleet = fleet_with((struct fleet_config){ 2, .aircraft = aircraft });
    int64_t mission_id = fleet_request(fleet, "[1, 2]");

    fleet_run_for(fleet, 10);
    assert_true(is_hindered(fleet, 1, "by 7.0 m") && is_hindered(fleet, 2, "by 7.0 m"));
    fleet_cut_off(fleet, 2, true);
    fleet_restart_ground(fleet);
    fleet_run_for(fleet, 2);
    assert_true(is_hindered(fleet, 1, "to hear the other vehicles"));
    fleet_cut_off(fleet, 2, false);
    fleet_run_for(fleet, 20);
    assert_int_equal(fleet->aircraft[0].takeoff_count + fleet->aircraft[1].takeoff_count, 0);

    fleet->aircraft[1].config.pad_height_error_m = 0;
    aircraft_boot(&fleet->aircraft[1]);
    assert_each_measured_once(fleet, fleet_finish(fleet, mission_id), 2);
    fleet_free(fleet);
}

TEST(a_vehicle_switched_on_at_a_wrong_height_neither_disturbs_nor_joins_one_that_flies)
{
    struct fleet *fleet = fleet_with((struct fleet_config){ .vehicle_count = 2 });

    aircraft_kill(&fleet->aircraft[1]);
    fleet_run_for(fleet, 15);
    fleet_request(fleet, LONG_DWELL("[20, 2]"));
    fleet_run_until_mode(fleet, 1, "MEASURING");
    fleet->aircraft[1].config.pad_height_error_m = 15;
    aircraft_boot(&fleet->aircraft[1]);
    fleet_run_for(fleet, 20);
    assert_true(fleet_reports(fleet, 1, "mode", "MEASURING"));
    assert_near(error_of(fleet, 1), 0, 0.01);

    /* The new ground has never heard vehicle 1, but vehicle 2 has. */
    aircraft_kill(&fleet->aircraft[0]);
    fleet_restart_ground(fleet);
    fleet_run_for(fleet, 30);
    assert_true(is_hindered(fleet, 2, "a vehicle that is in the air"));
    assert_int_equal(fleet->aircraft[1].takeoff_count, 0);
    fleet_free(fleet);
}

TEST(a_lone_vehicle_is_checked_against_the_sites_elevation)
{
    const struct aircraft_config aircraft[] = { { .pad_height_error_m = -30 } };
    struct fleet *fleet =
        fleet_with((struct fleet_config){ 1, .has_crew = true, .aircraft = aircraft });
    json_t *changes = json_pack("{s:i}", "elevation", FLEET_DATUM_M);
    struct error err;

    assert_true(is_hindered(fleet, 1, "release"));
    assert_true(json_discard(site_change(fleet->db, changes, &err)));
    fleet_run_for(fleet, 5);
    assert_true(is_hindered(fleet, 1, "puts the datum at 530 m above sea level"));
    json_decref(changes);
    fleet_free(fleet);
}

TEST(the_narrowest_spacing_needs_a_better_receiver)
{
    for (int64_t spacing_m = 10; spacing_m <= 15; spacing_m += 5) {
        struct fleet *fleet = fleet_new((struct fleet_config){ 1, .layer_spacing_m = spacing_m });
        sensors_of(fleet, 1)->vertical_accuracy_m = 2;
        fleet_run_for(fleet, 3);
        assert_int_equal(is_hindered(fleet, 1, "too poor for this layer-spacing"), spacing_m == 10);
        fleet_free(fleet);
    }
}

TEST(a_cold_barometer_must_settle_before_the_launch)
{
    const struct aircraft_config aircraft[] = { { .is_cold = true },
                                                { { 0, 20 }, .is_cold = true } };
    struct fleet *fleet = fleet_with((struct fleet_config){ 2, .aircraft = aircraft });

    fleet_request(fleet, LONG_DWELL("[1, 2]"));
    for (int second = 0; second < 360; second++) {
        sensors_of(fleet, 2)->barometer_error_m = 10 * (1 - exp(-second / 90.0));
        fleet_run_for(fleet, 1);
        if (second == 30) {
            assert_int_equal(fleet->aircraft[0].takeoff_count, 1);
            assert_true(is_hindered(fleet, 2, "warm up"));
        }
    }
    assert_int_equal(fleet->aircraft[1].takeoff_count, 1);
    assert_true(fleet_reports(fleet, 2, "mode", "MEASURING"));
    assert_near(error_of(fleet, 2), 0, 2);
    fleet_free(fleet);
}

TEST(a_barometer_that_has_drifted_far_on_the_pad_is_zeroed_at_the_launch)
{
    for (int shares_heights = 0; shares_heights <= 1; shares_heights++) {
        struct fleet *fleet =
            fleet_with((struct fleet_config){ 1, .shares_heights = shares_heights });

        sensors_of(fleet, 1)->barometer_error_m = -12;
        fleet_request(fleet, LONG_DWELL("[1]"));
        fleet_run_for(fleet, 60);
        assert_near(fleet_truth(fleet, 1).height_m, 40, 0.5);
        fleet_free(fleet);
    }
}

TEST(errors_within_the_bounds_send_nobody_home)
{
    struct fleet *fleet = fleet_with((struct fleet_config){ .vehicle_count = 2 });
    double own_m = MARGIN_OWN_ALTITUDE_ERROR_M(FLEET_LAYER_SPACING_M);

    sensors_of(fleet, 1)->own_gps_error_m.up = own_m;
    sensors_of(fleet, 2)->own_gps_error_m.up = -own_m;
    fleet_request(fleet, LONG_DWELL("[1, 2]"));
    for (int second = 0; second < 150; second++) {
        for (uint32_t id = 1; id <= 2; id++) {
            sensors_of(fleet, id)->shared_gps_error_m.up += 0.03;
            sensors_of(fleet, id)->barometer_error_m -= 0.02;
        }
        fleet_run_for(fleet, 1);
    }
    assert_true(fleet_reports(fleet, 1, "mode", "MEASURING"));
    assert_true(fleet_reports(fleet, 2, "mode", "MEASURING"));
    fleet_free(fleet);
}

/* Vehicle 2 hovers straight above vehicle 1, and sinks towards it. */
TEST(a_drifting_vehicle_is_held_in_its_layer_all_the_way_home_and_can_fly_again)
{
    const struct geo_offset points[] = { { 400, 0 }, { 400, 1 }, { 100, 100 } };
    struct fleet *fleet =
        fleet_with((struct fleet_config){ 3, .point_count = 3, .points = points });

    fleet_request(fleet, LONG_DWELL("[1, 2]"));
    fleet_run_until_mode(fleet, 2, "MEASURING");
    fleet_command(fleet, "hold", 0, 3);
    assert_true(drift_until_landed(fleet, 2, 0.1) < CORRECTED_WITHIN_M);
    assert_event(fleet, "height disagreed with the other vehicles");
    assert_true(fleet_reports(fleet, 1, "mode", "MEASURING"));
    assert_near(error_of(fleet, 1), 0, 0.01);

    fleet_run_for(fleet, 50);
    assert_int_equal(fleet->aircraft[1].takeoff_count, 2);
    assert_near(fleet_truth(fleet, 2).height_m, 55, 1.5);
    fleet_free(fleet);
}

TEST(without_a_majority_both_vehicles_go_home_and_stay_apart)
{
    const struct geo_offset points[] = { { 400, 0 }, { 400, 1 } };
    struct fleet *fleet =
        fleet_with((struct fleet_config){ 2, .point_count = 2, .points = points });

    fleet_request(fleet, LONG_DWELL("[1, 2]"));
    fleet_run_until_mode(fleet, 2, "MEASURING");
    assert_true(drift_until_landed(fleet, 1, -0.1) < MARGIN_LONE_DRIFT_M + MARGIN_REACTION_DRIFT_M);
    assert_false(fleet_reports(fleet, 2, "mode", "MEASURING"));
    assert_true(fleet->closest_m > FLEET_LAYER_SPACING_M - CORRECTED_WITHIN_M);
    fleet_free(fleet);
}

TEST(vehicles_that_cannot_hear_each_other_are_compared_by_the_ground)
{
    struct fleet *fleet = fleet_with((struct fleet_config){ .vehicle_count = 3 });

    fleet->channel.antennas[1].hidden_from = 1 << 2 | 1 << 3;
    fleet_request(fleet, LONG_DWELL("[1, 2, 3]"));
    fleet_run_until_mode(fleet, 1, "MEASURING");
    assert_true(drift_until_landed(fleet, 1, -0.1) < CORRECTED_WITHIN_M);
    fleet_free(fleet);
}

TEST(a_swarm_checks_its_heights_without_the_ground)
{
    struct fleet *fleet = fleet_with((struct fleet_config){ 3, .shares_heights = true });

    fleet_request(fleet, "{\"policy\": \"swarm\", \"dwell\": 300, \"points\": [1, 3, 5]}");
    fleet_run_for(fleet, 70);
    fleet_kill_ground(fleet);
    assert_true(drift_until_landed(fleet, 2, 0.1) < CORRECTED_WITHIN_M);
    assert_true(fleet_truth(fleet, 1).armed && fleet_truth(fleet, 3).armed);
    rules_check_on_its_pad(fleet, &fleet->aircraft[1]);
    fleet_free(fleet);
}

TEST(a_drift_ends_manual_control)
{
    struct fleet *fleet = fleet_with((struct fleet_config){ .vehicle_count = 3 });

    for (int step = 0; step < 900; step++) {
        aircraft_drive(&fleet->aircraft[0], step < 100   ? &(struct teleop_move){ .keys = "T" }
                                            : step < 200 ? &(struct teleop_move){ .keys = "SPACE" }
                                                         : &(struct teleop_move){ .y = 0.1 });
        sensors_of(fleet, 1)->barometer_error_m += step < 300 ? 0 : 0.01;
        fleet_run_until(fleet, fleet->now_ms + 100);
    }
    assert_int_equal(fleet_truth(fleet, 1).custom_mode, COPTER_RTL);
    assert_near(error_of(fleet, 1), 0, CORRECTED_WITHIN_M);
    fleet_free(fleet);
}

TEST(a_lone_vehicle_goes_home_before_its_barometer_flies_it_into_the_ground)
{
    struct fleet *fleet = fleet_with((struct fleet_config){ .vehicle_count = 1 });

    fleet_request(fleet, "{\"dwell\": 300, \"height\": 15, \"points\": [20]}");
    fleet_run_until_mode(fleet, 1, "MEASURING");
    assert_true(drift_until_landed(fleet, 1, 0.1) < MARGIN_LONE_DRIFT_M + MARGIN_REACTION_DRIFT_M);
    assert_event(fleet, "barometer drifted from its GPS altitude");
    rules_check_on_its_pad(fleet, &fleet->aircraft[0]);
    fleet_free(fleet);
}

TEST(a_jump_of_the_gps_altitude_does_not_move_a_vehicle_out_of_its_layer)
{
    struct fleet *fleet = fleet_with((struct fleet_config){ .vehicle_count = 3 });

    fleet_request(fleet, LONG_DWELL("[1, 2]"));
    fleet_run_until_mode(fleet, 2, "MEASURING");
    sensors_of(fleet, 2)->own_gps_error_m.up = 25;
    assert_near(drift_until_landed(fleet, 2, 0), 0, 0.01);
    assert_event(fleet, "GPS altitude jumped");
    fleet_free(fleet);
}

TEST(a_sound_fleet_works_at_its_true_heights_in_hot_air_and_in_cold_air)
{
    const struct geo_offset points[] = { { 100, 0 },  { 100, 20 }, { 100, 40 },
                                         { 100, 60 }, { 100, 80 }, { 100, 100 } };

    for (int percent = 90; percent <= 110; percent += 20) {
        struct fleet *fleet =
            fleet_with((struct fleet_config){ 6, .point_count = 6, .points = points });

        for (uint32_t id = 1; id <= 6; id++) {
            sensors_of(fleet, id)->barometer_scale_error = 100.0 / percent - 1;
        }
        fleet_request(fleet, LONG_DWELL("[1, 2, 3, 4, 5, 6]"));
        fleet_run_for(fleet, 200);
        for (uint32_t id = 1; id <= 6; id++) {
            assert_true(fleet_reports(fleet, id, "mode", "MEASURING"));
            assert_near(error_of(fleet, id), 0, 1.1);
        }
        fleet_command(fleet, "recall", 0, 6);
        for (int second = 0; fleet_truth(fleet, 6).armed; second++) {
            assert_true(second < 250);
            assert_near(error_of(fleet, 6), 0, 3);
            fleet_run_for(fleet, 1);
        }
        assert_int_equal(fleet_count(fleet, "mission_event WHERE message LIKE '%barometer%'"), 0);
        fleet_free(fleet);
    }
}

TEST(the_correction_for_hot_or_cold_air_does_not_overshoot)
{
    for (int percent = -10; percent <= 10; percent += 20) {
        for (int height_m = 40; height_m <= 100; height_m += 30) {
            struct fleet *fleet = fleet_with((struct fleet_config){ .vehicle_count = 1 });
            char *json = text_format("{\"points\": [1], \"height\": %d, \"dwell\": 600}", height_m);
            double overshoot_m = 0;

            sensors_of(fleet, 1)->barometer_scale_error = -percent / 100.0;
            fleet_request(fleet, json);
            for (int second = 0; second < 150; second++) {
                fleet_run_for(fleet, 1);
                overshoot_m = fmax(overshoot_m, -copysign(1, percent) * error_of(fleet, 1));
            }
            assert_true(fleet_reports(fleet, 1, "mode", "MEASURING"));
            assert_near(overshoot_m, 0, 1);
            assert_near(error_of(fleet, 1), 0, 1.1);
            free(json);
            fleet_free(fleet);
        }
    }
}

TEST(a_poor_gps_altitude_sends_a_vehicle_home_in_its_layer_and_disturbs_no_other)
{
    struct fleet *fleet = fleet_with((struct fleet_config){ .vehicle_count = 2 });

    fleet_request(fleet, LONG_DWELL("[1, 2]"));
    fleet_run_until_mode(fleet, 2, "MEASURING");
    sensors_of(fleet, 2)->vertical_accuracy_m = 12;
    for (int second = 0; fleet_truth(fleet, 2).armed; second++) {
        assert_true(second < 200);
        sensors_of(fleet, 2)->own_gps_error_m.up = fmin(0.3 * second, 15);
        fleet_run_for(fleet, 1);
        assert_near(error_of(fleet, 2), 0, 0.01);
    }
    assert_event(fleet, "too poor to check its height");

    /* On the pad, the error passes through every size, as it does after a receiver's first fix. */
    for (int second = 50; second >= 0; second--) {
        sensors_of(fleet, 2)->own_gps_error_m.up = 0.3 * second;
        fleet_run_for(fleet, 1);
    }
    assert_true(fleet_reports(fleet, 1, "mode", "MEASURING"));
    assert_near(error_of(fleet, 1), 0, 0.01);
    fleet_free(fleet);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_vehicle_with_another_layer_spacing_stays_down_unless_its_height_is_the_same),
        cmocka_unit_test(a_vehicle_with_a_wrong_pad_height_stays_down_and_the_others_keep_above_it),
        cmocka_unit_test(a_glitch_in_a_parked_vehicles_altitude_costs_no_low_point),
        cmocka_unit_test(two_vehicles_that_disagree_both_stay_down_even_when_the_ground_restarts),
        cmocka_unit_test(
            a_vehicle_switched_on_at_a_wrong_height_neither_disturbs_nor_joins_one_that_flies),
        cmocka_unit_test(a_lone_vehicle_is_checked_against_the_sites_elevation),
        cmocka_unit_test(the_narrowest_spacing_needs_a_better_receiver),
        cmocka_unit_test(a_cold_barometer_must_settle_before_the_launch),
        cmocka_unit_test(a_barometer_that_has_drifted_far_on_the_pad_is_zeroed_at_the_launch),
        cmocka_unit_test(errors_within_the_bounds_send_nobody_home),
        cmocka_unit_test(
            a_drifting_vehicle_is_held_in_its_layer_all_the_way_home_and_can_fly_again),
        cmocka_unit_test(without_a_majority_both_vehicles_go_home_and_stay_apart),
        cmocka_unit_test(vehicles_that_cannot_hear_each_other_are_compared_by_the_ground),
        cmocka_unit_test(a_swarm_checks_its_heights_without_the_ground),
        cmocka_unit_test(a_drift_ends_manual_control),
        cmocka_unit_test(a_lone_vehicle_goes_home_before_its_barometer_flies_it_into_the_ground),
        cmocka_unit_test(a_jump_of_the_gps_altitude_does_not_move_a_vehicle_out_of_its_layer),
        cmocka_unit_test(a_sound_fleet_works_at_its_true_heights_in_hot_air_and_in_cold_air),
        cmocka_unit_test(the_correction_for_hot_or_cold_air_does_not_overshoot),
        cmocka_unit_test(
            a_poor_gps_altitude_sends_a_vehicle_home_in_its_layer_and_disturbs_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
