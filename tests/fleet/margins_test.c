/* The horizontal margins and the pads, with GPS errors at the stated bounds. */
#include "core/config/margins.h"
#include "sql/db/internal.h"
#include "tests/support/flights.h"
#include "vehicle/traffic/claims.h"

static const struct aircraft_config PACED_PADS[] = { { .pad = { 0, 0 } }, { .pad = { 0, 15 } } };

static void set_error(struct fleet *fleet, uint32_t id, double east_m)
{
    copter_sensor_faults(fleet->aircraft[id - 1].copter)->own_gps_error_m.east = east_m;
}

/* Slowly, as a GPS error changes. */
static void change_error(struct fleet *fleet, uint32_t id, double from_m, double to_m)
{
    for (int step = 1; step <= 10; step++) {
        set_error(fleet, id, from_m + (to_m - from_m) * step / 10);
        fleet_run_for(fleet, 1);
    }
}

static double east_m(const struct fleet *fleet, uint32_t id)
{
    return geo_between(FLEET_ORIGIN, fleet_truth(fleet, id).place).east_m;
}

static void finish_and_land(struct fleet *fleet, int64_t mission_id, size_t count)
{
    assert_each_measured_once(fleet, fleet_finish(fleet, mission_id), count);
    fleet_run_until_all_parked(fleet);
}

TEST(pads_paced_15_m_apart_pass_when_both_errors_bring_them_nearer)
{
    for (int shares_heights = 0; shares_heights < 2; shares_heights++) {
        struct fleet *fleet = fleet_new(
            (struct fleet_config){ 2, .aircraft = PACED_PADS, .shares_heights = shares_heights });
        set_error(fleet, 1, MARGIN_OWN_POSITION_ERROR_M - 0.02);
        set_error(fleet, 2, -MARGIN_OWN_POSITION_ERROR_M + 0.02);
        aircraft_boot(&fleet->aircraft[0]);
        aircraft_boot(&fleet->aircraft[1]);
        fleet_run_for(fleet, 10);
        finish_and_land(fleet, fleet_request(fleet, FIRST_FREE("[1, 5]")), 2);
        assert_int_equal(fleet->aircraft[0].takeoff_count, 1);
        assert_int_equal(fleet->aircraft[1].takeoff_count, 1);
        fleet_free(fleet);
    }
}

TEST(pads_that_are_too_near_are_refused_until_one_is_moved)
{
    const struct aircraft_config pads[] = { { .pad = { 0, 0 } }, { .pad = { 0, 11.5 } } };
    struct fleet *fleet = fleet_new((struct fleet_config){ 2, .aircraft = pads });

    fleet_run_for(fleet, 5);
    assert_true(fleet_reports(fleet, 1, "hindrance", "less than 15 m"));
    copter_carry(fleet->aircraft[1].copter, (struct geo_offset){ 0, 3.5 });
    fleet_run_for(fleet, 5);
    finish_and_land(fleet, fleet_request(fleet, FIRST_FREE("[1, 5]")), 2);
    assert_near(east_m(fleet, 2), 15, 0.5);
    fleet_free(fleet);
}

TEST(a_vehicle_that_a_crew_has_moved_a_little_lands_where_they_put_it)
{
    struct fleet *fleet = fleet_of(1);

    fleet_run_for(fleet, 5);
    copter_carry(fleet->aircraft[0].copter, (struct geo_offset){ 0, 4 });
    fleet_run_for(fleet, 5);
    finish_and_land(fleet, fleet_request(fleet, "[1]"), 1);
    assert_near(east_m(fleet, 1), 4, 0.5);
    fleet_free(fleet);
}

/* Each flight takes off with one error and lands with another, which moves it 1.5 m eastwards. */
TEST(a_pad_does_not_creep_towards_its_neighbour_even_across_restarts_of_the_ground)
{
    for (int shares_heights = 0; shares_heights < 2; shares_heights++) {
        struct fleet *fleet = fleet_new(
            (struct fleet_config){ 2, .aircraft = PACED_PADS, .shares_heights = shares_heights });
        for (int flight = 0; flight < 5; flight++) {
            int64_t mission_id = fleet_request(fleet, "{\"points\": [1], \"vehicles\": [1]}");
            fleet_run_until_mode(fleet, 1, "ONROUTE");
            fleet_run_for(fleet, 15);
            change_error(fleet, 1, 0, -1.5);
            finish_and_land(fleet, mission_id, 1);
            change_error(fleet, 1, -1.5, 0);
            fleet_restart_ground(fleet);
            fleet_run_for(fleet, 5);
            assert_near(east_m(fleet, 1), 1.5, 1);
        }
        fleet_free(fleet);
    }
}

TEST(parked_vehicles_whose_positions_wander_cause_no_writes)
{
    struct fleet *fleet = fleet_new(
        (struct fleet_config){ 2, .seed = 3, .aircraft = PACED_PADS, .gps_error_share = 1 });

    fleet_run_for(fleet, 30);
    int changes = sqlite3_total_changes(db_handle(fleet->db));
    for (int second = 0; second < 600; second += 5) {
        fleet_run_for(fleet, 5);
        assert_false(fleet_reports(fleet, 1, "hindrance", "15 m"));
    }
    assert_int_equal(sqlite3_total_changes(db_handle(fleet->db)), changes);
    fleet_free(fleet);
}

/* Vehicle 1's leg passes 12 m from where vehicle 2 takes off, but 10 m from where it will land. */
TEST(a_leg_keeps_clear_of_where_a_higher_vehicle_will_land)
{
    const struct aircraft_config pads[] = { { .pad = { 0, 0 } }, { .pad = { 40, 10 } } };
    const struct geo_offset points[] = { { 100, 0 }, { 40, 200 } };
    struct fleet *fleet =
        fleet_new((struct fleet_config){ 2, .aircraft = pads, .point_count = 2, .points = points });

    fleet_run_for(fleet, 5);
    change_error(fleet, 2, 0, 2.5);
    fleet_request(fleet, FIRST_FREE("[1, 2]"));
    fleet_run_for(fleet, 20);
    assert_int_equal(fleet->aircraft[0].takeoff_count + fleet->aircraft[1].takeoff_count, 1);
    fleet_free(fleet);
}

/* The straight line home misses the area by 2.5 m, and the GPS error is 3.4 m towards the area. */
TEST(the_autopilots_own_return_stays_out_of_an_area_despite_the_gps_error)
{
    const struct geo_offset points[] = { { 200, 0 } };
    struct fleet *fleet = fleet_new((struct fleet_config){ 1, .point_count = 1, .points = points });

    fleet_add_area(fleet,
                   (struct fleet_area){ KIND_KEEP_OUT,
                                        CORNERS({ 80, 2.5 }, { 120, 2.5 }, { 120, 40 }, { 80, 40 }),
                                        .radius_m = 0 });
    fleet_run_for(fleet, 10);
    fleet_request(fleet, "{\"points\": [1], \"dwell\": 60}");
    fleet_run_until_mode(fleet, 1, "MEASURING");
    change_error(fleet, 1, 0, -MARGIN_POSITION_ERROR_M + 0.1);
    assert_false(fleet->aircraft[0].may_be_out_of_bounds);
    aircraft_kill(&fleet->aircraft[0]);
    fleet_run_until_all_parked(fleet);
    assert_near(geo_distance_m(fleet_truth(fleet, 1).place, FLEET_ORIGIN), 3.4, 0.5);
    fleet_free(fleet);
}

/* A neighbour that was out of range turns out to hover beside the line that is held. */
static bool is_contested_from(double beside_m)
{
    const struct geo_offset other = { 50, beside_m };
    struct obstacles obstacles = { .plane = plane_at(FLEET_ORIGIN), .count = 1 };
    struct claims claims;

    obstacles.list[0] = (struct obstacle){ 2, OBSTACLE_HOVERING, .span = { other, other, 30, 50 } };
    claims_assume(&claims,
                  (struct claim){ geo_moved(FLEET_ORIGIN, (struct geo_offset){ 100, 0 }), 30, 50 });
    return claims_are_contested(&claims, &obstacles);
}

TEST(a_held_claim_is_given_up_unless_it_leaves_room_for_the_errors)
{
    assert_true(is_contested_from(MARGIN_BESIDE_M - 0.1));
    assert_false(is_contested_from(MARGIN_BESIDE_M + 0.1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pads_paced_15_m_apart_pass_when_both_errors_bring_them_nearer),
        cmocka_unit_test(pads_that_are_too_near_are_refused_until_one_is_moved),
        cmocka_unit_test(a_vehicle_that_a_crew_has_moved_a_little_lands_where_they_put_it),
        cmocka_unit_test(
            a_pad_does_not_creep_towards_its_neighbour_even_across_restarts_of_the_ground),
        cmocka_unit_test(parked_vehicles_whose_positions_wander_cause_no_writes),
        cmocka_unit_test(a_leg_keeps_clear_of_where_a_higher_vehicle_will_land),
        cmocka_unit_test(the_autopilots_own_return_stays_out_of_an_area_despite_the_gps_error),
        cmocka_unit_test(a_held_claim_is_given_up_unless_it_leaves_room_for_the_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
