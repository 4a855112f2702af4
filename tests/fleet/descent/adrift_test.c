/* Close encounters with an aircraft that is adrift, where heights are shared. */
#include "tests/support/flights.h"
#include "tests/support/hazards/descent_scene.h"
#include "tests/support/hazards/forced_landings.h"
#include "vehicle/traffic/claims.h"
#include "vehicle/traffic/descent_escape.h"

static double north_m(const struct fleet *fleet, uint32_t id)
{
    return geo_between(FLEET_ORIGIN, fleet_truth(fleet, id).place).north_m;
}

static void step(struct fleet *fleet)
{
    fleet_run_until(fleet, fleet->now_ms + 100);
}

static double least_gap_m(struct fleet *fleet, int seconds)
{
    double least_m = INFINITY;

    for (int i = 0; i < 10 * seconds; i++) {
        step(fleet);
        least_m = fmin(least_m, scene_level_gap_m(fleet));
    }
    return least_m;
}

/* The estimate stands still from the moment of the failure, whenever that is reported. So the
 * others must be told the speed from before that moment. */
TEST(a_vehicle_avoids_an_aircraft_that_coasts_on_without_gps)
{
    for (int delay = 0; delay < 5; delay++) {
        struct fleet *fleet =
            scene_fleet(&(struct scene){ { { 60, -3 }, { 300, 20 } }, { 0, -4 }, true });

        scene_request_both(fleet, SCENE_IN_ORDER);
        fleet_run_until_mode(fleet, 2, "MEASURING");
        fleet_command(fleet, "recall", 0, 2);
        while (north_m(fleet, 2) > 103 + delay) {
            step(fleet);
        }
        forced_landing_begin(&fleet->aircraft[1], FORCED_BY_LOST_GPS);
        assert_true(least_gap_m(fleet, 20) > 15);
        fleet_free(fleet);
    }
}

/* Vehicle 2 coasts across the wind, so its path curves, and each status describes it anew. */
TEST(an_escape_from_a_curving_drift_is_flown_without_a_stop)
{
    for (int east_m = -12; east_m <= 0; east_m += 4) {
        struct fleet *fleet =
            scene_fleet(&(struct scene){ { { 150, east_m }, { 300, 20 } }, { 0, -6 }, true });
        bool has_moved = false;

        scene_request_both(fleet, SCENE_IN_ORDER);
        fleet_run_until_mode(fleet, 2, "MEASURING");
        fleet_command(fleet, "recall", 0, 2);
        while (north_m(fleet, 2) > 190) {
            step(fleet);
        }
        forced_landing_begin(&fleet->aircraft[1], FORCED_BY_ESTIMATOR);
        for (int i = 0; i < 100; i++) {
            const struct flight_state truth = fleet_truth(fleet, 1);
            has_moved |= hypot(truth.north_m_s, truth.east_m_s) > 1;
            assert_true(has_moved || i < 30);
            assert_int_not_equal(truth.custom_mode, COPTER_BRAKE);
            assert_true(scene_level_gap_m(fleet) > 10);
            step(fleet);
        }
        scene_assert_apart_until_down(fleet, 2);
        fleet_free(fleet);
    }
}

/* Vehicle 1 flies home, and vehicle 2 begins to drift across its line. */
static struct fleet *fleet_with_drift_ahead(double ahead_m)
{
    struct fleet *fleet =
        scene_fleet(&(struct scene){ { { 300, 0 }, { 150, 20 } }, { 0, -7 }, true });

    scene_send_both(fleet, SCENE_IN_ORDER);
    fleet_command(fleet, "recall", 0, 1);
    while (north_m(fleet, 1) > 150 + ahead_m) {
        step(fleet);
    }
    forced_landing_begin(&fleet->aircraft[1], FORCED_BY_ESTIMATOR);
    return fleet;
}

TEST(a_vehicle_flies_on_if_it_would_stop_in_the_path_of_a_drift)
{
    struct fleet *fleet = fleet_with_drift_ahead(28);

    assert_true(least_gap_m(fleet, 15) > 12);
    fleet_free(fleet);
}

TEST(a_vehicle_that_can_stop_short_of_a_drift_does_so)
{
    struct fleet *fleet = fleet_with_drift_ahead(70);

    assert_true(least_gap_m(fleet, 10) > 25);
    assert_true(north_m(fleet, 1) > 170);
    fleet_free(fleet);
}

/* Vehicle 1 is slowing down for a point that lies in the path of the drift. */
TEST(a_vehicle_flies_past_the_end_of_its_leg_to_get_clear_of_a_drift)
{
    struct fleet *fleet =
        scene_fleet(&(struct scene){ { { 150, 0 }, { 150, 22 } }, { 0, -7 }, true });

    fleet_request(fleet, "{\"points\": [2], \"vehicles\": [2], \"dwell\": 100}");
    fleet_run_until_mode(fleet, 2, "MEASURING");
    fleet_request(fleet, "{\"points\": [1], \"vehicles\": [1]}");
    while (north_m(fleet, 1) < 128) {
        step(fleet);
    }
    forced_landing_begin(&fleet->aircraft[1], FORCED_BY_ESTIMATOR);
    assert_true(least_gap_m(fleet, 7) > 12);
    assert_true(north_m(fleet, 1) > 165);
    scene_assert_apart_until_down(fleet, 2);
    fleet_free(fleet);
}

/* The column of an aircraft that lands in place is 6 m east, and a gust holds the vehicle west. */
TEST(a_vehicle_slightly_off_its_spot_keeps_its_claim_while_it_leaves_a_column)
{
    struct obstacles obstacles = { .plane = plane_at(FLEET_ORIGIN), .count = 1 };
    struct claims claims;

    obstacles.list[0] =
        (struct obstacle){ 2, OBSTACLE_UNCONTROLLED,
                           .span = { { 0, 6 }, { 0, 6 }, TRAFFIC_BOTTOM_M, .high_m = 60 },
                           .is_descent = true };
    claims_assume(&claims, (struct claim){ geo_moved(FLEET_ORIGIN, (struct geo_offset){ 0, 0.5 }),
                                           39, INFINITY });
    assert_false(claims_are_contested(&claims, &obstacles));
}

/* Vehicle 1 creeps away from the drift, so its leg leads no nearer to any column. */
TEST(a_slow_leg_among_the_columns_of_a_drift_is_given_up_at_once)
{
    struct fleet *fleet =
        scene_fleet(&(struct scene){ { { 100, 0 }, { 100, 24 } }, { -1, -5 }, true });
    const struct teleop_move creep = { .y = 0.1F };

    scene_send_both(fleet, SCENE_IN_ORDER);
    for (int i = 0; i < 50; i++) {
        aircraft_drive(&fleet->aircraft[0], &creep);
        step(fleet);
    }
    assert_int_equal(vehicle_status(fleet->aircraft[0].vehicle).mode, MODE_MANUAL);
    forced_landing_begin(&fleet->aircraft[1], FORCED_BY_ESTIMATOR);
    for (int i = 0; i < 30; i++) {
        aircraft_drive(&fleet->aircraft[0], &creep);
        step(fleet);
    }
    assert_int_not_equal(vehicle_status(fleet->aircraft[0].vehicle).mode, MODE_MANUAL);
    scene_assert_apart_until_down(fleet, 2);
    fleet_free(fleet);
}

/* An aircraft drifts eastwards at 5 m/s, and will cross the vehicle's line so far north, in 10 s.
 */
static bool has_escape_gone_wrong(double crossing_m)
{
    struct obstacles obstacles = { .plane = plane_at(FLEET_ORIGIN), .count = 1 };
    const struct claim held = { geo_moved(FLEET_ORIGIN, (struct geo_offset){ 48, 0 }), 39,
                                INFINITY };

    obstacles.list[0] = (struct obstacle){
        2, OBSTACLE_UNCONTROLLED,
        .span = { { crossing_m, -50 }, { crossing_m, 50 }, TRAFFIC_BOTTOM_M, 40, 5 },
        .is_descent = true, .passage = { true, 0, 20 }
    };
    return descent_escape_has_gone_wrong(&obstacles, &held, 3);
}

TEST(an_escape_is_broken_off_only_if_it_now_leads_into_a_drift)
{
    assert_true(has_escape_gone_wrong(45));
    assert_false(has_escape_gone_wrong(5));
    assert_false(has_escape_gone_wrong(100));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_vehicle_avoids_an_aircraft_that_coasts_on_without_gps),
        cmocka_unit_test(an_escape_from_a_curving_drift_is_flown_without_a_stop),
        cmocka_unit_test(a_vehicle_flies_on_if_it_would_stop_in_the_path_of_a_drift),
        cmocka_unit_test(a_vehicle_that_can_stop_short_of_a_drift_does_so),
        cmocka_unit_test(a_vehicle_flies_past_the_end_of_its_leg_to_get_clear_of_a_drift),
        cmocka_unit_test(a_vehicle_slightly_off_its_spot_keeps_its_claim_while_it_leaves_a_column),
        cmocka_unit_test(a_slow_leg_among_the_columns_of_a_drift_is_given_up_at_once),
        cmocka_unit_test(an_escape_is_broken_off_only_if_it_now_leads_into_a_drift),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
