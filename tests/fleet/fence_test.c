/* Fences and keep-out areas, on the in-process fleet. rules.c fails any flight out of bounds. */
#include <stdio.h>

#include "core/base/memory.h"
#include "core/site/site_json.h"
#include "sql/db/query.h"
#include "sql/site/site.h"
#include "tests/support/flights.h"
#include "vehicle/sim/arducopter/state.h"

/* Pads are at 0, 0 and eastwards; point 16 is 240 m north of the first. */
#define WALL_AT(north_m)                                                                           \
    {                                                                                              \
        KIND_KEEP_OUT,                                                                             \
            CORNERS({ north_m, -100 }, { north_m, 200 }, { (north_m) + 10, 200 },                  \
                    { (north_m) + 10, -100 }),                                                     \
            .top_m = 0                                                                             \
    }

static void draw(struct fleet *fleet, struct fleet_area area)
{
    assert_true(fleet_add_area(fleet, area) > 0);
}

static struct fleet *fleet_within(size_t vehicle_count, struct fleet_area area)
{
    struct fleet *fleet = fleet_of(vehicle_count);

    draw(fleet, area);
    fleet_run_for(fleet, 5);
    FOR_EACH_AIRCRAFT (aircraft, fleet) {
        assert_false(aircraft->may_be_out_of_bounds);
    }
    return fleet;
}

static double north_m(const struct fleet *fleet, uint32_t id)
{
    return geo_between(FLEET_ORIGIN, fleet_truth(fleet, id).place).north_m;
}

static void run_until_north_of(struct fleet *fleet, uint32_t id, double metres)
{
    while (north_m(fleet, id) < metres) {
        fleet_run_until(fleet, fleet->now_ms + 100);
    }
}

static void assert_refused(struct fleet *fleet, const char *json, const char *reason)
{
    struct error err;

    assert_int_equal(fleet_try_request(fleet, json, &err), 0);
    assert_contains(err.message, reason);
}

TEST(routes_out_and_home_go_round_a_wall_and_a_concave_fence)
{
    struct fleet *fleet = fleet_within(3, (struct fleet_area)WALL_AT(145));

    draw(fleet, (struct fleet_area){ KIND_FENCE,
                                     CORNERS({ -40, -150 }, { 300, -150 }, { 300, 80 }, { 200, 90 },
                                             { 300, 100 }, { 300, 300 }, { -40, 300 }),
                                     .top_m = 0 });
    fleet_run_for(fleet, 5);
    assert_each_measured_once(fleet, fleet_finish(fleet, fleet_request(fleet, TEN_POINTS)), 10);
    rules_check_all_on_their_pads(fleet);
    fleet_free(fleet);
}

TEST(returns_after_a_lost_link_or_a_dead_computer_go_round_the_zones)
{
    for (int is_dead = 0; is_dead < 2; is_dead++) {
        struct fleet *fleet = fleet_within(1, (struct fleet_area)WALL_AT(145));

        fleet_request(fleet, "[16]");
        fleet_run_until_mode(fleet, 1, "MEASURING");
        if (is_dead) {
            aircraft_kill(&fleet->aircraft[0]);
        } else {
            fleet_cut_off(fleet, 1, true);
        }
        fleet_run_for(fleet, 200);
        rules_check_all_on_their_pads(fleet);
        fleet_free(fleet);
    }
}

TEST(a_point_that_cannot_be_reached_is_refused_with_the_reason)
{
    struct fleet *fleet = fleet_within(
        2, (struct fleet_area){ KIND_FENCE,
                                CORNERS({ -40, -40 }, { 243, -40 }, { 243, 200 }, { -40, 200 }),
                                .top_m = 0 });

    draw(fleet, (struct fleet_area){ KIND_KEEP_OUT, CORNERS({ 60, 60 }), 20, 42 });
    draw(fleet, (struct fleet_area)WALL_AT(145));
    assert_refused(fleet, "[1, 5]", "point 5 (5) is outside the fence '1'");
    assert_refused(fleet, "[16]", "less than 5 m from the edge of the fence");
    assert_refused(fleet, "[11]", "cut off from the pads");
    assert_refused(fleet, "{\"points\": [2], \"vehicles\": [1]}", "inside the keep-out area '2'");
    assert_refused(fleet, "{\"points\": [2], \"height\": 30}", "inside the keep-out area '2'");
    assert_refused(fleet, "[{\"latitude\": 37.095, \"longitude\": -2.3584, \"height\": 2}]",
                   "has a height of 2 m");
    fleet_free(fleet);
}

TEST(every_policy_leaves_a_point_over_a_tower_or_high_up_to_a_vehicle_that_may_go_there)
{
    static const char *const policies[] = { "first-free", "nearest", "fastest", "freshest" };

    for (size_t i = 0; i < sizeof policies / sizeof *policies; i++) {
        struct fleet *fleet =
            fleet_within(3, (struct fleet_area){ KIND_KEEP_OUT, CORNERS({ 60, 0 }), 20, 42 });
        json_t *high = json_pack("{s:i}", "height", 75);
        char request[80];
        struct error err;

        assert_true(json_discard(site_part_change(fleet->db, KIND_POINT, 7, high, &err)));
        snprintf(request, sizeof request, "{\"points\": [1, 7, 6, 3], \"policy\": \"%s\"}",
                 policies[i]);
        json_t *mission = fleet_finish(fleet, fleet_request(fleet, request));
        assert_false(json_is_true(json_object_get(mission, "policyFailed")));
        assert_mentions(mission, "Vehicle 3 flies to point 7 at 60 m, to measure at 75 m");
        assert_each_measured_once(fleet, mission, 4);
        json_decref(high);
        fleet_free(fleet);
    }
}

/* More masts than an autopilot stores, in short rows between the points. */
static struct geo_offset mast_at(int index)
{
    int row = index / 12;

    return (struct geo_offset){ 90 + 60 * (row % 3) + index % 3,
                                (row < 3 ? -75 : 70) + 9 * (index % 12) };
}

enum { MAST_COUNT = 72 };

static struct fleet *fleet_among_masts(size_t vehicle_count)
{
    struct fleet *fleet = fleet_of(vehicle_count);
    struct site site = { 0 };
    struct error err;

    for (int i = 0; i < MAST_COUNT; i++) {
        struct site_area mast = { .kind = KIND_KEEP_OUT, .radius_m = 3 };
        shape_add_corner(&mast.shape, geo_moved(FLEET_ORIGIN, mast_at(i)), 0, &err);
        assert_succeeds(site_add_area(&site, &mast, &err), err);
    }
    assert_succeeds(site_store(fleet->db, &site, false, &(struct site_changes){ 0 }, &err), err);
    site_free(&site);
    draw(fleet, (struct fleet_area){ KIND_FENCE, CORNERS({ 120, 60 }), .radius_m = 400 });
    fleet_run_for(fleet, 15);
    return fleet;
}

/* Returns the closest approach to the centre of any mast. */
static double fly_among_masts(struct fleet *fleet, size_t vehicle_count, int seconds)
{
    double least_m = INFINITY;

    for (int step = 0; step < 5 * seconds; step++) {
        fleet_run_until(fleet, fleet->now_ms + 200);
        for (uint32_t id = 1; id <= vehicle_count; id++) {
            struct geo_offset spot = geo_between(FLEET_ORIGIN, fleet_truth(fleet, id).place);
            for (int i = 0; i < MAST_COUNT; i++) {
                least_m = fmin(least_m, plane_distance_m(spot, mast_at(i)));
            }
        }
    }
    return least_m;
}

TEST(a_fleet_flies_among_more_masts_than_an_autopilot_stores)
{
    struct fleet *fleet = fleet_among_masts(3);
    int64_t mission_id = fleet_request(fleet, TEN_POINTS);

    assert_in_range(fly_among_masts(fleet, 3, 400), 3 + 3, 15);
    assert_each_measured_once(fleet, fleet_finish(fleet, mission_id), 10);
    rules_check_all_on_their_pads(fleet);
    fleet_free(fleet);
}

/* Sixteen masts have 96 turning points, which can take 48 KB. */
static void draw_row_of_masts(struct fleet *fleet, int count)
{
    struct site site = { 0 };
    struct error err;

    for (int i = 0; i < count; i++) {
        struct site_area mast = { .kind = KIND_KEEP_OUT, .radius_m = 3 };
        shape_add_corner(&mast.shape, geo_moved(FLEET_ORIGIN, (struct geo_offset){ 40 * i, -200 }),
                         0, &err);
        assert_succeeds(site_add_area(&site, &mast, &err), err);
    }
    assert_succeeds(site_store(fleet->db, &site, false, &(struct site_changes){ 0 }, &err), err);
    site_free(&site);
}

TEST(a_vehicle_whose_autopilot_lacks_the_memory_for_the_zones_stays_down)
{
    struct fleet *fleet = fleet_of(2);
    struct error err;

    fleet->aircraft[0].copter->config.free_bytes = 47 * 1024;
    fleet->aircraft[1].copter->config.free_bytes = 48 * 1024;
    draw_row_of_masts(fleet, 16);
    fleet_run_for(fleet, 15);
    assert_each_measured_once(fleet, fleet_finish(fleet, fleet_request(fleet, "[1, 2]")), 2);
    assert_true(fleet_reports(fleet, 1, "hindrance", "draw fewer circles and corners"));
    assert_int_equal(fleet->aircraft[0].takeoff_count, 0);

    assert_succeeds(site_part_remove(fleet->db, KIND_AREA, 16, &err), err);
    fleet_run_for(fleet, 15);
    assert_each_measured_once(
        fleet, fleet_finish(fleet, fleet_request(fleet, "{\"points\": [3], \"vehicles\": [1]}")),
        1);
    fleet_free(fleet);
}

TEST(a_flying_vehicle_takes_new_zones_only_if_its_autopilot_has_the_memory)
{
    for (int has_memory = 0; has_memory < 2; has_memory++) {
        struct fleet *fleet = fleet_of(1);

        fleet->aircraft[0].copter->config.free_bytes = has_memory ? 0 : 20 * 1024;
        fleet_request(fleet, "[16]");
        run_until_north_of(fleet, 1, 90);
        draw_row_of_masts(fleet, 16);
        fleet_run_for(fleet, 9);
        assert_int_equal(fleet_has_acknowledged_zones(fleet, 1), has_memory);
        assert_int_equal(fleet->aircraft[0].copter->fence.zones.count, has_memory ? 16 : 0);
        fleet_run_for(fleet, 240);
        rules_check_all_on_their_pads(fleet);
        fleet_free(fleet);
    }
}

static int64_t zones_revision(struct fleet *fleet)
{
    int64_t revision;
    struct error err;

    assert_succeeds(areas_revision(fleet->db, &revision, &err), err);
    return revision;
}

static void store_point(struct fleet *fleet, struct geo_point place, const char *expected_note)
{
    struct site site = { 0 };
    struct error err;

    assert_succeeds(site_add_point(&site, &(struct site_point){ 99, .place = place }, &err), err);
    assert_succeeds(site_store(fleet->db, &site, false, &(struct site_changes){ 0 }, &err), err);

    json_t *listed = site_notes_to_json(&site);
    char *notes = json_to_text(listed);
    assert_contains(notes, expected_note);
    free(notes);
    json_decref(listed);
    site_free(&site);
}

TEST(simpler_zones_make_room_for_a_new_point_only_while_the_fleet_is_down)
{
    struct geo_offset corners[400];
    struct geo_point lost = GEO_NOWHERE;
    struct error err;

    for (size_t i = 0; i < COUNT_OF(corners); i++) {
        double angle = M_PI * (double)i / 200;
        corners[i] = plane_moved((struct geo_offset){ 120, 60 }, angle, 400 + 30 * cos(40 * angle));
    }
    struct fleet *fleet = fleet_of(1);
    draw(fleet, (struct fleet_area){ KIND_FENCE, corners, .corner_count = COUNT_OF(corners) });
    fleet_run_for(fleet, 15);
    for (int lobe = 0; lobe < 40; lobe++) {
        struct geo_point place = geo_moved(
            FLEET_ORIGIN, plane_moved((struct geo_offset){ 120, 60 }, lobe * M_PI / 20, 415));
        lost = zones_edge_distance_m(&fleet->zones, place, 40) < 0 ? place : lost;
    }
    int64_t revision = zones_revision(fleet);
    int64_t mission_id = fleet_request(fleet, "[16]");

    run_until_north_of(fleet, 1, 90);
    store_point(fleet, geo_moved(FLEET_ORIGIN, (struct geo_offset){ 50, 50 }), "[]");
    store_point(fleet, lost, "while a vehicle is flying");
    assert_int_equal(zones_revision(fleet), revision);
    assert_refused(fleet, "[99]", "the site's own shapes allow it");
    assert_each_measured_once(fleet, fleet_finish(fleet, mission_id), 1);

    store_point(fleet, lost, "redrawn");
    assert_int_equal(zones_revision(fleet), revision + 1);
    fleet_run_for(fleet, 2);
    assert_succeeds(fleet_try_request(fleet, "[99]", &err), err);
    fleet_free(fleet);
}

/* Version 0.1.0 stored this, which is 2 bytes more than an autopilot does. */
TEST(a_fence_of_seventy_corners_with_no_stored_zones_opens_whole_and_is_flown)
{
    struct geo_offset corners[70];
    struct fleet *fleet = fleet_of(1);
    struct site site = { 0 };
    struct error err;

    for (size_t i = 0; i < COUNT_OF(corners); i++) {
        corners[i] = plane_moved((struct geo_offset){ 120, 60 }, M_PI * (double)i / 35, 300);
    }
    draw(fleet, (struct fleet_area){ KIND_FENCE, corners, .corner_count = COUNT_OF(corners) });
    assert_succeeds(db_execute(fleet->db, "DELETE FROM flown_zone", NULL, &err), err);
    fleet_run_for(fleet, 15);
    assert_succeeds(site_load(fleet->db, false, &site, &err), err);
    assert_int_equal(site.areas[0].shape.count, 70 + 1); /* the first corner ends the ring */
    assert_int_equal(fleet->aircraft[0].copter->fence.zones.corner_count, 69);
    assert_each_measured_once(fleet, fleet_finish(fleet, fleet_request(fleet, "[16]")), 1);
    site_free(&site);
    fleet_free(fleet);
}

static void change_area(struct fleet *fleet, int64_t id, json_t *changes)
{
    struct error err;

    assert_succeeds(json_discard(site_part_change(fleet->db, KIND_AREA, id, changes, &err)), err);
    json_decref(changes);
}

static bool stored_zones_forbid(struct fleet *fleet, struct geo_offset spot, double height_m)
{
    struct zones zones;
    struct error err;

    assert_succeeds(geofence_load_zones(fleet->db, &zones, &err), err);
    return zones_edge_distance_m(&zones, geo_moved(FLEET_ORIGIN, spot), height_m) < 0;
}

TEST(the_stored_zones_follow_every_kind_of_edit)
{
    const struct geo_offset spot = { 120, -200 };
    struct fleet *fleet = fleet_among_masts(1);
    int64_t id =
        fleet_add_area(fleet, (struct fleet_area){ KIND_KEEP_OUT, CORNERS({ 120, -250 }), 10, 20 });
    struct error err;

    assert_false(stored_zones_forbid(fleet, spot, 0));
    change_area(fleet, id, json_pack("{s:i}", "radius", 60));
    assert_true(stored_zones_forbid(fleet, spot, 0));
    assert_false(stored_zones_forbid(fleet, spot, 60));
    change_area(fleet, id, json_pack("{s:i}", "top", 80));
    assert_true(stored_zones_forbid(fleet, spot, 60));
    change_area(fleet, id, json_pack("{s:i}", "radius", 10));
    change_area(fleet, id,
                json_pack("{s:f}", "longitude", geo_moved(FLEET_ORIGIN, spot).longitude_deg));
    assert_true(stored_zones_forbid(fleet, spot, 0));

    /* A mast outside the fence is left out, and must come back when the fence goes. */
    draw(fleet, (struct fleet_area){ KIND_KEEP_OUT, CORNERS({ 900, 900 }), 10, 0 });
    assert_succeeds(site_part_remove(fleet->db, KIND_AREA, MAST_COUNT + 1, &err), err);
    assert_true(stored_zones_forbid(fleet, (struct geo_offset){ 900, 900 }, 0));
    assert_false(stored_zones_forbid(fleet, (struct geo_offset){ -900, 900 }, 0));
    fleet_free(fleet);
}

TEST(a_policys_flight_times_count_the_detour)
{
    struct fleet *fleet = fleet_within(
        1, (struct fleet_area){ KIND_KEEP_OUT,
                                CORNERS({ 25, -300 }, { 25, 150 }, { 35, 150 }, { 35, -300 }),
                                .top_m = 0 });
    json_t *mission =
        fleet_finish(fleet, fleet_request(fleet, "{\"points\": [1, 5], \"policy\": \"nearest\"}"));

    assert_int_equal(
        json_integer_at(json_array_get(json_object_get(mission, "measurements"), 0), "pointId"), 5);
    json_decref(mission);
    fleet_free(fleet);
}

TEST(a_wall_that_is_drawn_across_a_flight_is_gone_round_outwards_and_homewards)
{
    struct fleet *fleet = fleet_of(1);
    int64_t mission_id = fleet_request(fleet, "[16]");

    run_until_north_of(fleet, 1, 90);
    draw(fleet, (struct fleet_area)WALL_AT(145));
    fleet->aircraft[0].may_be_out_of_bounds = false;
    fleet_run_until_mode(fleet, 1, "RETURNING");
    while (north_m(fleet, 1) > 120) {
        fleet_run_until(fleet, fleet->now_ms + 100);
    }
    draw(fleet, (struct fleet_area){ KIND_KEEP_OUT, CORNERS({ 40, -35 }), 25, 0 });
    fleet->aircraft[0].may_be_out_of_bounds = false;
    assert_each_measured_once(fleet, fleet_finish(fleet, mission_id), 1);
    rules_check_all_on_their_pads(fleet);
    fleet_free(fleet);
}

TEST(a_zone_change_elsewhere_leaves_a_returning_vehicle_on_its_detour)
{
    for (int changed_at_m = 200; changed_at_m > 140; changed_at_m -= 12) {
        struct fleet *fleet = fleet_within(1, (struct fleet_area)WALL_AT(145));

        fleet_request(fleet, "[16]");
        fleet_run_until_mode(fleet, 1, "MEASURING");
        aircraft_kill(&fleet->aircraft[0]);
        fleet_run_for(fleet, 11);
        aircraft_boot(&fleet->aircraft[0]);
        while (north_m(fleet, 1) > changed_at_m) {
            fleet_run_until(fleet, fleet->now_ms + 100);
        }
        draw(fleet, (struct fleet_area){ KIND_KEEP_OUT, CORNERS({ 900, 900 }), 25, 0 });
        fleet->aircraft[0].may_be_out_of_bounds = false;
        while (fleet_truth(fleet, 1).armed) {
            fleet_run_for(fleet, 1);
        }
        rules_check_all_on_their_pads(fleet);
        fleet_free(fleet);
    }
}

TEST(after_a_breach_a_vehicle_comes_home_or_lands_in_time_if_its_computer_is_dead)
{
    for (int is_dead = 0; is_dead < 2; is_dead++) {
        struct fleet *fleet =
            fleet_within(1, (struct fleet_area){ KIND_KEEP_OUT, CORNERS({ 210, 0 }), 20, 0 });
        struct aircraft *aircraft = &fleet->aircraft[0];

        fleet_request(fleet, "[16]");
        fleet_run_until_mode(fleet, 1, "MEASURING");
        if (is_dead) {
            aircraft_kill(aircraft);
            aircraft->is_piloted = aircraft->has_lost_computer =
                true; /* exempt: it must use its reserve */
        }
        aircraft->copter->airframe.position_m.north -= 9; /* a gust */
        fleet->zones_changed_ms = fleet->now_ms;
        aircraft->may_be_out_of_bounds = true;
        while (aircraft->truth.armed) {
            fleet_run_for(fleet, 1);
        }
        assert_true(aircraft->lowest_battery_pct > 1);
        assert_near(north_m(fleet, 1), is_dead ? 231 : 0, 2);
        fleet_free(fleet);
    }
}

TEST(a_vehicle_parked_out_of_bounds_does_not_make_a_point_reachable)
{
    struct fleet *fleet = fleet_of(2);

    draw(fleet, (struct fleet_area){ KIND_FENCE,
                                     CORNERS({ -40, 10 }, { 300, 10 }, { 300, 150 }, { -40, 150 }),
                                     .top_m = 0 });
    draw(fleet, (struct fleet_area)WALL_AT(145));
    assert_refused(fleet, "[17]", "cut off from the pads");
    fleet_free(fleet);
}

TEST(a_vehicle_inside_a_new_keep_out_area_leaves_and_its_point_is_given_up)
{
    struct fleet *fleet = fleet_of(1);
    int64_t mission_id = fleet_request(fleet, "[16]");

    fleet_run_until_mode(fleet, 1, "MEASURING");
    assert_int_equal(
        fleet_add_area(fleet, (struct fleet_area){ KIND_KEEP_OUT, CORNERS({ 0, 0 }), 30, 0 }), 0);
    draw(fleet, (struct fleet_area){ KIND_KEEP_OUT, CORNERS({ 230, 0 }), 50, 0 });

    json_t *mission = fleet_finish(fleet, mission_id);
    assert_mentions(mission, "Point 16 is given up: it is inside the keep-out area");
    assert_state(mission, "failed");
    json_decref(mission);
    rules_check_all_on_their_pads(fleet);
    fleet_free(fleet);
}

TEST(a_vehicle_that_has_not_acknowledged_new_zones_is_reported_and_gets_no_work)
{
    struct fleet *fleet = fleet_of(2);
    int64_t mission_id = fleet_request(fleet, "{\"points\": [16], \"vehicles\": [1]}");

    run_until_north_of(fleet, 1, 30);
    fleet->channel.antennas[1].is_deaf = fleet->channel.antennas[2].is_deaf = true;
    draw(fleet, (struct fleet_area)WALL_AT(145));
    fleet_run_for(fleet, 2);
    assert_true(fleet_reports(fleet, 2, "hindrance", "has not acknowledged the fence"));
    assert_false(fleet_has_acknowledged_zones(fleet, 1));
    fleet_run_for(fleet, 12);
    fleet_cut_off(fleet, 1, false);

    json_t *mission = fleet_finish(fleet, mission_id);
    assert_mentions(mission, "Vehicle 1 has not acknowledged the changed fence");
    assert_each_measured_once(fleet, mission, 1);
    fleet_free(fleet);
}

TEST(a_vehicle_that_new_zones_cut_off_from_its_pad_returns_under_the_old_zones)
{
    struct fleet *fleet = fleet_within(
        1, (struct fleet_area){ KIND_FENCE,
                                CORNERS({ -40, -40 }, { 300, -40 }, { 300, 100 }, { -40, 100 }),
                                .top_m = 0 });
    int64_t mission_id = fleet_request(fleet, "[16]");

    fleet_run_until_mode(fleet, 1, "MEASURING");
    draw(fleet, (struct fleet_area)WALL_AT(145));

    json_t *mission = fleet_finish(fleet, mission_id);
    assert_mentions(mission, "the changed fence leaves it no route home");
    json_decref(mission);
    rules_check_all_on_their_pads(fleet);
    fleet_free(fleet);
}

TEST(a_detour_keeps_off_the_pad_of_a_higher_vehicle)
{
    /* The detour round the wall's eastern end leads straight over the second pad. */
    const struct aircraft_config aircraft[] = { { .pad = { 0, 0 } }, { .pad = { 138, 57 } } };
    struct fleet *fleet =
        fleet_new((struct fleet_config){ .vehicle_count = 2, .aircraft = aircraft });

    draw(fleet, (struct fleet_area){
                    KIND_KEEP_OUT, CORNERS({ 145, -200 }, { 145, 50 }, { 155, 50 }, { 155, -200 }),
                    .top_m = 0 });
    fleet_run_for(fleet, 5);

    json_t *mission = fleet_finish(fleet, fleet_request(fleet, FIRST_FREE("[16, 20]")));
    assert_mentions(mission, "Vehicle 2 is not cleared for point 20");
    assert_each_measured_once(fleet, mission, 2);
    fleet_free(fleet);
}

TEST(a_vehicle_that_stands_out_of_bounds_or_off_its_pad_stays_there)
{
    struct fleet *fleet = fleet_of(3);
    struct geo_point elsewhere = geo_moved(FLEET_ORIGIN, (struct geo_offset){ -30, 20 });
    json_t *pad = json_pack("{s:f, s:f}", "latitude", elsewhere.latitude_deg, "longitude",
                            elsewhere.longitude_deg);
    struct error err;

    draw(fleet, (struct fleet_area){ KIND_KEEP_OUT, CORNERS({ 0, 0 }), 8, 20 });
    assert_true(json_discard(site_part_change(fleet->db, KIND_PAD, 2, pad, &err)));
    assert_each_measured_once(fleet, fleet_finish(fleet, fleet_request(fleet, "[1, 2, 3]")), 3);
    assert_true(fleet_reports(fleet, 1, "hindrance", "in a keep-out area"));
    assert_true(fleet_reports(fleet, 2, "hindrance", "from the pad that the site has for it"));
    assert_int_equal(fleet->aircraft[0].takeoff_count + fleet->aircraft[1].takeoff_count, 0);
    json_decref(pad);
    fleet_free(fleet);
}

TEST(a_vehicle_does_not_land_in_a_low_keep_out_area_that_it_may_fly_over)
{
    struct fleet *fleet =
        fleet_within(1, (struct fleet_area){ KIND_KEEP_OUT, CORNERS({ 240, 0 }), 30, 10 });

    fleet_request(fleet, "[16]");
    fleet_run_until_mode(fleet, 1, "MEASURING");
    assert_true(fleet_command(fleet, "land", 0, 1));
    fleet_run_for(fleet, 120);
    rules_check_all_on_their_pads(fleet);
    fleet_free(fleet);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(routes_out_and_home_go_round_a_wall_and_a_concave_fence),
        cmocka_unit_test(returns_after_a_lost_link_or_a_dead_computer_go_round_the_zones),
        cmocka_unit_test(a_point_that_cannot_be_reached_is_refused_with_the_reason),
        cmocka_unit_test(
            every_policy_leaves_a_point_over_a_tower_or_high_up_to_a_vehicle_that_may_go_there),
        cmocka_unit_test(a_fleet_flies_among_more_masts_than_an_autopilot_stores),
        cmocka_unit_test(a_vehicle_whose_autopilot_lacks_the_memory_for_the_zones_stays_down),
        cmocka_unit_test(a_flying_vehicle_takes_new_zones_only_if_its_autopilot_has_the_memory),
        cmocka_unit_test(simpler_zones_make_room_for_a_new_point_only_while_the_fleet_is_down),
        cmocka_unit_test(a_fence_of_seventy_corners_with_no_stored_zones_opens_whole_and_is_flown),
        cmocka_unit_test(the_stored_zones_follow_every_kind_of_edit),
        cmocka_unit_test(a_policys_flight_times_count_the_detour),
        cmocka_unit_test(a_wall_that_is_drawn_across_a_flight_is_gone_round_outwards_and_homewards),
        cmocka_unit_test(a_zone_change_elsewhere_leaves_a_returning_vehicle_on_its_detour),
        cmocka_unit_test(
            after_a_breach_a_vehicle_comes_home_or_lands_in_time_if_its_computer_is_dead),
        cmocka_unit_test(a_vehicle_parked_out_of_bounds_does_not_make_a_point_reachable),
        cmocka_unit_test(a_vehicle_inside_a_new_keep_out_area_leaves_and_its_point_is_given_up),
        cmocka_unit_test(
            a_vehicle_that_has_not_acknowledged_new_zones_is_reported_and_gets_no_work),
        cmocka_unit_test(a_vehicle_that_new_zones_cut_off_from_its_pad_returns_under_the_old_zones),
        cmocka_unit_test(a_detour_keeps_off_the_pad_of_a_higher_vehicle),
        cmocka_unit_test(a_vehicle_that_stands_out_of_bounds_or_off_its_pad_stays_there),
        cmocka_unit_test(a_vehicle_does_not_land_in_a_low_keep_out_area_that_it_may_fly_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
