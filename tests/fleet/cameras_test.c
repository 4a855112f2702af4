/* The shipped protocols that take pictures, judged by the shots that are stored. */
#include "core/base/text.h"
#include "sql/results/shots.h"
#include "tests/support/flights.h"
#include "tests/support/stubs.h"

/* Of the simulated camera. */
static const double HORIZONTAL_FOV_DEG = 74;
static const double VERTICAL_FOV_DEG = 53;

/* The area lies north of the pads, and is longest from south to north. */
enum { SOUTH_M = 60, NORTH_M = 210, WEST_M = 0, EAST_M = 75, MOST_SHOTS = 500 };

static const struct sensor_configs NO_SENSORS;

static const struct aircraft_config WITH_CAMERAS[] = {
    { .pad = { 0, 0 }, .has_camera = true, .sensors = &NO_SENSORS },
    { .pad = { 0, 30 }, .has_camera = true },
};

struct footprint {
    struct geo_offset centre;
    double cosine, sine; /* of the yaw */
    double length_m, width_m;
};

static double number_at(const json_t *shot, const char *part, const char *key)
{
    return json_number_value(json_object_get(json_object_get(shot, part), key));
}

static json_t *shots_of(struct fleet *fleet, int64_t mission_id)
{
    struct shot_cursor cursor = { 0 };
    struct error err;
    json_t *shots = shots_next_page(fleet->db, mission_id, &cursor, &err);

    assert_true(shots && cursor.is_at_end);
    return shots;
}

static struct footprint footprint_of(const json_t *shot)
{
    const struct geo_point place = { number_at(shot, "position", "latitude"),
                                     number_at(shot, "position", "longitude") };
    double height_m = number_at(shot, "position", "height");
    double yaw_rad = geo_radians(number_at(shot, "attitude", "yaw"));

    assert_near(number_at(shot, "attitude", "pitch"), -90, 1);
    return (struct footprint){ geo_between(FLEET_ORIGIN, place), cos(yaw_rad), sin(yaw_rad),
                               2 * height_m * tan(geo_radians(VERTICAL_FOV_DEG / 2)),
                               2 * height_m * tan(geo_radians(HORIZONTAL_FOV_DEG / 2)) };
}

static bool shows(const struct footprint *picture, double north_m, double east_m)
{
    double north = north_m - picture->centre.north_m;
    double east = east_m - picture->centre.east_m;

    return fabs(north * picture->cosine + east * picture->sine) <= picture->length_m / 2 &&
           fabs(east * picture->cosine - north * picture->sine) <= picture->width_m / 2;
}

/* The percentage of one picture's ground that the other also shows, counted on a grid. */
static double overlap_pct(const struct footprint *a, const struct footprint *b)
{
    enum { CELLS = 100 };
    int shared_count = 0;

    for (int row = 0; row < CELLS; row++) {
        for (int column = 0; column < CELLS; column++) {
            double ahead_m = a->length_m * ((row + 0.5) / CELLS - 0.5);
            double right_m = a->width_m * ((column + 0.5) / CELLS - 0.5);
            shared_count += shows(b, a->centre.north_m + ahead_m * a->cosine - right_m * a->sine,
                                  a->centre.east_m + ahead_m * a->sine + right_m * a->cosine);
        }
    }
    return 100.0 * shared_count / (CELLS * CELLS);
}

/* A picture away from the edges has a neighbour ahead, one behind, and a line on each side. */
static void assert_overlaps(const struct footprint *pictures, size_t count,
                            const struct footprint *picture, double front_pct, double side_pct)
{
    double front[2] = { 0 };
    double side[2] = { 0 };

    for (const struct footprint *other = pictures; other < pictures + count; other++) {
        double north_m = other->centre.north_m - picture->centre.north_m;
        double east_m = other->centre.east_m - picture->centre.east_m;
        if (other == picture || fabs(north_m) > picture->length_m / 2) {
            continue;
        }
        if (fabs(east_m) < 3) {
            front[north_m > 0] = fmax(front[north_m > 0], overlap_pct(picture, other));
        } else if (fabs(east_m) < picture->width_m / 2) {
            struct footprint abreast = *other;
            abreast.centre.north_m = picture->centre.north_m;
            side[east_m > 0] = fmax(side[east_m > 0], overlap_pct(picture, &abreast));
        }
    }
    assert_in_range(lround(fmin(front[0], front[1])), front_pct, front_pct + 15);
    assert_in_range(lround(fmin(side[0], side[1])), side_pct, side_pct + 15);
}

/* The lines run north and south, and the legs between them east and west. Two pictures that follow
 * each other on a leg both point along it. */
static void assert_lined_up(const struct footprint *picture, const struct footprint *next)
{
    double north_m = next->centre.north_m - picture->centre.north_m;
    double east_m = next->centre.east_m - picture->centre.east_m;

    assert_near(fmin(fabs(picture->sine), fabs(picture->cosine)), 0, sin(geo_radians(4)));
    if (fabs(east_m) < 1.5 && fabs(north_m) > 4 && fabs(north_m) < 15) {
        assert_near(picture->cosine, copysign(1, north_m), 0.01);
    }
}

static void assert_covered(const json_t *shots, double front_pct, double side_pct)
{
    struct footprint pictures[MOST_SHOTS];
    size_t count = json_array_size(shots);
    int inner_count = 0;

    for (size_t i = 0; i < count; i++) {
        pictures[i] = footprint_of(json_array_get(shots, i));
        if (i > 0 && json_equal(json_object_get(json_array_get(shots, i), "droneId"),
                                json_object_get(json_array_get(shots, i - 1), "droneId"))) {
            assert_lined_up(&pictures[i - 1], &pictures[i]);
        }
    }
    for (const struct footprint *picture = pictures; picture < pictures + count; picture++) {
        if (picture->centre.north_m > SOUTH_M + 25 && picture->centre.north_m < NORTH_M - 25 &&
            picture->centre.east_m > WEST_M + 15 && picture->centre.east_m < EAST_M - 15) {
            assert_overlaps(pictures, count, picture, front_pct, side_pct);
            inner_count++;
        }
    }
    assert_true(inner_count >= 10);
    for (int north_m = SOUTH_M; north_m <= NORTH_M; north_m += 5) {
        for (int east_m = WEST_M; east_m <= EAST_M; east_m += 5) {
            int seen_count = 0;
            for (size_t i = 0; i < count; i++) {
                seen_count += shows(&pictures[i], north_m, east_m);
            }
            assert_true(seen_count >= 2);
        }
    }
}

static int64_t request_survey(struct fleet *fleet, const char *fields)
{
    int64_t area_id = fleet_add_area(
        fleet, (struct fleet_area){ KIND_AREA,
                                    CORNERS({ SOUTH_M, WEST_M }, { NORTH_M, WEST_M },
                                            { NORTH_M, EAST_M }, { SOUTH_M, EAST_M }),
                                    .top_m = 0 });
    char *request =
        text_format("{\"protocol\": \"survey\", \"areas\": [%d]%s}", (int)area_id, fields);
    int64_t mission_id = fleet_request(fleet, request);

    free(request);
    return mission_id;
}

static void check_survey(struct fleet_config config, const char *fields, double front_pct,
                         double side_pct)
{
    struct fleet *fleet = fleet_new(config);
    int64_t mission_id = request_survey(fleet, fields);
    json_t *mission = fleet_finish(fleet, mission_id);
    json_t *shots = shots_of(fleet, mission_id);
    size_t picture_count = 0;

    assert_state(mission, "done");
    assert_mentions(mission, ", part 2 at ");
    assert_mentions(mission, ", part 2, with ");
    FOR_EACH_AIRCRAFT (aircraft, fleet) {
        picture_count += copter_card(aircraft->copter).picture_count;
    }
    assert_int_equal(json_array_size(shots), picture_count);
    assert_covered(shots, front_pct, side_pct);
    json_decref(shots);
    json_decref(mission);
    fleet_free(fleet);
}

TEST(a_survey_has_its_default_overlap_in_layers)
{
    check_survey((struct fleet_config){ 2, .aircraft = WITH_CAMERAS }, "", 75, 65);
}

TEST(a_survey_has_the_stated_overlap_with_shared_heights_in_a_wind)
{
    check_survey((struct fleet_config){ 2, .aircraft = WITH_CAMERAS, .shares_heights = true,
                                        .wind_m_s = { 4, 3 } },
                 ", \"height\": 30, \"params\": {\"front_overlap\": 60, \"side_overlap\": 70,"
                 " \"horizontal_fov\": 74, \"vertical_fov\": 53}",
                 60, 70);
}

TEST(a_camera_that_cannot_do_the_job_stays_on_the_ground)
{
    static const struct {
        const char *parameter;
        float value;
        const char *reason;
    } faults[] = {
        { "CAM1_HFOV", 60, "horizontal_fov is only 60 degrees" },
        { "CAM1_VFOV", 0, "set CAM1_HFOV and CAM1_VFOV" },
        { "CAM1_INTRVAL_MIN", 3, "an interval of at least 3 s" },
        { "MNT1_PITCH_MIN", -45, "pitches from -45 to 20 degrees" },
    };

    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        struct fleet *fleet = fleet_new((struct fleet_config){ 1, .aircraft = WITH_CAMERAS });
        copter_set_parameter(fleet->aircraft[0].copter, faults[i].parameter, faults[i].value);
        fleet_run_for(fleet, 6);
        int64_t mission_id = request_survey(fleet, "");
        fleet_run_for(fleet, 20);
        fleet_command(fleet, "abort", mission_id, 0);

        json_t *mission = fleet_finish(fleet, mission_id);
        assert_mentions(mission, faults[i].reason);
        assert_int_equal(fleet->aircraft[0].takeoff_count, 0);
        json_decref(mission);
        fleet_free(fleet);
    }
}

TEST(a_camera_that_cannot_keep_up_fails_the_survey_and_every_picture_is_a_shot)
{
    struct fleet *fleet = fleet_new((struct fleet_config){ 1, .aircraft = WITH_CAMERAS });
    struct copter *copter = fleet->aircraft[0].copter;
    int64_t mission_id = request_survey(fleet, "");

    fleet_run_until_mode(fleet, 1, "MEASURING");
    copter_set_parameter(copter, "CAM1_INTRVAL_MIN",
                         3.2F); /* too late for the vehicle to read it */
    fleet_run_for(fleet, 40);
    fleet_command(fleet, "abort", mission_id, 0);

    json_t *mission = fleet_finish(fleet, mission_id);
    assert_mentions(mission, "the camera cannot keep up");
    assert_int_equal(fleet_count(fleet, "shot"), copter_card(copter).picture_count);
    json_decref(mission);
    fleet_free(fleet);
}

TEST(a_photo_that_the_camera_misses_is_no_shot_and_is_taken_again)
{
    struct fleet *fleet = fleet_new((struct fleet_config){ 1, .aircraft = WITH_CAMERAS });
    struct copter *copter = fleet->aircraft[0].copter;

    copter_set_parameter(copter, "CAM1_TYPE", 6);
    copter_jam_camera(copter, true);
    fleet_run_for(fleet, 6);
    int64_t mission_id = fleet_request(
        fleet, "{\"protocol\": \"photo\", \"points\": [3], \"params\": {\"pitch\": -30}}");
    while (fleet_count(fleet, "mission_event WHERE message LIKE '%failed to take the picture%'") ==
           0) {
        assert_false(fleet_has_finished(fleet, mission_id));
        fleet_run_for(fleet, 1);
    }
    copter_jam_camera(copter, false);

    json_t *mission = fleet_finish(fleet, mission_id);
    json_t *shots = shots_of(fleet, mission_id);
    const json_t *shot = json_array_get(shots, 0);
    assert_state(mission, "done");
    assert_int_equal(json_array_size(shots), 1);
    assert_int_equal(json_integer_at(shot, "imageIndex"), 1);
    assert_string_equal(json_text_at(shot, "file"), "IMG_0001.JPG");
    assert_near(number_at(shot, "attitude", "pitch"), -30, 0.5);
    assert_near(geo_distance_m(copter_card(copter).place, fleet_point(fleet, 3)), 0, 2);
    json_decref(shots);
    json_decref(mission);
    fleet_free(fleet);
}

TEST(a_picture_on_its_way_is_stored_for_the_order_that_was_interrupted)
{
    struct fleet *fleet = fleet_new((struct fleet_config){ 1, .aircraft = WITH_CAMERAS });
    struct copter *copter = fleet->aircraft[0].copter;

    copter_set_parameter(copter, "CAM1_TYPE", 6);
    scratch_write(&fleet->scripts, "protocols/burst.lua",
                  "return function(order)\n"
                  "  require('lib.flight').go_to(order)\n"
                  "  for _ = 1, 1000 do camera.shoot() end\n"
                  "end");
    fleet_run_for(fleet, 6);
    int64_t burst = fleet_ask(fleet, "'protocol': 'burst', 'points': [1]");
    int64_t photo = fleet_ask(fleet, "'protocol': 'photo', 'points': [2]");
    for (int i = 0; i < 4; i++) {
        fleet_run_until_mode(fleet, 1, "MEASURING");
        fleet_run_until(fleet, fleet->now_ms + 2000 + INT64_C(150) * i);
        fleet_command(fleet, i < 3 ? "pause" : "abort", burst, 0);
        fleet_run_for(fleet, 5);
        if (i < 3) {
            fleet_command(fleet, "resume", burst, 0);
        }
    }
    json_decref(fleet_finish(fleet, photo));
    assert_int_equal(fleet_summary_of(fleet, photo, "shotCount"), 1);
    assert_int_equal(fleet_count(fleet, "shot"), copter_card(copter).picture_count);
    fleet_free(fleet);
}

TEST(an_order_does_not_inherit_the_aim_of_the_order_before)
{
    struct fleet *fleet = fleet_new((struct fleet_config){ 1, .aircraft = WITH_CAMERAS });

    scratch_write(&fleet->scripts, "protocols/snap.lua",
                  "return function(order) require('lib.flight').go_to(order) camera.shoot() end");
    fleet_ask(fleet, "'protocol': 'photo', 'points': [1]");
    json_decref(fleet_finish(fleet, fleet_ask(fleet, "'protocol': 'snap', 'points': [3]")));

    struct copter_card card = copter_card(fleet->aircraft[0].copter);
    assert_int_equal(card.picture_count, 2);
    assert_near(geo_degrees(card.attitude.pitch_rad), 0, 1);
    fleet_free(fleet);
}

TEST(the_preflight_check_describes_the_camera_and_takes_no_picture)
{
    struct fleet *fleet = fleet_new((struct fleet_config){ 1, .aircraft = WITH_CAMERAS });
    struct aircraft *aircraft = &fleet->aircraft[0];
    struct buffer report = { 0 };

    aircraft->config.runs_check = true;
    aircraft_boot(aircraft);
    fleet_run_for(fleet, 10);
    assert_true(vehicle_report_check(aircraft->vehicle, &report));
    assert_contains(report.data, "in a gimbal; it sees 74 by 53 degrees");
    assert_int_equal(copter_card(aircraft->copter).picture_count, 0);
    buffer_free(&report);
    fleet_free(fleet);
}

TEST(the_stubs_name_exactly_what_the_camera_offers)
{
    struct fleet *fleet = fleet_new((struct fleet_config){ 1, .aircraft = WITH_CAMERAS });
    char *script = stubs_script(
        "lua/api/camera.lua", "return function(order)\n"
                              "  require('lib.flight').go_to(order)\n"
                              "  local shot = camera.shoot()\n"
                              "  shot.latitude, shot.longitude, shot.height = nil -- a Waypoint's\n"
                              "  check('Shot', shot)\n"
                              "  check('CameraDescription', camera.describe())\n"
                              "  check('camera', camera)\n"
                              "end\n");

    scratch_write(&fleet->scripts, "protocols/mine.lua", script);
    json_t *mission =
        fleet_finish(fleet, fleet_request(fleet, "{\"protocol\": \"mine\", \"points\": [1]}"));
    assert_state(mission, "done");
    assert_int_equal(fleet_count(fleet, "shot"), 1);
    json_decref(mission);
    free(script);
    fleet_free(fleet);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_survey_has_its_default_overlap_in_layers),
        cmocka_unit_test(a_survey_has_the_stated_overlap_with_shared_heights_in_a_wind),
        cmocka_unit_test(a_camera_that_cannot_do_the_job_stays_on_the_ground),
        cmocka_unit_test(a_camera_that_cannot_keep_up_fails_the_survey_and_every_picture_is_a_shot),
        cmocka_unit_test(a_photo_that_the_camera_misses_is_no_shot_and_is_taken_again),
        cmocka_unit_test(a_picture_on_its_way_is_stored_for_the_order_that_was_interrupted),
        cmocka_unit_test(an_order_does_not_inherit_the_aim_of_the_order_before),
        cmocka_unit_test(the_preflight_check_describes_the_camera_and_takes_no_picture),
        cmocka_unit_test(the_stubs_name_exactly_what_the_camera_offers),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
