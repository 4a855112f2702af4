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

/* Vehicle 1 takes off with an error of 3 m eastwards, and lands with one of 3 m westwards. It was
 * put on its mark with no error, so a landing that is rightly aimed ends 3 m east of the mark. */
static void fly_with_swinging_error(struct fleet *fleet, bool loses_ground)
{
    change_error(fleet, 1, fleet->aircraft[0].takeoff_count ? -3 : 0, 3);
    fleet_command(fleet, "release", 0, 1);

    int64_t mission_id =
        fleet_request(fleet, "{\"points\": [1], \"vehicles\": [1], \"dwell\": 20}");
    fleet_run_until_mode(fleet, 1, "MEASURING");
    change_error(fleet, 1, 3, -3);
    if (loses_ground) {
        fleet_command(fleet, "pause", mission_id, 0);
        fleet_kill_ground(fleet);
    }
    while (fleet_truth(fleet, 1).armed) {
        fleet_run_for(fleet, 1);
    }
    if (loses_ground) {
        fleet_restart_ground(fleet);
        fleet_command(fleet, "abort", mission_id, 0);
    }
    fleet_run_for(fleet, 5);
}

static struct fleet *fleet_with_room(bool shares_heights)
{
    static const struct aircraft_config pads[] = { { .pad = { 0, 0 } }, { .pad = { 0, -30 } } };
    struct fleet *fleet =
        fleet_new((struct fleet_config){ 2, .aircraft = pads, .shares_heights = shares_heights });

    fleet_run_for(fleet, 5);
    return fleet;
}

TEST(a_landing_makes_up_for_the_whole_change_of_the_gps_error)
{
    for (int shares_heights = 0; shares_heights < 2; shares_heights++) {
        struct fleet *fleet = fleet_with_room(shares_heights);
        for (int flight = 0; flight < 3; flight++) {
            fly_with_swinging_error(fleet, false);
            assert_near(east_m(fleet, 1), 3, 0.7);
        }
        fleet_free(fleet);
    }
}

TEST(so_does_a_vehicle_that_steers_home_by_itself)
{
    struct fleet *fleet = fleet_with_room(true);

    for (int flight = 0; flight < 3; flight++) {
        fly_with_swinging_error(fleet, true);
        assert_near(east_m(fleet, 1), 3, 0.7);
    }
    fleet_free(fleet);
}

TEST(the_mark_is_not_forgotten_after_a_return_by_the_autopilot)
{
    struct fleet *fleet = fleet_with_room(false);

    fly_with_swinging_error(fleet, true);
    assert_near(east_m(fleet, 1), 6, 0.7);
    fly_with_swinging_error(fleet, false);
    assert_near(east_m(fleet, 1), 4, 0.7);
    fly_with_swinging_error(fleet, false);
    assert_near(east_m(fleet, 1), 3, 0.7);
    fleet_free(fleet);
}

TEST(a_vehicle_that_such_returns_have_taken_far_from_its_mark_stays_down)
{
    struct fleet *fleet = fleet_with_room(false);

    for (int flight = 0; flight < 3; flight++) {
        fly_with_swinging_error(fleet, true);
    }
    change_error(fleet, 1, -3, 3);
    assert_true(fleet_reports(fleet, 1, "hindrance", "from its mark: carry it back"));
    copter_carry(fleet->aircraft[0].copter, (struct geo_offset){ 0 });
    fleet_run_for(fleet, 5);
    assert_false(fleet_reports(fleet, 1, "hindrance", "carry it back"));
    fleet_free(fleet);
}

TEST(a_vehicle_that_was_carried_far_while_the_ground_was_off_has_a_new_mark)
{
    struct fleet *fleet = fleet_with_room(false);

    fleet_kill_ground(fleet);
    copter_carry(fleet->aircraft[0].copter, (struct geo_offset){ 0, 9 });
    fleet_run_for(fleet, 5);
    fleet_restart_ground(fleet);
    fleet_run_for(fleet, 5);
    finish_and_land(fleet, fleet_request(fleet, "{\"points\": [1], \"vehicles\": [1]}"), 1);
    assert_near(east_m(fleet, 1), 9, 0.5);
    fleet_free(fleet);
}

/* Vehicle 2 seems to stand 9 m from the centre of pad 1. */
TEST(a_landing_is_aimed_no_nearer_than_10_m_to_another_vehicle)
{
    const struct aircraft_config pads[] = { { .pad = { 0, 0 } }, { .pad = { 0, 12.4 } } };
    struct fleet *fleet = fleet_new((struct fleet_config){ 2, .aircraft = pads });

    fleet_run_for(fleet, 5);
    change_error(fleet, 1, 0, -3.4);
    change_error(fleet, 2, 0, -3.4);
    json_decref(fleet_finish(fleet, fleet_request(fleet, "{\"points\": [1], \"vehicles\": [1]}")));
    assert_near(east_m(fleet, 2) - east_m(fleet, 1), 10.5, 0.6);
    fleet_free(fleet);
}

/* Vehicle 1 seems to take off 3.4 m west of its centre, and vehicle 2 fails 9 m east of that
 * centre. */
TEST(a_landing_is_not_aimed_towards_a_neighbour_that_has_failed)
{
    const struct aircraft_config pads[] = { { .pad = { 0, 0 } }, { .pad = { 0, 40 } } };
    const struct geo_offset points[] = { { 100, 0 }, { 0, 9 } };
    struct fleet *fleet = fleet_new((struct fleet_config){
        2, .aircraft = pads, .shares_heights = true, .point_count = 2, .points = points });

    fleet_run_for(fleet, 5);
    change_error(fleet, 1, 0, -3.4);
    fleet_request(fleet, "{\"points\": [1, 2], \"policy\": \"first-free\", \"dwell\": 100}");
    fleet_run_until_mode(fleet, 1, "MEASURING");
    fleet_run_until_mode(fleet, 2, "MEASURING");
    aircraft_kill(&fleet->aircraft[1]);
    fleet_command(fleet, "recall", 0, 1);
    while (fleet_truth(fleet, 1).armed) {
        fleet_run_for(fleet, 1);
    }
    assert_near(east_m(fleet, 1), 0, 0.7);
    fleet_free(fleet);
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
        cmocka_unit_test(a_landing_makes_up_for_the_whole_change_of_the_gps_error),
        cmocka_unit_test(so_does_a_vehicle_that_steers_home_by_itself),
        cmocka_unit_test(the_mark_is_not_forgotten_after_a_return_by_the_autopilot),
        cmocka_unit_test(a_vehicle_that_such_returns_have_taken_far_from_its_mark_stays_down),
        cmocka_unit_test(a_vehicle_that_was_carried_far_while_the_ground_was_off_has_a_new_mark),
        cmocka_unit_test(a_landing_is_aimed_no_nearer_than_10_m_to_another_vehicle),
        cmocka_unit_test(a_landing_is_not_aimed_towards_a_neighbour_that_has_failed),
        cmocka_unit_test(parked_vehicles_whose_positions_wander_cause_no_writes),
        cmocka_unit_test(a_leg_keeps_clear_of_where_a_higher_vehicle_will_land),
        cmocka_unit_test(the_autopilots_own_return_stays_out_of_an_area_despite_the_gps_error),
        cmocka_unit_test(a_held_claim_is_given_up_unless_it_leaves_room_for_the_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
