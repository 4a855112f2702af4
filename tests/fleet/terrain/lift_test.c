/* How the ground chooses the fleet's lift, and keeps it through restarts and changes of model. */
#include "sql/db/query.h"
#include "sql/site/terrain.h"
#include "tests/fleet/terrain/round_hills.h"

static void run_until_airborne(struct fleet *fleet, uint32_t id, double north_m)
{
    int64_t until_ms = fleet->now_ms + 300000;

    while (geo_between(FLEET_ORIGIN, fleet_truth(fleet, id).place).north_m < north_m) {
        assert_true(fleet->now_ms < until_ms);
        fleet_run_for(fleet, 1);
    }
}

TEST(four_vehicles_share_a_site_with_60_m_of_relief)
{
    struct fleet *fleet = fleet_new((struct fleet_config){ 4, ON(HILL, UP_THE_HILL) });

    assert_all_measured(fleet, fleet_ask(fleet, "'points': 'all', 'dwell': 60"),
                        COUNT_OF(UP_THE_HILL), "lift");
    for (size_t i = 0; i < 4; i++) {
        assert_int_equal(fleet->aircraft[i].takeoff_count, 1);
    }
    fleet_free(fleet);
}

TEST(a_level_model_leaves_the_layers_where_they_are)
{
    struct fleet *fleet = fleet_new((struct fleet_config){ 1, ON(LEVEL, UP_THE_HILL) });

    assert_all_measured(fleet, fleet_ask(fleet, "'points': [1]"), 1, "flies to point 1 at 40 m");
    fleet_free(fleet);
}

TEST(points_that_need_two_lifts_are_flown_in_two_flights)
{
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

TEST(a_standing_request_does_not_keep_the_lift_from_other_work)
{
    struct fleet *fleet =
        fleet_new((struct fleet_config){ 2, ON(HILL_AND_VALLEY, TOP_AND_BOTTOM) });

    fleet_ask(fleet, "'points': [1, 3], 'every': 1, 'vehicles': [1]");
    run_until_airborne(fleet, 1, 100);

    int64_t asked_ms = fleet->now_ms;
    assert_all_measured(fleet, fleet_ask(fleet, "'points': [2]"), 1, "The fleet's lift is now");
    assert_true(fleet->now_ms - asked_ms < 420000);
    fleet_free(fleet);
}

TEST(a_standing_request_comes_round_to_the_points_of_each_lift)
{
    struct fleet *fleet = fleet_new(
        (struct fleet_config){ 1, ON(HILL_AND_VALLEY, TOP_AND_BOTTOM), .endurance_s = 3600 });

    fleet_ask(fleet, "'points': 'all', 'every': 1");
    fleet_run_for(fleet, 900);
    assert_int_equal(fleet_count(fleet, "mission_point WHERE last_time NOTNULL"), 3);
    fleet_free(fleet);
}

/* The battery would not last at the top of the band, so only the lifts in between will do. */
TEST(the_lift_rises_to_clear_a_keep_out_areas_top)
{
    static const struct geo_offset inside[] = { { 150, 0 } };
    struct fleet *fleet =
        fleet_new((struct fleet_config){ 1, ON(LEVEL, inside), .endurance_s = 350 });

    assert_true(
        fleet_add_area(fleet, (struct fleet_area){ KIND_KEEP_OUT, CORNERS({ 150, 0 }), 30, 60 }));
    assert_all_measured(fleet, fleet_ask(fleet, "'points': [1]"), 1, "flies to point 1 at 67 m");
    fleet_free(fleet);
}

TEST(a_restarted_ground_keeps_the_lift_of_a_silent_vehicle)
{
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

TEST(a_ground_that_has_lost_the_lift_takes_it_from_the_flying_vehicles)
{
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
TEST(a_recall_from_a_restored_database_keeps_the_vehicles_own_height)
{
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

TEST(a_vehicle_that_took_off_without_the_model_gets_no_work_after_a_restart)
{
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
TEST(the_lift_suits_the_vehicle_that_has_the_equipment)
{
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

TEST(no_vehicle_is_driven_until_the_lift_is_on_disk)
{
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

TEST(a_changed_model_waits_until_every_vehicle_is_down)
{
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

TEST(a_point_that_a_changed_model_buries_is_given_up)
{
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

TEST(a_swarm_flies_each_lift_in_turn)
{
    struct fleet *fleet = fleet_new((struct fleet_config){ 3, ON(HILL_AND_VALLEY, TOP_AND_BOTTOM),
                                                           .shares_heights = true,
                                                           .forbids_emergency_landings = true });

    assert_refused(fleet, "{\"points\": [2], \"policy\": \"swarm\", \"vehicles\": [3]}",
                   "no room for vehicle 3's RTL height");
    assert_all_measured(fleet, fleet_ask(fleet, "'points': 'all', 'policy': 'swarm'"), 3,
                        "Waiting for every vehicle to land");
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

TEST(a_preview_gives_the_lift_and_each_routes_profile)
{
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(four_vehicles_share_a_site_with_60_m_of_relief),
        cmocka_unit_test(a_level_model_leaves_the_layers_where_they_are),
        cmocka_unit_test(points_that_need_two_lifts_are_flown_in_two_flights),
        cmocka_unit_test(a_standing_request_does_not_keep_the_lift_from_other_work),
        cmocka_unit_test(a_standing_request_comes_round_to_the_points_of_each_lift),
        cmocka_unit_test(the_lift_rises_to_clear_a_keep_out_areas_top),
        cmocka_unit_test(a_restarted_ground_keeps_the_lift_of_a_silent_vehicle),
        cmocka_unit_test(a_ground_that_has_lost_the_lift_takes_it_from_the_flying_vehicles),
        cmocka_unit_test(a_recall_from_a_restored_database_keeps_the_vehicles_own_height),
        cmocka_unit_test(a_vehicle_that_took_off_without_the_model_gets_no_work_after_a_restart),
        cmocka_unit_test(the_lift_suits_the_vehicle_that_has_the_equipment),
        cmocka_unit_test(no_vehicle_is_driven_until_the_lift_is_on_disk),
        cmocka_unit_test(a_changed_model_waits_until_every_vehicle_is_down),
        cmocka_unit_test(a_point_that_a_changed_model_buries_is_given_up),
        cmocka_unit_test(a_swarm_flies_each_lift_in_turn),
        cmocka_unit_test(a_preview_gives_the_lift_and_each_routes_profile),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
