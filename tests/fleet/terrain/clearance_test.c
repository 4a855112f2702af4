/* How the ground keeps each flight clear of the terrain, and which flights it refuses. */
#include "core/base/text.h"
#include "core/mission/item_path.h"
#include "sql/site/terrain.h"
#include "tests/fleet/terrain/round_hills.h"

TEST(the_autopilots_own_return_clears_the_hill_behind_it)
{
    static const struct geo_offset behind[] = { { 500, 0 } };
    struct fleet *fleet = fleet_new((struct fleet_config){ 1, ON(HILL, behind) });

    fleet_ask(fleet, "'points': [1], 'heightAboveGround': 25, 'dwell': 60");
    fleet_run_until_mode(fleet, 1, "MEASURING");
    aircraft_kill(&fleet->aircraft[0]);
    fleet_run_until_all_down(fleet);
    assert_near(geo_distance_m(fleet_truth(fleet, 1).place, FLEET_ORIGIN), 0, 3);
    fleet_free(fleet);
}

/* The hill is on neither point's line from the pad, and too high for any layer. */
static const struct hill BETWEEN[] = { { { 200, 0 }, 110, 70 }, { .radius_m = 0 } };
static const struct geo_offset EITHER_SIDE[] = { { 200, -160 }, { 200, 160 } };

TEST(a_leg_across_a_hill_goes_by_way_of_the_pad)
{
    for (int shares_heights = 0; shares_heights <= 1; shares_heights++) {
        struct fleet *fleet = fleet_new(
            (struct fleet_config){ 1, ON(BETWEEN, EITHER_SIDE), .shares_heights = shares_heights });

        assert_all_measured(fleet, fleet_ask(fleet, "'points': 'all'"), 2,
                            "because of the terrain");
        assert_int_equal(fleet->aircraft[0].takeoff_count, 1);
        fleet_free(fleet);
    }
}

static double has_a_hole(void *context, struct geo_point place)
{
    struct geo_offset spot = geo_between(FLEET_ORIGIN, place);

    return plane_distance_m(spot, (struct geo_offset){ 0, -200 }) < 30 ? NAN
                                                                       : altitude_m(context, place);
}

TEST(refusals_name_the_numbers)
{
    static const struct hill hills[] = { { { 200, 0 }, 60, 150 },
                                         { { 0, 400 }, 105, 150 },
                                         { { -200, 0 }, -70, 150 },
                                         { .radius_m = 0 } };
    static const struct geo_offset points[] = { { 200, 0 },  { 0, 400 },  { 0, -200 },
                                                { 0, -300 }, { -400, 0 }, { 0, 0 } };
    struct fleet *fleet = fleet_new(
        (struct fleet_config){ 1, ON(hills, points), .model = { { has_a_hole, (void *)hills } } });

    assert_refused(fleet, "{\"points\": [1], \"height\": 70}",
                   "at a height of 70 m over ground that reaches 60 m, and ground-clearance is 20 "
                   "m; ask for a height of 81 m or more");
    assert_refused(fleet, "{\"points\": [1], \"heightAboveGround\": 19}", "ground-clearance is 20");
    assert_refused(fleet, "{\"points\": [1], \"heightAboveGround\": 70}",
                   "crosses ground at 0 m, and the ceiling is 120 m; ask for a height of 119 m or");
    assert_refused(fleet, "{\"points\": [5], \"height\": 60}", "crosses ground at -70 m");
    assert_refused(fleet, "{\"points\": [2]}",
                   "has ground from 0 to 105 m between it and the pads");
    assert_refused(fleet, "{\"points\": [3]}", "lies where the elevation model has no data");
    assert_refused(fleet, "{\"points\": [4]}", "is cut off from the pads by ground for which");
    assert_refused(fleet, "{\"points\": [1], \"height\": 90, \"heightAboveGround\": 30}",
                   "not both");
    assert_all_measured(fleet, fleet_ask(fleet, "'points': [1], 'heightAboveGround': 20"), 1,
                        "to measure at 81 m");
    fleet_free(fleet);
}

TEST(a_point_over_a_pad_keeps_the_layer_spacing)
{
    static const struct geo_offset over_pad[] = { { 0, 20 } };
    struct fleet_config config = { 2, ON(LEVEL, over_pad) };

    config.layer_spacing_m = 30;

    struct fleet *fleet = fleet_new(config);
    assert_refused(fleet, "{\"points\": [1], \"height\": 25}", "above the pad of vehicle 2");
    fleet_free(fleet);
}

TEST(a_detour_round_a_keep_out_area_counts)
{
    static const struct hill beside[] = { { { 150, -75 }, 50, 60 },
                                          { { 150, 75 }, 50, 60 },
                                          { .radius_m = 0 } };
    static const struct geo_offset beyond[] = { { 300, 0 } };
    struct fleet *fleet = fleet_new((struct fleet_config){ 1, ON(beside, beyond) });

    assert_true(
        fleet_add_area(fleet, (struct fleet_area){ KIND_KEEP_OUT, CORNERS({ 150, 0 }), 50, 0 }));
    assert_all_measured(fleet, fleet_ask(fleet, "'points': [1]"), 1, "");
    fleet_free(fleet);
}

TEST(a_new_keep_out_area_never_leads_a_flying_vehicle_into_a_hill)
{
    static const struct hill beside[] = { { { 150, -75 }, 50, 60 },
                                          { { 150, 75 }, 50, 60 },
                                          { .radius_m = 0 } };
    static const struct geo_offset beyond[] = { { 300, 0 } };
    struct fleet *fleet = fleet_new((struct fleet_config){ 1, ON(beside, beyond) });
    int64_t id = fleet_ask(fleet, "'points': [1], 'dwell': 40");

    fleet_run_until_mode(fleet, 1, "MEASURING");
    assert_true(
        fleet_add_area(fleet, (struct fleet_area){ KIND_KEEP_OUT, CORNERS({ 150, 0 }), 50, 0 }));
    assert_all_measured(fleet, id, 1, "takes effect only afterwards");
    fleet_free(fleet);
}

TEST(the_band_allows_for_a_pad_height_that_is_a_little_wrong)
{
    const struct aircraft_config aircraft = { .pad_height_error_m = 2.9 };
    struct fleet *fleet =
        fleet_new((struct fleet_config){ 1, ON(HILL, UP_THE_HILL), .aircraft = &aircraft });

    fleet_run_for(fleet, 30);
    assert_refused(fleet, "{\"points\": [6], \"height\": 81}", "ask for a height of 84 m or more");
    assert_all_measured(fleet, fleet_ask(fleet, "'points': [6], 'heightAboveGround': 20"), 1, "");
    assert_true(fleet->least_above_ground_m >= 20);
    fleet_free(fleet);
}

TEST(a_policy_cannot_send_a_vehicle_that_is_too_low)
{
    struct fleet *fleet = fleet_new((struct fleet_config){ 4, ON(HILL, UP_THE_HILL) });

    fleet_run_for(fleet, 20);
    scratch_write(&fleet->scripts, "assign/stubborn.lua",
                  "return function(vehicles, points, world)\n"
                  "  local route = {}\n"
                  "  for i, point in ipairs(points) do\n"
                  "    route[i] = point.id\n"
                  "    assert(point.id ~= 6 or point.out_of_reach[1])\n"
                  "    assert(point.id ~= 6\n"
                  "      or world.flight_time(vehicles[1], vehicles[1], point) == math.huge)\n"
                  "  end\n"
                  "  return { route }\n"
                  "end");
    assert_all_measured(fleet, fleet_ask(fleet, "'points': [1, 7, 6], 'policy': 'stubborn'"), 3,
                        "it gave no vehicle a point that it can fly");
    fleet_free(fleet);
}

TEST(a_vehicle_that_cannot_reach_every_point_stays_out_of_the_swarm)
{
    static const struct geo_offset low_and_level[] = { { -200, 0 }, { 0, 150 } };
    struct fleet *fleet = fleet_new((struct fleet_config){ 3, ON(HILL_AND_VALLEY, low_and_level),
                                                           .shares_heights = true,
                                                           .forbids_emergency_landings = true });

    fleet_run_for(fleet, 30);
    fleet_ask(fleet, "'points': 'all', 'policy': 'swarm'");
    for (int seconds = 0; !fleet_has_any_armed(fleet); seconds++) {
        assert_true(seconds < 60);
        fleet_run_for(fleet, 1);
    }
    assert_int_equal(fleet_count(fleet, "vehicle WHERE duty = 'swarm' AND drone_id = 1"), 1);
    assert_int_equal(fleet_count(fleet, "vehicle WHERE duty = 'swarm' AND drone_id = 3"), 0);
    assert_int_equal(
        fleet_count(fleet, "mission_event WHERE message LIKE 'Vehicle 3 stays out of%'"), 1);
    fleet_free(fleet);
}

static char *describe_path(struct geo_offset from, struct geo_offset to)
{
    struct geo_point a = geo_moved(FLEET_ORIGIN, from);
    struct geo_point b = geo_moved(FLEET_ORIGIN, to);

    return text_format("'protocol': 'transect', 'heightAboveGround': 30, 'paths': [[{'latitude': "
                       "%.8f, 'longitude': %.8f}, 5, {'latitude': %.8f, 'longitude': %.8f}]]",
                       a.latitude_deg, a.longitude_deg, b.latitude_deg, b.longitude_deg);
}

TEST(a_path_follows_a_slope_in_steps)
{
    struct fleet *fleet = fleet_new((struct fleet_config){ 1, ON(HILL, UP_THE_HILL) });
    char *fields = describe_path((struct geo_offset){ 100, 0 }, (struct geo_offset){ 300, 40 });
    json_t *mission = fleet_finish(fleet, fleet_ask(fleet, fields));
    const json_t *steps = json_object_get(mission, "points");
    double length_m = 0;

    assert_read_above_ground(fleet, mission, 30, 5.5);
    assert_in_range(json_array_size(steps), 6, 12);
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *step = json_array_get(steps, i);
        struct item_path path;
        struct error err;

        assert_succeeds(item_path_from_json(json_object_get(step, "path"), &path, &err), err);
        assert_near(json_number_value(json_object_get(step, "heightAboveGround")), 30, 0);
        length_m += item_path_length_m(&path);
    }
    assert_near(length_m, hypot(150, 20) + hypot(50, 60), 0.5);
    json_decref(mission);
    free(fields);
    fleet_free(fleet);
}

TEST(a_survey_keeps_its_own_height_above_a_slope)
{
    const struct aircraft_config aircraft = { .has_camera = true };
    struct fleet *fleet =
        fleet_new((struct fleet_config){ 1, ON(HILL, UP_THE_HILL), .aircraft = &aircraft });
    int64_t area_id = fleet_add_area(
        fleet,
        (struct fleet_area){ KIND_AREA, CORNERS({ 140, 0 }, { 200, 0 }, { 200, 30 }, { 140, 30 }),
                             .radius_m = 0 });
    char *fields = text_format("'protocol': 'survey', 'areas': [%d]", (int)area_id);
    json_t *mission = fleet_finish(fleet, fleet_ask(fleet, fields));
    const json_t *shots = json_object_get(mission, "shots");

    assert_state(mission, "done");
    assert_true(json_array_size(shots) > 10);
    for (size_t i = 0; i < json_array_size(shots); i++) {
        assert_near(above_ground_m(fleet, json_array_get(shots, i)), 40, 5.5);
    }
    json_decref(mission);
    free(fields);
    fleet_free(fleet);
}

TEST(it_does_not_land_in_place_on_a_steep_slope)
{
    static const struct geo_offset slope_and_top[] = { { 200, 0 }, { 300, 0 } };

    for (int is_on_top = 0; is_on_top <= 1; is_on_top++) {
        struct fleet *fleet = fleet_new((struct fleet_config){ 1, ON(HILL, slope_and_top) });

        fleet_ask(fleet, is_on_top ? "'points': [2]" : "'points': [1]");
        fleet_run_until_mode(fleet, 1, "MEASURING");
        assert_true(fleet_command(fleet, "land", 0, 1));
        fleet_run_until_all_down(fleet);
        assert_near(geo_distance_m(fleet_truth(fleet, 1).place, FLEET_ORIGIN), 300 * is_on_top, 3);
        fleet_free(fleet);
    }
}

TEST(a_wrong_pad_height_keeps_the_vehicle_down)
{
    const struct aircraft_config aircraft = { .pad_height_error_m = -4 };
    struct fleet *fleet =
        fleet_new((struct fleet_config){ 1, ON(HILL, UP_THE_HILL), .aircraft = &aircraft });

    fleet_ask(fleet, "'points': [5]");
    fleet_run_for(fleet, 60);
    assert_true(fleet_reports(fleet, 1, "hindrance", "has a pad-height of -4.0 m"));
    assert_true(fleet_reports(fleet, 1, "hindrance", "set pad-height = 0.0"));
    assert_int_equal(fleet->aircraft[0].takeoff_count, 0);
    fleet_free(fleet);
}

/* It must come down 100 m further than on level ground, which takes over a minute. */
TEST(the_battery_rule_counts_the_descent_to_a_low_pad)
{
    static const struct hill pit[] = { { { 0, 0 }, -90, 150 }, { .radius_m = 0 } };
    static const struct geo_offset rim[] = { { 160, 0 } };
    struct fleet *fleet = fleet_new((struct fleet_config){ 1, ON(pit, rim), .endurance_s = 600 });

    fleet_ask(fleet, "'points': [1], 'dwell': 5, 'linger': 600");
    fleet_run_until_mode(fleet, 1, "MEASURING");
    fleet_run_until_all_parked(fleet);
    assert_int_equal(fleet_count(fleet, "mission_event WHERE code = 'low_battery'"), 1);
    assert_true(reported(fleet, 1, "battery") >= 27);
    fleet_free(fleet);
}

TEST(real_vehicles_stay_down_until_the_site_is_declared_flat)
{
    struct fleet *fleet = fleet_new((struct fleet_config){ 1, .needs_known_ground = true });
    int64_t id = fleet_ask(fleet, "'points': [1], 'heightAboveGround': 25");
    struct error err;

    fleet_run_for(fleet, 30);
    assert_true(fleet_reports(fleet, 1, "hindrance", "run bandada site flat"));
    assert_int_equal(fleet->aircraft[0].takeoff_count, 0);
    assert_succeeds(terrain_declare_flat(fleet->db, true, &err), err);
    assert_all_measured(fleet, id, 1, "to measure at 25 m");
    fleet_free(fleet);
}

TEST(the_fleet_comes_home_if_the_site_is_no_longer_declared_flat)
{
    struct fleet *fleet = fleet_new((struct fleet_config){ 1, .needs_known_ground = true });
    struct error err;

    assert_succeeds(terrain_declare_flat(fleet->db, true, &err), err);
    fleet_ask(fleet, "'points': 'all', 'every': 1");
    fleet_run_until_mode(fleet, 1, "MEASURING");
    assert_succeeds(terrain_declare_flat(fleet->db, false, &err), err);
    fleet_run_for(fleet, 150);
    assert_false(fleet_has_any_armed(fleet));
    assert_int_equal(fleet_count(fleet, "mission_point WHERE last_time NOTNULL"), 1);
    fleet_free(fleet);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_autopilots_own_return_clears_the_hill_behind_it),
        cmocka_unit_test(a_leg_across_a_hill_goes_by_way_of_the_pad),
        cmocka_unit_test(refusals_name_the_numbers),
        cmocka_unit_test(a_point_over_a_pad_keeps_the_layer_spacing),
        cmocka_unit_test(a_detour_round_a_keep_out_area_counts),
        cmocka_unit_test(a_new_keep_out_area_never_leads_a_flying_vehicle_into_a_hill),
        cmocka_unit_test(the_band_allows_for_a_pad_height_that_is_a_little_wrong),
        cmocka_unit_test(a_policy_cannot_send_a_vehicle_that_is_too_low),
        cmocka_unit_test(a_vehicle_that_cannot_reach_every_point_stays_out_of_the_swarm),
        cmocka_unit_test(a_path_follows_a_slope_in_steps),
        cmocka_unit_test(a_survey_keeps_its_own_height_above_a_slope),
        cmocka_unit_test(it_does_not_land_in_place_on_a_steep_slope),
        cmocka_unit_test(a_wrong_pad_height_keeps_the_vehicle_down),
        cmocka_unit_test(the_battery_rule_counts_the_descent_to_a_low_pad),
        cmocka_unit_test(real_vehicles_stay_down_until_the_site_is_declared_flat),
        cmocka_unit_test(the_fleet_comes_home_if_the_site_is_no_longer_declared_flat),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
