/* How the ground flies a fleet over hills. Every step is also checked against the true ground, by
 * tests/support/rules/terrain_rules.c. */
#include <stdlib.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/mission/item_path.h"
#include "sql/db/query.h"
#include "sql/site/lift.h"
#include "sql/site/terrain.h"
#include "tests/support/flights.h"

/* The pads run eastwards from the origin. A hill is round and smooth, and a list of hills ends with
 * one that has no radius. */
struct hill {
    struct geo_offset centre;
    double height_m;
    double radius_m;
};

static const struct hill HILL[] = { { { 300, 0 }, 60, 200 }, { .radius_m = 0 } };
static const struct hill LEVEL[] = { { .radius_m = 0 } };

/* No level suits both. */
static const struct hill HILL_AND_VALLEY[] = { { { 200, 0 }, 60, 150 },
                                               { { -200, 0 }, -70, 150 },
                                               { .radius_m = 0 } };
static const struct geo_offset TOP_AND_BOTTOM[] = { { 200, 0 }, { -200, 0 }, { 200, 30 } };

static const struct geo_offset UP_THE_HILL[] = { { 60, 0 },   { 110, 60 },  { 150, -40 },
                                                 { 200, 30 }, { 250, -20 }, { 300, 0 },
                                                 { 80, 120 }, { 70, -90 } };

static double altitude_m(void *context, struct geo_point place)
{
    struct geo_offset spot = geo_between(FLEET_ORIGIN, place);
    double sum_m = FLEET_DATUM_M;

    for (const struct hill *hill = context; hill->radius_m > 0; hill++) {
        double share = fmin(plane_distance_m(spot, hill->centre) / hill->radius_m, 1);
        sum_m += hill->height_m * (1 + cos(M_PI * share)) / 2;
    }
    return sum_m;
}

static struct landscape landscape_of(const struct hill *hills)
{
    return (struct landscape){ altitude_m, (void *)hills };
}

#define ON(hills, list)                                                                            \
    .landscape = landscape_of(hills), .points = (list), .point_count = COUNT_OF(list),             \
    .layer_spacing_m = FLEET_LAYER_SPACING_M

static int32_t stored_lift_m(struct fleet *fleet)
{
    struct error err;
    int32_t lift_m;

    assert_succeeds(lift_load(fleet->db, &lift_m, &err), err);
    return lift_m;
}

/* 0 if the vehicle has no such field. */
static double reported(struct fleet *fleet, uint32_t id, const char *field)
{
    json_t *known = ground_fleet(fleet->ground);
    const json_t *drone = json_array_get(json_object_get(known, "drones"), id - 1);
    double value = json_number_value(json_object_get(drone, field));

    json_decref(known);
    return value;
}

static void assert_refused(struct fleet *fleet, const char *json, const char *words)
{
    struct error err;

    assert_int_equal(fleet_try_request(fleet, json, &err), 0);
    assert_contains(err.message, words);
}

static void assert_all_measured(struct fleet *fleet, int64_t id, size_t count, const char *words)
{
    json_t *mission = fleet_finish(fleet, id);

    assert_mentions(mission, words);
    assert_each_measured_once(fleet, mission, count);
}

static void run_until_airborne(struct fleet *fleet, uint32_t id, double north_m)
{
    int64_t until_ms = fleet->now_ms + 300000;

    while (geo_between(FLEET_ORIGIN, fleet_truth(fleet, id).place).north_m < north_m) {
        assert_true(fleet->now_ms < until_ms);
        fleet_run_for(fleet, 1);
    }
}

static double above_ground_m(const struct fleet *fleet, const json_t *measurement)
{
    const json_t *at = json_object_get(measurement, "position");
    const struct geo_point place = { json_number_value(json_object_get(at, "latitude")),
                                     json_number_value(json_object_get(at, "longitude")) };

    return FLEET_DATUM_M + json_number_value(json_object_get(at, "height")) -
           fleet_ground_m(fleet, place);
}

static void assert_read_above_ground(struct fleet *fleet, const json_t *mission, double wanted_m,
                                     double tolerance_m)
{
    const json_t *measurements = json_object_get(mission, "measurements");

    assert_state(mission, "done");
    assert_true(json_array_size(measurements) > 0);
    for (size_t i = 0; i < json_array_size(measurements); i++) {
        assert_near(above_ground_m(fleet, json_array_get(measurements, i)), wanted_m, tolerance_m);
    }
}

static void four_vehicles_share_a_site_with_60_m_of_relief(void **state)
{
    (void)state;
    struct fleet *fleet = fleet_new((struct fleet_config){ 4, ON(HILL, UP_THE_HILL) });

    assert_all_measured(fleet, fleet_ask(fleet, "'points': 'all', 'dwell': 60"),
                        COUNT_OF(UP_THE_HILL), "lift");
    for (size_t i = 0; i < 4; i++) {
        assert_int_equal(fleet->aircraft[i].takeoff_count, 1);
    }
    fleet_free(fleet);
}

static void a_level_model_leaves_the_layers_where_they_are(void **state)
{
    (void)state;
    struct fleet *fleet = fleet_new((struct fleet_config){ 1, ON(LEVEL, UP_THE_HILL) });

    assert_all_measured(fleet, fleet_ask(fleet, "'points': [1]"), 1, "flies to point 1 at 40 m");
    fleet_free(fleet);
}

static void the_autopilots_own_return_clears_the_hill_behind_it(void **state)
{
    (void)state;
    static const struct geo_offset behind[] = { { 500, 0 } };
    struct fleet *fleet = fleet_new((struct fleet_config){ 1, ON(HILL, behind) });

    fleet_ask(fleet, "'points': [1], 'heightAboveGround': 25, 'dwell': 60");
    fleet_run_until_mode(fleet, 1, "MEASURING");
    aircraft_kill(&fleet->aircraft[0]);
    fleet_run_until_all_down(fleet);
    assert_near(geo_distance_m(fleet_truth(fleet, 1).place, FLEET_ORIGIN), 0, 3);
    fleet_free(fleet);
}

static void points_that_need_two_lifts_are_flown_in_two_flights(void **state)
{
    (void)state;
    struct fleet *fleet =
        fleet_new((struct fleet_config){ 2, ON(HILL_AND_VALLEY, TOP_AND_BOTTOM) });
    json_t *mission =
        fleet_finish(fleet, fleet_ask(fleet, "'points': 'all', 'heightAboveGround': 30"));

    assert_mentions(mission, "Waiting for every vehicle to land");
    assert_read_above_ground(fleet, mission, 30, 1);
    assert_near(json_number_value(json_object_get(mission, "heightAboveGround")), 30, 0);
    assert_each_measured_once(fleet, mission, 3);
    fleet_free(fleet);
}

static void a_standing_request_does_not_keep_the_lift_from_other_work(void **state)
{
    (void)state;
    struct fleet *fleet =
        fleet_new((struct fleet_config){ 2, ON(HILL_AND_VALLEY, TOP_AND_BOTTOM) });

    fleet_ask(fleet, "'points': [1, 3], 'every': 1, 'vehicles': [1]");
    run_until_airborne(fleet, 1, 100);

    int64_t asked_ms = fleet->now_ms;
    assert_all_measured(fleet, fleet_ask(fleet, "'points': [2]"), 1, "The fleet's lift is now");
    assert_true(fleet->now_ms - asked_ms < 420000);
    fleet_free(fleet);
}

static void a_standing_request_comes_round_to_the_points_of_each_lift(void **state)
{
    (void)state;
    struct fleet *fleet = fleet_new(
        (struct fleet_config){ 1, ON(HILL_AND_VALLEY, TOP_AND_BOTTOM), .endurance_s = 3600 });

    fleet_ask(fleet, "'points': 'all', 'every': 1");
    fleet_run_for(fleet, 900);
    assert_int_equal(fleet_count(fleet, "mission_point WHERE last_time NOTNULL"), 3);
    fleet_free(fleet);
}

/* The hill is on neither point's line from the pad, and too high for any layer. */
static const struct hill BETWEEN[] = { { { 200, 0 }, 110, 70 }, { .radius_m = 0 } };
static const struct geo_offset EITHER_SIDE[] = { { 200, -160 }, { 200, 160 } };

static void a_leg_across_a_hill_goes_by_way_of_the_pad(void **state)
{
    (void)state;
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

static void refusals_name_the_numbers(void **state)
{
    (void)state;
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

static void a_point_over_a_pad_keeps_the_layer_spacing(void **state)
{
    (void)state;
    static const struct geo_offset over_pad[] = { { 0, 20 } };
    struct fleet_config config = { 2, ON(LEVEL, over_pad) };

    config.layer_spacing_m = 30;

    struct fleet *fleet = fleet_new(config);
    assert_refused(fleet, "{\"points\": [1], \"height\": 25}", "above the pad of vehicle 2");
    fleet_free(fleet);
}

static void a_detour_round_a_keep_out_area_counts(void **state)
{
    (void)state;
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

static void a_new_keep_out_area_never_leads_a_flying_vehicle_into_a_hill(void **state)
{
    (void)state;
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

/* The battery would not last at the top of the band, so only the lifts in between will do. */
static void the_lift_rises_to_clear_a_keep_out_areas_top(void **state)
{
    (void)state;
    static const struct geo_offset inside[] = { { 150, 0 } };
    struct fleet *fleet =
        fleet_new((struct fleet_config){ 1, ON(LEVEL, inside), .endurance_s = 350 });

    assert_true(
        fleet_add_area(fleet, (struct fleet_area){ KIND_KEEP_OUT, CORNERS({ 150, 0 }), 30, 60 }));
    assert_all_measured(fleet, fleet_ask(fleet, "'points': [1]"), 1, "flies to point 1 at 67 m");
    fleet_free(fleet);
}

static void a_restarted_ground_keeps_the_lift_of_a_silent_vehicle(void **state)
{
    (void)state;
    struct fleet *fleet =
        fleet_new((struct fleet_config){ 2, ON(HILL_AND_VALLEY, TOP_AND_BOTTOM) });

    fleet_ask(fleet, "'points': [1], 'dwell': 60, 'vehicles': [1]");
    run_until_airborne(fleet, 1, 150);

    int32_t lift_m = stored_lift_m(fleet);
    assert_true(lift_m > 40);
    fleet_cut_off(fleet, 1, true);
    fleet_restart_ground(fleet);
    fleet_run_for(fleet, 5);
    assert_near(reported(fleet, 2, "cruiseHeight"), 55 + lift_m, 0);

    int64_t id = fleet_ask(fleet, "'points': [2], 'vehicles': [2], 'priority': 1");
    while (fleet_truth(fleet, 1).armed) {
        assert_false(fleet_truth(fleet, 2).armed);
        assert_int_equal(stored_lift_m(fleet), lift_m);
        fleet_run_for(fleet, 1);
    }
    fleet_cut_off(fleet, 1, false);
    assert_all_measured(fleet, id, 1, "");
    fleet_free(fleet);
}

static void a_ground_that_has_lost_the_lift_takes_it_from_the_flying_vehicles(void **state)
{
    (void)state;
    struct fleet *fleet = fleet_new((struct fleet_config){ 2, ON(HILL, UP_THE_HILL) });
    int64_t id = fleet_ask(fleet, "'points': [6], 'vehicles': [1], 'dwell': 60");
    struct error err;

    fleet_run_until_mode(fleet, 1, "MEASURING");

    int32_t lift_m = stored_lift_m(fleet);
    fleet_kill_ground(fleet);
    assert_succeeds(lift_store(fleet->db, lift_m + 15, &err), err);
    fleet_restart_ground(fleet);
    fleet_run_for(fleet, 20);
    assert_int_equal(stored_lift_m(fleet), lift_m);
    assert_all_measured(fleet, id, 1, "");
    fleet_free(fleet);
}

/* The ground recalls the vehicle before it has heard which lift the vehicle has. The vehicle
 * refuses that height, and its autopilot returns. */
static void a_recall_from_a_restored_database_keeps_the_vehicles_own_height(void **state)
{
    (void)state;
    static const struct geo_offset behind[] = { { 400, 0 } };
    struct fleet *fleet = fleet_new((struct fleet_config){ 1, ON(HILL, behind) });
    struct error err;

    fleet_ask(fleet, "'points': [1], 'dwell': 60");
    fleet_run_until_mode(fleet, 1, "MEASURING");
    fleet_kill_ground(fleet);
    assert_succeeds(lift_store(fleet->db, 0, &err), err);
    assert_succeeds(
        db_execute(fleet->db, "UPDATE vehicle SET order_id = 0, duty = 'parked'", NULL, &err), err);
    fleet_restart_ground(fleet);
    fleet_run_until_all_down(fleet);
    assert_int_equal(fleet_count(fleet, "mission_event WHERE code = 'sent_home'"), 1);
    assert_true(fleet->least_above_ground_m >= 20);
    fleet_free(fleet);
}

static void a_vehicle_that_took_off_without_the_model_gets_no_work_after_a_restart(void **state)
{
    (void)state;
    struct fleet *fleet = fleet_new((struct fleet_config){ 1, ON(LEVEL, UP_THE_HILL) });
    struct error err;

    assert_succeeds(terrain_remove(fleet->db, &err), err);
    fleet_run_for(fleet, 10);

    int64_t id = fleet_ask(fleet, "'points': [4, 5, 6]");
    run_until_airborne(fleet, 1, 100);
    fleet_kill_ground(fleet);
    fleet_store_model(fleet, (struct fleet_model){ .cell_m = 20 });
    fleet_restart_ground(fleet);
    assert_all_measured(fleet, id, 3, "");
    assert_int_equal(fleet->aircraft[0].takeoff_count, 2);
    fleet_free(fleet);
}

/* The most vehicles could share the hilltop with a lift that leaves vehicle 1 too low. */
static void the_lift_suits_the_vehicle_that_has_the_equipment(void **state)
{
    (void)state;
    const struct aircraft_config aircraft[] = {
        { .has_camera = true }, { .pad = { 0, 20 } }, { .pad = { 0, 40 } }, { .pad = { 0, 60 } }
    };
    struct fleet *fleet =
        fleet_new((struct fleet_config){ 4, ON(HILL, UP_THE_HILL), .aircraft = aircraft });

    fleet_run_for(fleet, 30);

    json_t *mission = fleet_finish(fleet, fleet_ask(fleet, "'points': [6], 'protocol': 'photo'"));
    assert_state(mission, "done");
    json_decref(mission);
    fleet_free(fleet);
}

static void the_band_allows_for_a_pad_height_that_is_a_little_wrong(void **state)
{
    (void)state;
    const struct aircraft_config aircraft = { .pad_height_error_m = 2.9 };
    struct fleet *fleet =
        fleet_new((struct fleet_config){ 1, ON(HILL, UP_THE_HILL), .aircraft = &aircraft });

    fleet_run_for(fleet, 30);
    assert_refused(fleet, "{\"points\": [6], \"height\": 81}", "ask for a height of 84 m or more");
    assert_all_measured(fleet, fleet_ask(fleet, "'points': [6], 'heightAboveGround': 20"), 1, "");
    assert_true(fleet->least_above_ground_m >= 20);
    fleet_free(fleet);
}

static void no_vehicle_is_driven_until_the_lift_is_on_disk(void **state)
{
    (void)state;
    struct fleet *fleet = fleet_new((struct fleet_config){ 1, ON(HILL, UP_THE_HILL) });

    fleet_run_for(fleet, 30);

    double idle_m = reported(fleet, 1, "cruiseHeight");
    int32_t stored_m = stored_lift_m(fleet);
    struct error err;

    /* The restarted ground finds a lift that does not suit, and cannot store the right one. */
    fleet_kill_ground(fleet);
    assert_succeeds(lift_store(fleet->db, stored_m - 10, &err), err);
    fleet_restart_ground(fleet);
    ground_disk_break(&fleet->disk, DISK_FULL, 90000);
    fleet_run_for(fleet, 40);
    assert_near(reported(fleet, 1, "cruiseHeight"), idle_m, 0);
    assert_int_equal(stored_lift_m(fleet), stored_m - 10);
    fleet_drive(fleet, 1, (struct teleop_move){ .keys = "T" }, 20);
    assert_int_equal(fleet->aircraft[0].takeoff_count, 0);
    fleet_drive(fleet, 1, (struct teleop_move){ 0 }, 45);
    fleet_drive(fleet, 1, (struct teleop_move){ .keys = "T" }, 20);
    assert_int_equal(fleet->aircraft[0].takeoff_count, 1);
    fleet_free(fleet);
}

static void a_changed_model_waits_until_every_vehicle_is_down(void **state)
{
    (void)state;
    struct fleet *fleet = fleet_new((struct fleet_config){ 1, ON(HILL, UP_THE_HILL) });
    int64_t id = fleet_ask(fleet, "'points': [4, 5, 6]");
    struct error err;

    run_until_airborne(fleet, 1, 100);
    assert_succeeds(terrain_remove(fleet->db, &err), err);
    fleet_run_for(fleet, 2);
    assert_true(reported(fleet, 1, "cruiseHeight") > 80);
    fleet_store_model(fleet, (struct fleet_model){ .cell_m = 20 });
    fleet_run_for(fleet, 2);
    assert_true(fleet_reports(fleet, 1, "hindrance", "because the site has changed"));
    assert_all_measured(fleet, id, 3, "");
    assert_int_equal(fleet->aircraft[0].takeoff_count, 2);
    fleet_free(fleet);
}

static void a_point_that_a_changed_model_buries_is_given_up(void **state)
{
    (void)state;
    struct fleet *fleet = fleet_new((struct fleet_config){
        1, ON(HILL, UP_THE_HILL), .model = { landscape_of(LEVEL) }, .has_crew = true });
    int64_t id = fleet_ask(fleet, "'points': [1, 6], 'height': 50");

    fleet_store_model(fleet, (struct fleet_model){ landscape_of(HILL), 10 });
    fleet_run_for(fleet, 20);
    assert_true(fleet_command(fleet, "release", 0, 1));

    json_t *mission = fleet_finish(fleet, id);
    assert_mentions(mission, "Point 6 is given up: it would be flown at a height of 50 m over");
    assert_int_equal(json_integer_at(mission, "measuredCount"), 1);
    json_decref(mission);
    fleet_free(fleet);
}

static void a_policy_cannot_send_a_vehicle_that_is_too_low(void **state)
{
    (void)state;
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

static void a_swarm_flies_each_lift_in_turn(void **state)
{
    (void)state;
    struct fleet *fleet = fleet_new((struct fleet_config){ 3, ON(HILL_AND_VALLEY, TOP_AND_BOTTOM),
                                                           .shares_heights = true,
                                                           .forbids_emergency_landings = true });

    assert_refused(fleet, "{\"points\": [2], \"policy\": \"swarm\", \"vehicles\": [3]}",
                   "no room for vehicle 3's RTL height");
    assert_all_measured(fleet, fleet_ask(fleet, "'points': 'all', 'policy': 'swarm'"), 3,
                        "Waiting for every vehicle to land");
    fleet_free(fleet);
}

static void a_vehicle_that_cannot_reach_every_point_stays_out_of_the_swarm(void **state)
{
    (void)state;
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

static void a_path_follows_a_slope_in_steps(void **state)
{
    (void)state;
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

static void a_survey_keeps_its_own_height_above_a_slope(void **state)
{
    (void)state;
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

static void it_does_not_land_in_place_on_a_steep_slope(void **state)
{
    (void)state;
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

static void a_wrong_pad_height_keeps_the_vehicle_down(void **state)
{
    (void)state;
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
static void the_battery_rule_counts_the_descent_to_a_low_pad(void **state)
{
    (void)state;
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

static void keep_answer(void *context, const char *json, const struct error *refusal)
{
    *(json_t **)context = refusal ? json_string(refusal->message) : json_loads(json, 0, NULL);
}

static json_t *preview_of(struct fleet *fleet, const char *json)
{
    json_t *body = json_loads(json, 0, NULL);
    json_t *answer = NULL;

    ground_request(fleet->ground, fleet->now_ms, body,
                   (struct ground_caller){ .answer = keep_answer, .context = &answer });
    while (!answer) {
        fleet_run_for(fleet, 1);
    }
    json_decref(body);
    return answer;
}

static void a_preview_gives_the_lift_and_each_routes_profile(void **state)
{
    (void)state;
    struct fleet *fleet = fleet_new((struct fleet_config){ 4, ON(HILL, UP_THE_HILL) });

    fleet_run_for(fleet, 30);

    json_t *preview = preview_of(fleet, "{\"points\": [1, 7, 6], \"dryRun\": true, \"routes\": "
                                        "[{\"vehicle\": 2, \"points\": [6]}]}");
    const json_t *routes = json_object_get(preview, "routes");
    const json_t *profile = json_object_get(json_array_get(routes, 0), "profile");
    char *top = json_to_text(json_array_get(json_object_get(preview, "points"), 2));
    double cruise_m = 55 + (double)json_integer_at(preview, "lift");
    size_t visits = 0;

    assert_contains(top, "\"outOfReach\":[1]");
    assert_int_equal(json_array_size(routes), 1);
    assert_true(json_array_size(profile) > 60);
    for (size_t i = 1; i + 1 < json_array_size(profile); i++) {
        const json_t *sample = json_array_get(profile, i);

        assert_near(json_number_value(json_object_get(sample, "height")), cruise_m, 0);
        if (json_integer_at(sample, "pointId") == 6) {
            assert_near(json_number_value(json_object_get(sample, "ground")), 60, 0.5);
            assert_near(json_number_value(json_object_get(sample, "distance")), 300.7, 0.5);
            visits++;
        }
    }
    assert_int_equal(visits, 1);

    fleet_ask(fleet, "'points': [1, 7, 6]");
    fleet_run_for(fleet, 20);
    assert_int_equal(stored_lift_m(fleet), json_integer_at(preview, "lift"));
    free(top);
    json_decref(preview);
    fleet_free(fleet);
}

static void real_vehicles_stay_down_until_the_site_is_declared_flat(void **state)
{
    (void)state;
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

static void the_fleet_comes_home_if_the_site_is_no_longer_declared_flat(void **state)
{
    (void)state;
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
        cmocka_unit_test(four_vehicles_share_a_site_with_60_m_of_relief),
        cmocka_unit_test(a_level_model_leaves_the_layers_where_they_are),
        cmocka_unit_test(the_autopilots_own_return_clears_the_hill_behind_it),
        cmocka_unit_test(points_that_need_two_lifts_are_flown_in_two_flights),
        cmocka_unit_test(a_standing_request_does_not_keep_the_lift_from_other_work),
        cmocka_unit_test(a_standing_request_comes_round_to_the_points_of_each_lift),
        cmocka_unit_test(a_leg_across_a_hill_goes_by_way_of_the_pad),
        cmocka_unit_test(refusals_name_the_numbers),
        cmocka_unit_test(a_point_over_a_pad_keeps_the_layer_spacing),
        cmocka_unit_test(a_detour_round_a_keep_out_area_counts),
        cmocka_unit_test(a_new_keep_out_area_never_leads_a_flying_vehicle_into_a_hill),
        cmocka_unit_test(the_lift_rises_to_clear_a_keep_out_areas_top),
        cmocka_unit_test(a_restarted_ground_keeps_the_lift_of_a_silent_vehicle),
        cmocka_unit_test(a_ground_that_has_lost_the_lift_takes_it_from_the_flying_vehicles),
        cmocka_unit_test(a_recall_from_a_restored_database_keeps_the_vehicles_own_height),
        cmocka_unit_test(a_vehicle_that_took_off_without_the_model_gets_no_work_after_a_restart),
        cmocka_unit_test(the_lift_suits_the_vehicle_that_has_the_equipment),
        cmocka_unit_test(the_band_allows_for_a_pad_height_that_is_a_little_wrong),
        cmocka_unit_test(no_vehicle_is_driven_until_the_lift_is_on_disk),
        cmocka_unit_test(a_changed_model_waits_until_every_vehicle_is_down),
        cmocka_unit_test(a_point_that_a_changed_model_buries_is_given_up),
        cmocka_unit_test(a_policy_cannot_send_a_vehicle_that_is_too_low),
        cmocka_unit_test(a_swarm_flies_each_lift_in_turn),
        cmocka_unit_test(a_vehicle_that_cannot_reach_every_point_stays_out_of_the_swarm),
        cmocka_unit_test(a_path_follows_a_slope_in_steps),
        cmocka_unit_test(a_survey_keeps_its_own_height_above_a_slope),
        cmocka_unit_test(it_does_not_land_in_place_on_a_steep_slope),
        cmocka_unit_test(a_wrong_pad_height_keeps_the_vehicle_down),
        cmocka_unit_test(the_battery_rule_counts_the_descent_to_a_low_pad),
        cmocka_unit_test(a_preview_gives_the_lift_and_each_routes_profile),
        cmocka_unit_test(real_vehicles_stay_down_until_the_site_is_declared_flat),
        cmocka_unit_test(the_fleet_comes_home_if_the_site_is_no_longer_declared_flat),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
