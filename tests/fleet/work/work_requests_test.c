/* Requests for protocols, paths and areas: what is refused, and what is queued. */
#include <inttypes.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/geo/plane.h"
#include "core/mission/item_path.h"
#include "sql/missions/missions.h"
#include "sql/missions/queue.h"
#include "tests/support/flights.h"

static const char PAIR[] =
    "local flight = require('lib.flight')\n"
    "return function(order)\n"
    "  flight.go_to(order)\n"
    "  vehicle.report({\n"
    "    { magnitude = 'gain', value = order.params.gain, unit = '1' },\n"
    "    { magnitude = 'height', value = vehicle.state().height, unit = 'm' },\n"
    "  })\n"
    "end\n";

static const char SWEEP[] =
    "return {\n"
    "  work = { 'paths', 'areas' },\n"
    "  params = {\n"
    "    { name = 'speed', type = 'number', default = 5, min = 0.1, max = 10, unit = 'm/s' },\n"
    "    { name = 'gap', type = 'integer', default = 20 },\n"
    "    { name = 'band', type = 'string', choices = { 'red', 'green' }, optional = true },\n"
    "  },\n"
    "  spacing = function(params) return params.gap end,\n"
    "  seconds = function(params, item) return item.length / params.speed end,\n"
    "  fly = function() end,\n"
    "}\n";

static const char MAST[] =
    "return {\n"
    "  params = { { name = 'top', type = 'number' } },\n"
    "  height = 20,\n"
    "  space = function(params)\n"
    "    assert(params.top > 20, 'top must be above 20 m')\n"
    "    return { radius = 10, high = params.top }\n"
    "  end,\n"
    "  seconds = function(params, item) return params.top * item.dwell end,\n"
    "  fly = function() end,\n"
    "}\n";

static struct fleet *fleet_with_protocols(size_t vehicle_count)
{
    struct fleet *fleet = fleet_of(vehicle_count);

    scratch_write(&fleet->scripts, "protocols/pair.lua", PAIR);
    scratch_write(&fleet->scripts, "protocols/sweep.lua", SWEEP);
    scratch_write(&fleet->scripts, "protocols/mast.lua", MAST);
    return fleet;
}

/* `fields` is JSON, written with single quotes in place of double quotes. */
static int64_t try_request(struct fleet *fleet, const char *fields, struct error *err)
{
    char *json = text_format("{%s}", fields);

    for (char *quote; (quote = strchr(json, '\''));) {
        *quote = '"';
    }
    int64_t mission_id = fleet_try_request(fleet, json, err);
    free(json);
    return mission_id;
}

/* Queues a mission, and aborts it before it flies. The caller releases the result. */
static struct open_mission queue(struct fleet *fleet, const char *fields)
{
    struct open_mission mission;
    struct error err;
    int64_t mission_id = try_request(fleet, fields, &err);

    assert_succeeds(mission_id, err);
    assert_succeeds(queue_open(fleet->db, mission_id, fleet->now_ms, &mission, &err), err);
    assert_true(fleet_command(fleet, "abort", mission_id, 0));
    return mission;
}

static void assert_refused(struct fleet *fleet, const char *fields, const char *code,
                           const char *words)
{
    struct error err;

    if (try_request(fleet, fields, &err)) {
        fail_msg("%s was accepted", fields);
    }
    assert_contains(err.message, words);
    assert_string_equal(err.code, code);
}

/* The caller frees the text, which is `before`, a list of places, and `after`. */
static char *with_places(const char *before, const struct geo_offset *spots, size_t count,
                         const char *after)
{
    struct buffer text = { 0 };

    buffer_append_text(&text, before);
    for (size_t i = 0; i < count; i++) {
        struct geo_point place = geo_moved(FLEET_ORIGIN, spots[i]);
        buffer_append_format(&text, "%c{'latitude': %.8f, 'longitude': %.8f}", i ? ',' : '[',
                             place.latitude_deg, place.longitude_deg);
    }
    buffer_append_format(&text, "]%s", after);
    return text.data;
}

static double distance_to_items_m(const struct open_mission *mission, struct geo_offset spot)
{
    double nearest_m = INFINITY;

    for (size_t i = 0; i < mission->point_count; i++) {
        const struct item_path *path = &mission->points[i].path;
        for (size_t j = 1; j < path->count; j++) {
            nearest_m = fmin(nearest_m, plane_distance_to_segment_m(
                                            spot, geo_between(FLEET_ORIGIN, path->places[j - 1]),
                                            geo_between(FLEET_ORIGIN, path->places[j])));
        }
    }
    return nearest_m;
}

TEST(a_bad_request_is_refused_at_once_with_its_cause)
{
    static const char *const cases[][3] = {
        { "'points': [1], 'protocol': 'pear'", "unknown_protocol", "mast, pair" },
        { "'points': [1], 'protocol': 'land'", "unknown_protocol", "no protocol 'land'" },
        { "'points': [1], 'protocol': '../assign/nearest'", "unknown_protocol", "no protocol" },
        { "'points': [1], 'params': [1]", "bad_field", "params must be an object" },
        { "'points': [1], 'params': {'gain': 1}", "unknown_param", "no parameter 'gain'" },
        { "'points': [1], 'protocol': 'mast'", "missing_param", "'top', which is a number" },
        { "'points': [1], 'protocol': 'mast', 'params': {'top': 5}", "bad_protocol",
          "mast.lua:5: top must be above 20 m" },
        { "'points': [1], 'protocol': 'mast', 'params': {'top': 30}, 'dwell': 100", "too_large",
          "would take 3000 s" },
        { "'paths': [[1, 2]], 'protocol': 'sweep', 'params': {'sped': 1}", "unknown_param",
          "it takes speed, gap, band" },
        { "'paths': [[1, 2]], 'protocol': 'sweep', 'params': {'speed': '1'}", "bad_param",
          "a number from 0.1 to 10 (m/s), not \"1\"" },
        { "'paths': [[1, 2]], 'protocol': 'sweep', 'params': {'speed': 11}", "bad_param",
          "not 11" },
        { "'paths': [[1, 2]], 'protocol': 'sweep', 'params': {'gap': 1.5}", "bad_param", "whole" },
        { "'paths': [[1, 2]], 'protocol': 'sweep', 'params': {'band': 'blue'}", "bad_param",
          "one of \"red\", \"green\"" },
        { "'points': [1], 'protocol': 'photo', 'params': {'pitch': 60}", "bad_param", "-90 to 30" },
        { "'points': [1], 'protocol': 'profile', 'params': {'low': 50}", "bad_param",
          "high (40 m) must be above low (50 m)" },
        { "'points': [1], 'protocol': 'sweep'", "wrong_work",
          "paths and areas, and not on points" },
        { "'paths': [[1, 2]]", "wrong_work", "such as transect" },
        { "'paths': [1, 2], 'protocol': 'sweep'", "bad_field", "[[1,2,3]]" },
        { "'paths': [[1, 1]], 'protocol': 'sweep'", "bad_field", "paths[0] has no length" },
        { "'paths': [[1, 99]], 'protocol': 'sweep'", "unknown_point", "no point 99" },
        { "'paths': [[1, {'latitude': -2.3, 'longitude': 37}]], 'protocol': 'sweep'", "bad_field",
          "swapped" },
        { "'areas': [7], 'protocol': 'sweep'", "unknown_area", "no area 7" },
        { "'areas': ['North'], 'protocol': 'sweep'", "unknown_area", "called 'North'" },
        { "'areas': [{'latitude': 37.1, 'longitude': -2.36, 'radius': 40000}], 'protocol': 'sweep'",
          "too_many_points", "more than 5000 items" },
        { "'points': [1], 'protocol': 'lens'", "no_equipment", "vehicle 1 has no camera" },
        { "'points': ['Gate']", "unknown_point", "called 'Gate'" },
        { "'points': [], 'paths': []", "empty_request", "no points, paths or areas" },
    };
    struct fleet *fleet = fleet_with_protocols(1);
    char *long_params =
        text_format("'points': [1], 'protocol': 'pair', 'params': {'a': '%300s'}", "");

    scratch_write(&fleet->scripts, "protocols/lens.lua",
                  "return { needs = { camera = true }, fly = print }");
    fleet_run_for(fleet, 10);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_refused(fleet, cases[i][0], cases[i][1], cases[i][2]);
    }
    assert_refused(fleet, long_params, "too_large", "an order has room for 200");
    assert_int_equal(fleet_count(fleet, "mission"), 0);
    free(long_params);
    fleet_free(fleet);
}

TEST(a_wrong_description_is_refused_and_does_not_harm_the_ground)
{
    static const char *const cases[][2] = {
        { "return 1", "must return a function" },
        { "return {", "odd.lua:1:" },
        { "while true do end", "instructions" },
        { "local sensor = vehicle.sensor()", "the ground reads this file too" },
        { "return { second = 5, fly = print }", "no field 'second'" },
        { "return { work = { 'lines' }, fly = print }", "work must be a list" },
        { "return { work = { 'areas' }, fly = print }", "needs spacing" },
        { "return { needs = { lidar = true }, fly = print }", "no field 'lidar'" },
        { "return { params = { gain = 1 }, fly = print }", "params must be a list" },
        { "return { params = { { name = 'a', type = 'integer', default = 0.5 } }, fly = print }",
          "params[1]: default must be a whole number" },
        { "return { space = { low = 50, high = 30 }, fly = print }", "is above its high" },
        { "return { seconds = function() return 0/0 end, fly = print }", "not finite" },
        { "local t = { fly = print } t.space = t return t", "nested too deeply" },
    };
    struct fleet *fleet = fleet_of(1);

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        scratch_write(&fleet->scripts, "protocols/odd.lua", cases[i][0]);
        assert_refused(fleet, "'points': [1], 'protocol': 'odd'", "bad_protocol", cases[i][1]);
    }
    fleet_free(fleet);
}

TEST(a_mission_keeps_what_its_protocol_asks_for)
{
    struct fleet *fleet = fleet_with_protocols(1);
    struct open_mission mission =
        queue(fleet, "'points': [7], 'protocol': 'mast', 'params': {'top': 30}, 'dwell': 2");
    struct mesh_work work = open_mission_work(&mission, &mission.points[0]);

    assert_string_equal(work.protocol, "mast");
    assert_string_equal(work.params, "{\"top\":30}");
    assert_near(work.space.radius_m, 10, 0);
    assert_near(work.space.high_m, 30, 0);
    assert_near(work.seconds, 60, 0);
    assert_near(mission.points[0].height_m, 20, 0);
    assert_false(mission.terms.needs.sensor);
    open_mission_release(&mission);

    mission = queue(fleet, "'paths': [[6, 7]], 'protocol': 'sweep', 'params': {'gap': 3.0}");
    assert_string_equal(mission.terms.work.params, "{\"speed\":5,\"gap\":3}");
    open_mission_release(&mission);
    fleet_free(fleet);
}

TEST(a_policy_of_the_users_gets_its_own_params_and_the_order_stays_plain)
{
    struct fleet *fleet = fleet_of(1);

    scratch_write(&fleet->scripts, "assign/mine.lua",
                  "return function(v, p, world) return { [world.params.who] = { p[1].id } } end");
    struct open_mission mission =
        queue(fleet, "'points': [1], 'policy': 'mine', 'params': {'who': 1}");
    struct mesh_work work = open_mission_work(&mission, &mission.points[0]);

    assert_contains(mission.params, "\"who\":1");
    assert_string_equal(work.protocol, "");
    assert_string_equal(work.params, "");
    assert_near(work.seconds, 0, 0);
    assert_true(mission.terms.needs.sensor);
    open_mission_release(&mission);
    fleet_free(fleet);
}

TEST(a_bare_function_flies_with_any_params)
{
    struct fleet *fleet = fleet_with_protocols(1);
    json_t *mission = fleet_finish(
        fleet,
        fleet_request(fleet, "{\"points\":[1,2],\"protocol\":\"pair\",\"params\":{\"gain\":2}}"));
    const json_t *measurements = json_object_get(mission, "measurements");

    assert_state(mission, "done");
    assert_string_equal(json_text_at(mission, "protocol"), "pair");
    assert_int_equal(json_integer_at(json_object_get(mission, "params"), "gain"), 2);
    assert_int_equal(json_array_size(measurements), 4);
    assert_near(json_number_value(json_object_get(json_array_get(measurements, 0), "value")), 2, 0);
    json_decref(mission);
    fleet_free(fleet);
}

static void note_answer(void *is_answered, const char *json, const struct error *refusal)
{
    (void)refusal;
    assert_non_null(json);
    *(bool *)is_answered = true;
}

TEST(a_slow_description_delays_no_clearance_and_no_receipt)
{
    struct fleet *fleet = fleet_with_protocols(1);
    int64_t mission_id = fleet_request(fleet, "[1, 2]");
    json_t *body = json_pack("{s:[i], s:s}", "points", 3, "protocol", "pair");
    bool is_answered = false;

    fleet->disk.request_job_ms = 600000;
    ground_request(fleet->ground, fleet->now_ms, body,
                   (struct ground_caller){ note_answer, .context = &is_answered });
    assert_each_measured_once(fleet, fleet_finish(fleet, mission_id), 2);
    assert_false(is_answered);
    fleet_run_until(fleet, fleet->disk.request.due_ms + 100);
    assert_true(is_answered);
    json_decref(body);
    fleet_free(fleet);
}

static void assert_seconds(struct fleet *fleet, const char *fields, double seconds, int job_count)
{
    char *request = text_format("'protocol': 'timed', %s", fields);
    int jobs_before = fleet->disk.request_job_count;
    struct open_mission mission = queue(fleet, request);

    assert_near(mission.points[mission.point_count - 1].seconds, seconds, 0);
    assert_int_equal(fleet->disk.request_job_count - jobs_before, job_count);
    open_mission_release(&mission);
    free(request);
}

#define TIMED(extra)                                                                               \
    "return { params = { { name = 'a', type = 'number', default = 100 } }, fly = print,\n"         \
    "  seconds = function(p, item) return p.a + item.dwell + (item.height or 0)" extra " end }"

TEST(a_description_runs_again_only_if_its_answer_could_differ)
{
    struct fleet *fleet = fleet_of(1);
    char *high = text_format(
        "'dwell': 1, 'points': [1, {'latitude': %.7f, 'longitude': %.7f, 'height': 20}]",
        fleet_point(fleet, 7).latitude_deg, fleet_point(fleet, 7).longitude_deg);

    scratch_write(&fleet->scripts, "protocols/timed.lua", TIMED(""));
    assert_seconds(fleet, "'dwell': 1, 'points': [1]", 101, 1);
    assert_seconds(fleet, "'dwell': 1, 'points': [2, 3]", 101, 0);
    assert_seconds(fleet, high, 121, 1);
    assert_seconds(fleet, "'dwell': 2, 'points': [1]", 102, 1);
    assert_seconds(fleet, "'dwell': 2, 'points': [7], 'height': 20", 122, 1);
    assert_seconds(fleet, "'dwell': 2, 'points': [7], 'height': 20, 'params': {'a': 5}", 27, 1);
    scratch_write(&fleet->scripts, "protocols/timed.lua", TIMED(" + 1"));
    assert_seconds(fleet, "'dwell': 2, 'points': [7], 'height': 20, 'params': {'a': 5}", 28, 1);
    free(high);
    fleet_free(fleet);
}

static void assert_cut_whole(struct fleet *fleet, const char *before,
                             const struct geo_offset *spots, size_t count, size_t item_count,
                             double length_m)
{
    char *fields = with_places(before, spots, count, "]");
    struct open_mission mission = queue(fleet, fields);
    struct geo_point at = geo_moved(FLEET_ORIGIN, spots[0]);

    assert_int_equal(mission.point_count, item_count);
    for (size_t i = 0; i < mission.point_count; i++) {
        const struct open_point *item = &mission.points[i];
        assert_near(geo_distance_m(at, item->place), 0, 0.05);
        assert_true(item->seconds <= FLEET_ENDURANCE_S / 4.0);
        length_m -= item_path_length_m(&item->path);
        at = open_point_finish(item);
    }
    assert_near(length_m, 0, 1);
    for (size_t i = 0; i < count; i++) {
        assert_near(distance_to_items_m(&mission, spots[i]), 0, 0.1);
    }
    open_mission_release(&mission);
    free(fields);
}

TEST(a_path_is_shared_out_whole_in_items_that_fit_a_battery)
{
    static const struct geo_offset corner[] = { { 100, 0 }, { 700, 0 }, { 700, 600 } };
    struct geo_offset zigzag[12];
    struct fleet *fleet = fleet_with_protocols(4);

    assert_cut_whole(fleet, "'protocol': 'sweep', 'paths': [", corner, 3, 4, 1200);
    assert_cut_whole(fleet, "'protocol': 'sweep', 'vehicles': [2], 'paths': [", corner, 3, 1, 1200);
    assert_cut_whole(fleet, "'protocol': 'sweep', 'params': {'speed': 0.5}, 'paths': [", corner, 3,
                     8, 1200);
    for (size_t i = 0; i < COUNT_OF(zigzag); i++) {
        zigzag[i] = (struct geo_offset){ 100 + 3.0 * (double)i, 4.0 * (double)(i % 2) };
    }
    assert_cut_whole(fleet, "'protocol': 'sweep', 'paths': [", zigzag, COUNT_OF(zigzag), 3, 55);
    fleet_free(fleet);
}

TEST(a_path_is_shared_only_among_the_vehicles_that_have_the_equipment)
{
    const struct aircraft_config aircraft[] = { { .has_camera = true },
                                                { .pad = { 0, 20 } },
                                                { .pad = { 0, 40 } } };
    struct fleet *fleet =
        fleet_new((struct fleet_config){ .vehicle_count = 3, .aircraft = aircraft });

    scratch_write(&fleet->scripts, "protocols/film.lua",
                  "return { work = { 'paths' }, needs = { camera = true }, fly = print }");
    fleet_run_for(fleet, 20);
    assert_cut_whole(fleet, "'protocol': 'film', 'paths': [", CORNERS({ 100, 0 }, { 1000, 0 }), 1,
                     900);
    fleet_free(fleet);
}

TEST(lines_cover_a_concave_area_and_keep_out_of_its_notch_and_of_zones)
{
    /* A U that is open to the north, with a tower in its base. */
    static const struct geo_offset corners[] = { { 100, 0 },   { 100, 400 }, { 400, 400 },
                                                 { 400, 280 }, { 260, 280 }, { 260, 120 },
                                                 { 400, 120 }, { 400, 0 } };
    const struct geo_offset tower = { 170, 200 };
    struct fleet *fleet = fleet_with_protocols(4);
    char *fields = text_format(
        "'protocol': 'sweep', 'areas': [%" PRId64 "]",
        fleet_add_area(fleet, (struct fleet_area){ KIND_AREA, corners, .corner_count = 8 }));

    assert_true(
        fleet_add_area(fleet, (struct fleet_area){ KIND_KEEP_OUT, &tower, 1, .radius_m = 20 }));
    struct open_mission mission = queue(fleet, fields);

    assert_true(mission.point_count >= 4);
    assert_true(distance_to_items_m(&mission, tower) >= 20 + ZONE_MARGIN_M);
    for (int north_m = 101; north_m < 400; north_m += 7) {
        for (int east_m = 1; east_m < 400; east_m += 7) {
            const struct geo_offset spot = { north_m, east_m };
            double distance_m = distance_to_items_m(&mission, spot);
            if (!plane_ring_contains(corners, COUNT_OF(corners), spot)) {
                assert_true(distance_m > 5 || east_m < 126 || east_m > 274);
            } else if (plane_distance_m(spot, tower) > 40 + ZONE_MARGIN_M) {
                assert_near(distance_m, 0, 10.1);
            }
        }
    }
    open_mission_release(&mission);
    free(fields);

    fields = with_places("'protocol': 'sweep', 'areas': [{'corners': ",
                         CORNERS({ 165, 195 }, { 165, 205 }, { 175, 200 }), "}]");
    assert_refused(fleet, fields, "unreachable_point", "'Area 1' lies outside the fence or in a");
    free(fields);
    fields =
        with_places("'protocol': 'sweep', 'paths': [", CORNERS({ 170, 150 }, { 170, 250 }), "]");
    assert_refused(fleet, fields, "unreachable_point", "'Path 1'");
    free(fields);
    fleet_free(fleet);
}

TEST(all_leaves_out_the_points_that_cannot_be_flown_and_says_so)
{
    struct fleet *fleet = fleet_of(1);
    const struct geo_offset spot = geo_between(FLEET_ORIGIN, fleet_point(fleet, 13));
    struct error err;

    assert_true(
        fleet_add_area(fleet, (struct fleet_area){ KIND_KEEP_OUT, &spot, 1, .radius_m = 10 }));
    struct open_mission mission = queue(fleet, "'points': 'all'");
    json_t *report = missions_report(fleet->db, mission.id, &err);

    assert_int_equal(mission.point_count, FLEET_POINT_COUNT - 1);
    assert_null(open_mission_find_point(&mission, 13));
    assert_mentions(report, "without 1 of the site's points that cannot be flown: point 13");
    json_decref(report);
    open_mission_release(&mission);
    fleet_free(fleet);
}

/* The second path begins far from the pad, but near the end of the first. */
TEST(a_policy_plans_from_the_end_of_each_path)
{
    struct fleet *fleet = fleet_of(1);
    char *onward = with_places("", CORNERS({ 420, 0 }, { 420, 60 }), "");
    char *near = with_places("", CORNERS({ 60, 40 }, { 60, 100 }), "");
    char *start = text_format("'protocol': 'transect', "
                              "'params': {'speed': 10, 'interval': 10}, 'paths': [%s, %s, ",
                              near, onward);
    char *fields = with_places(start, CORNERS({ 40, 0 }, { 400, 0 }), "]");
    struct error err;

    json_t *mission = fleet_finish(fleet, try_request(fleet, fields, &err));
    const json_t *points = json_object_get(mission, "points");

    assert_state(mission, "done");
    /* Judged by their starts alone, the long path would go first, and the near one would follow. */
    assert_true(json_integer_at(json_array_get(points, 0), "time") <
                json_integer_at(json_array_get(points, 2), "time"));
    assert_true(json_integer_at(json_array_get(points, 2), "time") <
                json_integer_at(json_array_get(points, 1), "time"));
    json_decref(mission);
    free(fields);
    free(start);
    free(near);
    free(onward);
    fleet_free(fleet);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_request_is_refused_at_once_with_its_cause),
        cmocka_unit_test(a_wrong_description_is_refused_and_does_not_harm_the_ground),
        cmocka_unit_test(a_mission_keeps_what_its_protocol_asks_for),
        cmocka_unit_test(a_policy_of_the_users_gets_its_own_params_and_the_order_stays_plain),
        cmocka_unit_test(a_bare_function_flies_with_any_params),
        cmocka_unit_test(a_path_is_shared_out_whole_in_items_that_fit_a_battery),
        cmocka_unit_test(a_slow_description_delays_no_clearance_and_no_receipt),
        cmocka_unit_test(a_description_runs_again_only_if_its_answer_could_differ),
        cmocka_unit_test(a_path_is_shared_only_among_the_vehicles_that_have_the_equipment),
        cmocka_unit_test(lines_cover_a_concave_area_and_keep_out_of_its_notch_and_of_zones),
        cmocka_unit_test(all_leaves_out_the_points_that_cannot_be_flown_and_says_so),
        cmocka_unit_test(a_policy_plans_from_the_end_of_each_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
