/* What a vehicle decides for itself over terrain. The fleet checks the true clearance and the true
 * ceiling at every step. */
#include "sql/db/query.h"
#include "tests/fleet/terrain/block.h"
#include "tests/fleet/terrain/stand_in.h"
#include "tests/support/hazards/descent_scene.h"
#include "tests/support/hazards/forced_landings.h"

static const struct teleop_move NORTH = { .y = 1 };
static const struct teleop_move UP = { .keys = "SPACE" };

static struct fleet *driven_fleet(struct block *block, struct fleet_config config, int climbing_s)
{
    struct fleet *fleet = block_fleet(block, config);

    fleet_drive(fleet, 1, (struct teleop_move){ .keys = "T" }, 10);
    fleet_drive(fleet, 1, UP, climbing_s);
    return fleet;
}

static void assert_north_between(const struct fleet *fleet, double least_m, double most_m)
{
    assert_near(offset_of(fleet, 1).north_m, (least_m + most_m) / 2, (most_m - least_m) / 2);
}

TEST(a_driven_vehicle_climbs_first_and_stops_short_of_rising_ground)
{
    for (int is_shared = 0; is_shared < 2; is_shared++) {
        struct block step = NORTH_OF(151, 15);
        struct fleet *fleet =
            driven_fleet(&step, (struct fleet_config){ 1, .shares_heights = is_shared }, 3);

        fleet_drive(fleet, 1, NORTH, 10);
        assert_north_between(fleet, -1, 1);
        while (fleet_truth(fleet, 1).height_m < 24) {
            fleet_drive(fleet, 1, UP, 1);
        }
        fleet_drive(fleet, 1, NORTH, 70);
        assert_north_between(fleet, 130, 146);
        fleet_drive(fleet, 1, UP, 12);
        fleet_drive(fleet, 1, NORTH, 15);
        assert_north_between(fleet, 170, 300);
        fleet_drive(fleet, 1, (struct teleop_move){ .keys = "C" }, 40);
        assert_near(fleet_truth(fleet, 1).height_m, 36, 0.5);
        fleet_free(fleet);
    }
}

TEST(a_driven_vehicle_whose_computer_dies_still_stops_short)
{
    for (int north_m = 80; north_m < 150; north_m += 15) {
        struct block step = NORTH_OF(151, 15);
        struct fleet *fleet = driven_fleet(&step, (struct fleet_config){ .vehicle_count = 1 }, 12);

        assert_true(fleet_truth(fleet, 1).height_m < 34);
        while (offset_of(fleet, 1).north_m < north_m - 10) {
            fleet_drive(fleet, 1, NORTH, 1);
        }
        aircraft_kill(&fleet->aircraft[0]);
        fleet_run_for(fleet, 9);
        assert_north_between(fleet, 70, 146);
        fleet_free(fleet);
    }
}

TEST(a_driven_vehicle_stays_under_the_ceiling_where_the_ground_falls_away)
{
    struct block valley = NORTH_OF(151, -50);
    struct fleet *fleet = driven_fleet(&valley, (struct fleet_config){ .vehicle_count = 1 }, 45);

    fleet_drive(fleet, 1, NORTH, 60);
    assert_north_between(fleet, 130, 146);
    while (fleet_truth(fleet, 1).height_m > 55) {
        fleet_drive(fleet, 1, (struct teleop_move){ .keys = "C" }, 1);
    }
    fleet_drive(fleet, 1, NORTH, 15);
    fleet_drive(fleet, 1, UP, 40);
    assert_near(fleet_truth(fleet, 1).height_m, 69, 0.5);
    fleet_free(fleet);
}

/* The vehicle is high enough for the ridge, but would come home at the height of its mission. */
TEST(a_driven_vehicle_goes_nowhere_from_which_its_return_would_not_clear_the_ground)
{
    static const struct geo_offset point = { 60, 0 };
    struct block ridge = NORTH_OF(151, 35);
    struct fleet *fleet =
        block_fleet(&ridge, (struct fleet_config){ 1, .point_count = 1, .points = &point });

    fleet_ask(fleet, "'points': [1], 'dwell': 100");
    fleet_run_until_mode(fleet, 1, "MEASURING");
    assert_true(fleet_truth(fleet, 1).height_m < 45);
    fleet_drive(fleet, 1, UP, 20);
    assert_true(fleet_truth(fleet, 1).height_m > 60);
    fleet_drive(fleet, 1, NORTH, 40);
    assert_north_between(fleet, 130, 146);
    fleet_free(fleet);
}

/* The vehicle is low enough for the valley, but its RTL height of 60 m is not. */
TEST(a_driven_vehicle_goes_nowhere_from_which_its_return_would_break_the_ceiling)
{
    struct block valley = NORTH_OF(151, -70);
    struct fleet *fleet =
        driven_fleet(&valley, (struct fleet_config){ 1, .shares_heights = true }, 13);

    fleet_drive(fleet, 1, NORTH, 70);
    assert_north_between(fleet, 130, 149);
    fleet_free(fleet);
}

TEST(a_driven_vehicle_stops_where_the_model_has_no_data)
{
    struct block level = { 0 };
    struct block hole = NORTH_OF(151, NAN);
    struct fleet *fleet = driven_fleet(
        &level, (struct fleet_config){ 1, .model.altitudes = { block_altitude_m, &hole } }, 15);

    fleet_drive(fleet, 1, NORTH, 60);
    assert_north_between(fleet, 130, 146);
    fleet_free(fleet);
}

TEST(below_the_datum_a_driven_vehicle_keeps_above_a_lower_vehicle)
{
    static const struct geo_offset points[] = { { 100, 0 }, { 100, 1 } };
    struct block hollow = NORTH_OF(-1000, -150);
    struct fleet *fleet =
        block_fleet(&hollow, (struct fleet_config){ 2, .point_count = 2, .points = points });

    scene_send_both(fleet, SCENE_IN_ORDER);
    fleet_drive(fleet, 2, (struct teleop_move){ .keys = "C" }, 20);
    assert_true(fleet_truth(fleet, 2).altitude_m > fleet_truth(fleet, 1).altitude_m + 8);
    fleet_free(fleet);
}

static void fly_swarm(struct fleet *fleet, const char *fields, size_t count)
{
    assert_each_measured_once(fleet, fleet_finish(fleet, fleet_ask(fleet, fields)), count);
}

static const struct geo_offset EITHER_SIDE[] = { { 200, -120 }, { 200, 120 } };

TEST(a_swarm_vehicle_climbs_over_a_rise_and_goes_round_a_peak)
{
    for (int height_m = 15; height_m < 100; height_m += 80) {
        struct block between = { { 171, -19 }, { 229, 19 }, height_m };
        struct fleet *fleet =
            block_fleet(&between, (struct fleet_config){ 1, .shares_heights = true,
                                                         .point_count = 2, .points = EITHER_SIDE });

        fly_swarm(fleet, "'points': [1, 2], 'height': 25, 'policy': 'swarm'", 2);
        assert_int_equal(fleet->aircraft[0].takeoff_count, 1);
        fleet_free(fleet);
    }
}

/* Fails if the aircraft has been over the block, or within 3 m of it. */
static void assert_kept_off(const struct aircraft *aircraft, const struct block *block)
{
    const struct geo_point *track = (const struct geo_point *)aircraft->track.data;
    struct block wider = { { block->south_west.north_m - 3, block->south_west.east_m - 3 },
                           { block->north_east.north_m + 3, block->north_east.east_m + 3 },
                           1 };

    for (size_t i = 0; i < aircraft->track.length / sizeof *track; i++) {
        assert_true(block_altitude_m(&wider, track[i]) == FLEET_DATUM_M);
    }
}

TEST(a_vehicle_does_not_bid_for_a_point_from_which_it_could_not_return)
{
    static const struct geo_offset first = { 100, 0 };
    struct block valley = NORTH_OF(201, -70);
    struct fleet *fleet =
        block_fleet(&valley, (struct fleet_config){ 1, .shares_heights = true, .point_count = 1,
                                                    .points = &first });
    int64_t mission_id = fleet_ask(fleet, "'points': [1], 'policy': 'swarm'");
    const struct geo_point level = geo_moved(FLEET_ORIGIN, (struct geo_offset){ 100, 250 });
    const struct geo_point deep = geo_moved(FLEET_ORIGIN, (struct geo_offset){ 230, 0 });
    const struct mesh_auction_part auction = { 7777, mission_id, 2, .count = 2,
                                               .points = { { 50, deep, 40 }, { 51, level, 40 } } };

    fleet_run_until_mode(fleet, 1, "MEASURING");
    fleet_kill_ground(fleet);
    fleet_run_for(fleet, 1);
    send_as_ground(fleet, &(struct mesh_message){ MESH_AUCTION, .auction = auction });
    fleet_run_for(fleet, 150);
    assert_true(geo_distance_m(fleet_truth(fleet, 1).place, level) < 3);
    assert_kept_off(&fleet->aircraft[0], &valley);
    fleet_free(fleet);
}

/* Vehicle 3 may cross the valley at 44 m at most. The point at 50 m keeps the ground from choosing
 * a lower lift. */
TEST(a_vehicle_with_no_rtl_height_descends_before_it_crosses_a_valley)
{
    static const struct geo_offset points[] = { { 100, 40 }, { 300, 40 }, { 300, -40 } };
    struct block valley = NORTH_OF(201, -25);
    struct fleet *fleet =
        block_fleet(&valley, (struct fleet_config){ 3, .limits = { 70, 20 }, .shares_heights = true,
                                                    .point_count = 3, .points = points });
    struct error err;

    assert_succeeds(
        db_execute(fleet->db, "UPDATE edition_point SET height = 50 WHERE id = 1", NULL, &err),
        err);
    fly_swarm(fleet, "'policy': 'swarm', 'points': [1, 2, 3], 'vehicles': [3]", 3);
    assert_int_equal(fleet_count(fleet, "mission_event WHERE code = 'descending'"), 0);
    assert_int_equal(fleet->aircraft[2].takeoff_count, 1);
    fleet_free(fleet);
}

TEST(a_script_works_below_its_pad_and_knows_the_ground)
{
    static const struct geo_offset point = { 200, 0 };

    for (int is_shared = 0; is_shared < 2; is_shared++) {
        struct block valley = NORTH_OF(101, -45);
        struct fleet *fleet =
            block_fleet(&valley, (struct fleet_config){ 1, .shares_heights = is_shared,
                                                        .point_count = 1, .points = &point });

        scratch_write(
            &fleet->scripts, "protocols/measure.lua",
            "local flight = require('lib.flight')\n"
            "return function(order)\n"
            "  flight.go_to(order)\n"
            "  assert(vehicle.ground_height(order.target) == -45)\n"
            "  assert(vehicle.ground_height(flight.offset(order.target, 900, 0)) == nil)\n"
            "  assert(math.abs(vehicle.state().height_above_ground - 25) < 1.6)\n"
            "  vehicle.report({ magnitude = 'depth', unit = 'm', value = 1 })\n"
            "end\n");
        fleet_review_scripts(fleet);
        json_t *mission =
            fleet_finish(fleet, fleet_ask(fleet, "'points': [1], 'heightAboveGround': 25"));
        assert_state(mission, "done");
        assert_int_equal(fleet_count(fleet, "measurement WHERE value = 1"), 1);
        json_decref(mission);
        fleet_free(fleet);
    }
}

static void evade_a_landing(struct block *block)
{
    static const struct geo_offset stacked[] = { { 100, 0 }, { 100, 1 } };
    struct fleet *fleet =
        block_fleet(block, (struct fleet_config){ 2, .point_count = 2, .points = stacked });

    scene_send_both(fleet, SCENE_IN_ORDER);
    forced_landing_begin(&fleet->aircraft[1], FORCED_BY_BATTERY);
    scene_assert_apart_until_down(fleet, 2);
    assert_kept_off(&fleet->aircraft[0], block);
    fleet_free(fleet);
}

TEST(a_way_out_of_a_column_avoids_high_ground)
{
    evade_a_landing(&(struct block){ { 41, -200 }, { 200, -11 }, 38 });
}

TEST(a_vehicle_below_the_level_of_its_pad_still_leaves_a_column)
{
    static const struct geo_offset stacked[] = { { 200, 0 }, { 200, 1 } };
    struct block valley = NORTH_OF(101, -45);
    struct fleet *fleet =
        block_fleet(&valley, (struct fleet_config){ 2, .point_count = 2, .points = stacked });
    struct error err;

    assert_succeeds(db_execute(fleet->db,
                               "UPDATE edition_point SET height_above_ground = 25 WHERE id = 1",
                               NULL, &err),
                    err);
    scene_send_both(fleet, SCENE_IN_ORDER);
    assert_true(fleet_truth(fleet, 1).height_m < -15);

    /* Without word of the descent, only the ground's height says how long it lasts. */
    forced_landing_begin(&fleet->aircraft[1], FORCED_BY_BATTERY);
    fleet_run_for(fleet, 1);
    fleet_cut_off(fleet, 2, true);
    scene_assert_apart_until_down(fleet, 2);
    fleet_free(fleet);
}

static struct fleet *shared_pair(struct block *block, const struct geo_offset *points,
                                 struct geo_offset wind_m_s)
{
    return block_fleet(block,
                       (struct fleet_config){ 2, .shares_heights = true, .wind_m_s = wind_m_s,
                                              .point_count = 2, .points = points });
}

TEST(an_escape_from_a_drifting_vehicle_avoids_high_ground)
{
    static const struct geo_offset points[] = { { 0, -200 }, { 0, -214 } };
    struct block sides[] = { { { 11, -400 }, { 200, -100 }, 95 },
                             { { -200, -400 }, { -11, -100 }, 95 } };

    for (size_t i = 0; i < 2; i++) {
        struct fleet *fleet = shared_pair(&sides[i], points, (struct geo_offset){ 0, 4 });

        fleet_ask(fleet, "'points': [2], 'vehicles': [2], 'dwell': 300");
        fleet_run_until_mode(fleet, 2, "MEASURING");
        fleet_ask(fleet, "'points': [1], 'vehicles': [1], 'dwell': 300");
        fleet_run_until_mode(fleet, 1, "MEASURING");
        fleet_run_for(fleet, 8);
        forced_landing_begin(&fleet->aircraft[1], FORCED_BY_ESTIMATOR);
        scene_assert_apart_until_down(fleet, 2);
        fleet_free(fleet);
    }
}

TEST(a_detour_round_another_vehicle_avoids_high_ground)
{
    static const struct geo_offset points[] = { { 200, 0 }, { 55, 0 } };
    struct block right = { { 71, 11 }, { 190, 200 }, 95 };
    struct fleet *fleet = shared_pair(&right, points, (struct geo_offset){ 0 });

    fleet_ask(fleet, "'points': [2], 'vehicles': [2], 'dwell': 400");
    fleet_run_until_mode(fleet, 2, "MEASURING");
    assert_each_measured_once(
        fleet, fleet_finish(fleet, fleet_ask(fleet, "'points': [1], 'vehicles': [1]")), 1);
    assert_true(fleet_reports(fleet, 2, "mode", "MEASURING"));
    fleet_free(fleet);
}

TEST(a_vehicle_steps_aside_away_from_high_ground)
{
    static const struct geo_offset points[] = { { 100, 0 }, { 100, 1 } };
    struct block sides[] = { NORTH_OF(111, 95), { { 41, -200 }, { 200, -11 }, 95 } };

    for (size_t i = 0; i < 2; i++) {
        struct fleet *fleet = shared_pair(&sides[i], points, (struct geo_offset){ 0 });

        fleet_ask(fleet, "'points': [1], 'vehicles': [1], 'dwell': 100");
        fleet_run_until_mode(fleet, 1, "MEASURING");
        assert_true(fleet_command(fleet, "hold", 0, 1));
        fleet_ask(fleet, "'points': [2], 'vehicles': [2], 'dwell': 100");
        fleet_run_until_mode(fleet, 2, "MEASURING");
        assert_true(scene_level_gap_m(fleet) > 10);
        assert_kept_off(&fleet->aircraft[0], &sides[i]);
        assert_near(fleet_truth(fleet, 1).height_m, fleet_truth(fleet, 2).height_m, 2);
        fleet_free(fleet);
    }
}

TEST(a_vehicle_does_not_move_into_a_bank_beside_its_taken_pad)
{
    static const struct geo_offset points[] = { { 100, 0 }, { 0, 1 } };
    struct block bank = { { -100, -100 }, { 200, -11 }, 12 };
    struct fleet *fleet =
        block_fleet(&bank, (struct fleet_config){ 2, .point_count = 2, .points = points });

    scene_send_both(fleet, SCENE_IN_ORDER);
    forced_landing_begin(&fleet->aircraft[1], FORCED_BY_BATTERY);
    fleet_command(fleet, "recall", 0, 1);
    scene_assert_apart_until_down(fleet, 1);
    assert_true(scene_level_gap_m(fleet) > 8);
    assert_kept_off(&fleet->aircraft[0], &bank);
    fleet_free(fleet);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_driven_vehicle_climbs_first_and_stops_short_of_rising_ground),
        cmocka_unit_test(a_driven_vehicle_whose_computer_dies_still_stops_short),
        cmocka_unit_test(a_driven_vehicle_stays_under_the_ceiling_where_the_ground_falls_away),
        cmocka_unit_test(
            a_driven_vehicle_goes_nowhere_from_which_its_return_would_not_clear_the_ground),
        cmocka_unit_test(
            a_driven_vehicle_goes_nowhere_from_which_its_return_would_break_the_ceiling),
        cmocka_unit_test(a_driven_vehicle_stops_where_the_model_has_no_data),
        cmocka_unit_test(below_the_datum_a_driven_vehicle_keeps_above_a_lower_vehicle),
        cmocka_unit_test(a_swarm_vehicle_climbs_over_a_rise_and_goes_round_a_peak),
        cmocka_unit_test(a_vehicle_does_not_bid_for_a_point_from_which_it_could_not_return),
        cmocka_unit_test(a_vehicle_with_no_rtl_height_descends_before_it_crosses_a_valley),
        cmocka_unit_test(a_script_works_below_its_pad_and_knows_the_ground),
        cmocka_unit_test(a_way_out_of_a_column_avoids_high_ground),
        cmocka_unit_test(a_vehicle_below_the_level_of_its_pad_still_leaves_a_column),
        cmocka_unit_test(an_escape_from_a_drifting_vehicle_avoids_high_ground),
        cmocka_unit_test(a_detour_round_another_vehicle_avoids_high_ground),
        cmocka_unit_test(a_vehicle_steps_aside_away_from_high_ground),
        cmocka_unit_test(a_vehicle_does_not_move_into_a_bank_beside_its_taken_pad),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
