/* Protocols that move inside their space, on the in-process fleet. */
#include <stdlib.h>

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "tests/support/flights.h"
#include "tests/support/hazards/jobs.h"

/* Point 1 is north of the pads, which run eastwards from the origin. */
static const struct geo_offset POINT[] = { { 100, 0 } };

static struct fleet *fleet_at(size_t vehicle_count, bool shares_heights)
{
    return fleet_new((struct fleet_config){ vehicle_count, .shares_heights = shares_heights,
                                            .points = POINT, .point_count = 1 });
}

/* `more` has the request's other fields. Returns 0 if the request is refused. */
static int64_t try_path(struct fleet *fleet, const struct geo_offset *places, size_t count,
                        const char *more, struct error *err)
{
    struct buffer json = { 0 };

    buffer_append_format(&json, "{\"protocol\": \"transect\", %s, \"paths\": [[", more);
    for (size_t i = 0; i < count; i++) {
        struct geo_point place = geo_moved(FLEET_ORIGIN, places[i]);
        buffer_append_format(&json, "%s{\"latitude\": %.8f, \"longitude\": %.8f}", i ? "," : "",
                             place.latitude_deg, place.longitude_deg);
    }
    buffer_append_text(&json, "]]}");

    int64_t id = fleet_try_request(fleet, json.data, err);
    buffer_free(&json);
    return id;
}

static int64_t request_path(struct fleet *fleet, const struct geo_offset *places, size_t count,
                            const char *more)
{
    struct error err;
    int64_t id = try_path(fleet, places, count, more, &err);

    assert_succeeds(id, err);
    return id;
}

static void write_protocol(struct fleet *fleet, const char *description, const char *body)
{
    char *text = text_format("local flight = require('lib.flight')\n"
                             "return { %s, fly = function(order)\n%s\nend }",
                             description, body);

    scratch_write(&fleet->scripts, "protocols/mine.lua", text);
    free(text);
}

#define MINE "{\"points\": [1], \"protocol\": \"mine\"}"

struct reading {
    struct geo_offset at;
    double height_m;
    int64_t time_ms;
};

static size_t count_readings(const json_t *mission)
{
    return json_array_size(json_object_get(mission, "measurements"));
}

static struct reading reading_of(const json_t *mission, size_t index)
{
    struct geo_point place;
    double height_m;
    json_int_t time_ms;

    assert_int_equal(json_unpack(json_array_get(json_object_get(mission, "measurements"), index),
                                 "{s:I, s:{s:F, s:F, s:F}}", "time", &time_ms, "position",
                                 "latitude", &place.latitude_deg, "longitude", &place.longitude_deg,
                                 "height", &height_m),
                     0);
    return (struct reading){ geo_between(FLEET_ORIGIN, place), height_m, time_ms };
}

static struct geo_offset offset_of(const struct fleet *fleet, uint32_t id)
{
    return geo_between(FLEET_ORIGIN, fleet_truth(fleet, id).place);
}

static void finish_well(struct fleet *fleet, int64_t mission_id)
{
    json_t *mission = fleet_finish(fleet, mission_id);

    assert_state(mission, "done");
    json_decref(mission);
}

TEST(a_users_protocol_circles_its_point_in_layers_with_shared_heights_and_in_a_swarm)
{
    for (int way = 0; way < 3; way++) {
        struct fleet *fleet = fleet_at(1, way > 0);
        char *request = text_format("{\"points\": [1], \"protocol\": \"circle\", \"height\": 25,"
                                    " \"params\": {\"radius\": 20}, \"policy\": \"%s\"}",
                                    way == 2 ? "swarm" : "nearest");
        double turned_rad = 0;

        scratch_write(&fleet->scripts, "protocols/circle.lua", JOBS_CIRCLE);
        json_t *mission = fleet_finish(fleet, fleet_request(fleet, request));
        assert_state(mission, "done");
        for (size_t i = 1; i < count_readings(mission); i++) {
            struct reading reading = reading_of(mission, i);
            assert_near(plane_distance_m(POINT[0], reading.at), 19, 2);
            assert_near(reading.height_m, 25, 0.5);
            turned_rad += remainder(plane_bearing_rad(POINT[0], reading.at) -
                                        plane_bearing_rad(POINT[0], reading_of(mission, i - 1).at),
                                    2 * M_PI);
        }
        assert_near(turned_rad, 2 * M_PI, 0.15);
        assert_true(count_readings(mission) < 120); /* the protocol's estimate of its seconds */
        json_decref(mission);
        free(request);
        fleet_free(fleet);
    }
}

TEST(a_transect_reads_once_a_second_at_its_speed_and_keeps_to_its_corner)
{
    static const struct geo_offset path[] = { { 50, 0 }, { 150, 0 }, { 150, 60 } };

    for (int shares = 0; shares < 2; shares++) {
        struct fleet *fleet = fleet_at(1, shares);
        json_t *mission = fleet_finish(
            fleet, request_path(fleet, path, COUNT_OF(path), "\"params\": {\"speed\": 4}"));
        size_t count = count_readings(mission);

        assert_state(mission, "done");
        assert_in_range(count, 40, 60);
        for (size_t i = 1; i < count; i++) {
            struct reading now = reading_of(mission, i);
            struct reading before = reading_of(mission, i - 1);
            assert_near((double)(now.time_ms - before.time_ms), 1000, 250);
            assert_true(fmin(plane_distance_to_segment_m(now.at, path[0], path[1]),
                             plane_distance_to_segment_m(now.at, path[1], path[2])) < 1.5);
            if (now.at.north_m > 85 && now.at.north_m < 125) {
                assert_near(plane_distance_m(before.at, now.at), 4, 1);
            }
        }
        assert_true(plane_distance_m(reading_of(mission, 0).at, path[0]) < 2);
        assert_true(plane_distance_m(reading_of(mission, count - 1).at, path[2]) < 3);
        json_decref(mission);
        fleet_free(fleet);
    }
}

TEST(a_transect_drops_its_readings_while_the_position_is_late)
{
    static const struct geo_offset path[] = { { 50, 0 }, { 250, 0 } };
    struct fleet *fleet = fleet_at(1, false);
    int64_t mission_id = request_path(fleet, path, COUNT_OF(path), "\"params\": {\"speed\": 4}");

    while (geo_between(FLEET_ORIGIN, fleet_truth(fleet, 1).place).north_m < 120) {
        fleet_run_for(fleet, 1);
    }
    int64_t cut_ms = fleet->now_ms;
    fleet->aircraft[0].autopilot_unheard = true;
    fleet_run_for(fleet, 3);
    fleet->aircraft[0].autopilot_unheard = false;

    json_t *mission = fleet_finish(fleet, mission_id);
    assert_state(mission, "done");
    assert_true(count_readings(mission) >= 40);
    for (size_t i = 0; i < count_readings(mission); i++) {
        int64_t since_ms = reading_of(mission, i).time_ms - cut_ms;
        assert_true(since_ms < 700 || since_ms >= 3000);
    }
    assert_int_equal(fleet_count(fleet, "mission_event WHERE message LIKE '%failed%'"), 0);
    json_decref(mission);
    fleet_free(fleet);
}

TEST(a_profile_reads_at_each_level_of_its_column)
{
    for (int shares = 0; shares < 2; shares++) {
        struct fleet *fleet = fleet_at(2, shares);
        json_t *mission = fleet_finish(
            fleet,
            fleet_request(fleet, "{\"points\": [1], \"protocol\": \"profile\", \"policy\":"
                                 " \"first-free\", \"params\": {\"high\": 48, \"step\": 7}}"));

        assert_int_equal(count_readings(mission), 5);
        for (size_t i = 0; i < 5; i++) {
            assert_near(reading_of(mission, i).height_m, 20 + 7 * (double)i, 0.5);
            assert_true(plane_distance_m(reading_of(mission, i).at, POINT[0]) < 1);
        }
        /* In layers, the column reaches above the height of vehicle 1. */
        assert_int_equal(fleet->aircraft[0].takeoff_count, shares);
        json_decref(mission);
        fleet_free(fleet);
    }
}

TEST(a_move_that_would_leave_the_space_is_refused_before_it_begins)
{
    static const char *const faults[][2] = {
        { "flight.fly_along({ order.target, flight.offset(order.target, 12, 0) })",
          "place 2 is outside the order's space" },
        { "flight.fly_to(flight.offset(order.target, 0, 0, 29))", "above or below" },
        { "flight.fly_to(flight.offset(order.target, 0, 0, 41))", "above or below" },
        { "flight.fly_to(order.target, { speed = 11 })", "the speed must be" },
        { "flight.fly_to(order.target) autopilot.set_mode('AUTO')", "cannot fly a mission" },
        { "flight.fly_to(order.target) flight.set_off(order)", "cannot fly a mission" },
    };
    struct fleet *fleet = fleet_at(1, false);
    struct buffer body = { 0 };

    buffer_append_text(&body, "flight.go_to(order)\n");
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        buffer_append_format(&body,
                             "local ok, why = pcall(function() %s end)\n"
                             "assert(not ok and why:find([[%s]], 1, true), why)\n"
                             "assert(vehicle.is_hovering_at(order.target))\n",
                             faults[i][0], faults[i][1]);
    }
    write_protocol(fleet, "space = { radius = 10, low = 30 }", body.data);
    finish_well(fleet, fleet_request(fleet, MINE));
    buffer_free(&body);
    fleet_free(fleet);
}

TEST(a_protocol_cannot_cut_the_corner_of_its_path_or_start_before_it_has_arrived)
{
    static const struct geo_offset path[] = { { 50, 0 }, { 90, 0 }, { 90, 40 } };
    struct fleet *fleet = fleet_at(1, false);

    scratch_write(&fleet->scripts, "protocols/transect.lua",
                  "local flight = require('lib.flight')\n"
                  "return { work = { 'paths' }, fly = function(order)\n"
                  "  flight.set_off(order)\n"
                  "  vehicle.sleep(4)\n"
                  "  assert(not space.follow(order.path), 'it began from the pad')\n"
                  "  flight.go_to(order)\n"
                  "  local ok, why = pcall(flight.fly_to, order.path[3])\n"
                  "  assert(not ok and why:find('not in a straight line'), why)\n"
                  "end }");
    json_t *mission =
        fleet_finish(fleet, request_path(fleet, path, COUNT_OF(path), "\"priority\": 0"));
    assert_state(mission, "done");
    assert_int_equal(count_readings(mission), 0); /* the shipped transect has not stood in */
    json_decref(mission);
    fleet_free(fleet);
}

TEST(a_callback_stops_the_vehicle_on_its_line_and_the_protocol_goes_on)
{
    for (int shares = 0; shares < 2; shares++) {
        struct fleet *fleet = fleet_at(1, shares);

        write_protocol(
            fleet, "space = { radius = 80 }",
            "flight.go_to(order)\n"
            "flight.fly_to(flight.offset(order.target, 80, 0), { speed = 4, spacing = 5,\n"
            "  each = function(flown) return flown < 20 end })\n"
            "local metres = vehicle.distance_to(order.target)\n"
            "assert(metres > 20 and metres < 40 and vehicle.state().speed < 1, metres)\n"
            "flight.go_to(order)\n"
            "assert(vehicle.distance_to(order.target) < 1.5)");
        finish_well(fleet, fleet_request(fleet, MINE));
        fleet_free(fleet);
    }
}

TEST(a_protocol_that_returns_on_its_way_leaves_the_vehicle_braking)
{
    struct fleet *fleet = fleet_at(1, false);

    write_protocol(fleet, "space = { radius = 60 }",
                   "flight.go_to(order)\n"
                   "assert(space.follow({ flight.offset(order.target, 60, 0) }, 2))\n"
                   "vehicle.sleep(6)");
    fleet_request(fleet, MINE);
    fleet_run_until_mode(fleet, 1, "MEASURING");
    fleet->channel.antennas[1].is_mute = true; /* so that no new order stops it */
    fleet_run_for(fleet, 8);
    assert_true(offset_of(fleet, 1).north_m > 105);
    assert_int_equal(fleet_truth(fleet, 1).custom_mode, COPTER_BRAKE);
    fleet_free(fleet);
}

TEST(a_protocol_that_returns_before_it_has_reached_its_point_has_not_done_the_point)
{
    static const char *const bodies[] = { "", "flight.set_off(order) vehicle.sleep(12)" };

    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        struct fleet *fleet = fleet_at(1, false);

        write_protocol(fleet, "seconds = 30", bodies[i]);
        int64_t mission_id = fleet_request(fleet, MINE);
        json_t *mission = fleet_finish(fleet, mission_id);
        assert_state(mission, "failed");
        assert_mentions(mission, "mine.lua ended before it reached its point");
        assert_int_equal(fleet_summary_of(fleet, mission_id, "measuredCount"), 0);
        json_decref(mission);
        fleet_free(fleet);
    }
}

TEST(a_dead_computer_leaves_the_aircraft_on_its_path_and_it_returns_from_there)
{
    static const struct geo_offset path[] = { { 50, 0 }, { 110, 0 }, { 110, 80 } };

    for (int shares = 0; shares < 2; shares++) {
        struct fleet *fleet = fleet_at(1, shares);

        request_path(fleet, path, COUNT_OF(path), "\"height\": 20, \"params\": {\"speed\": 10}");
        while (offset_of(fleet, 1).north_m < 90) {
            fleet_run_until(fleet, fleet->now_ms + 100);
        }
        aircraft_kill(&fleet->aircraft[0]);
        fleet_run_for(fleet, 9);
        assert_true(plane_distance_m(offset_of(fleet, 1), path[1]) < 2.5);
        fleet_run_until_down(fleet, 1);
        rules_check_all_on_their_pads(fleet);
        fleet_free(fleet);
    }
}

TEST(a_space_that_meets_a_zone_or_a_height_limit_is_refused_with_the_reason)
{
    static const struct geo_offset through[] = { { 60, -40 }, { 60, 80 } };
    struct fleet *fleet = fleet_at(1, false);
    struct error err;

    fleet_add_area(fleet, (struct fleet_area){ KIND_KEEP_OUT, CORNERS({ 65, 30 }), 10, 20 });
    fleet_run_for(fleet, 3);
    assert_false(try_path(fleet, through, 2, "\"height\": 22", &err));
    assert_contains(err.message, "has a path that comes within 7 m");

    write_protocol(fleet, "space = { radius = 32, low = 22 }", "");
    assert_false(fleet_try_request(fleet, MINE, &err));
    assert_contains(err.message, "needs room to move in");
    write_protocol(fleet, "space = { high = 121 }", "");
    assert_false(fleet_try_request(fleet, MINE, &err));
    assert_contains(err.message, "121 m");
    write_protocol(fleet, "space = { low = 10 }", "");
    assert_false(fleet_try_request(fleet, MINE, &err));
    assert_contains(err.message, "10 m");

    finish_well(fleet, request_path(fleet, through, 2, "\"height\": 30"));
    fleet_free(fleet);
}

TEST(work_that_no_battery_covers_is_given_up_without_a_take_off)
{
    static const char *const descriptions[] = { "seconds = 400",
                                                "seconds = 200, space = { radius = 480 }",
                                                "seconds = 1, space = { low = 15, high = 290 }" };

    for (size_t i = 0; i < COUNT_OF(descriptions); i++) {
        struct fleet *fleet = fleet_new((struct fleet_config){
            1, .endurance_s = 600, .limits = { 400, 20 }, .points = POINT, .point_count = 1 });

        write_protocol(fleet, descriptions[i], "flight.go_to(order)");
        json_t *mission = fleet_finish(fleet, fleet_request(fleet, MINE));
        assert_mentions(mission, "on one battery");
        assert_int_equal(fleet->aircraft[0].takeoff_count, 0);
        json_decref(mission);
        fleet_free(fleet);
    }
}

TEST(work_may_take_its_stated_seconds_beyond_the_usual_time_limit)
{
    struct fleet *fleet = fleet_at(1, false);

    write_protocol(fleet, "seconds = 500", "flight.go_to(order) vehicle.sleep(500)");
    finish_well(fleet, fleet_request(fleet, MINE));
    fleet_free(fleet);
}

/* One vehicle works while the other is held. Returns whether the other takes off for a mission of
 * its own soon after its release. The ground restarts meanwhile, so clearances must be stored. */
static bool may_fly_beside(struct fleet *fleet, uint32_t working)
{
    uint32_t other = 3 - working;

    fleet_run_until_mode(fleet, working, "MEASURING");
    fleet_restart_ground(fleet);
    fleet_run_for(fleet, 3);
    fleet_command(fleet, "release", 0, other);
    fleet_run_for(fleet, 12);
    assert_true(fleet_reports(fleet, working, "mode", "MEASURING"));
    return fleet_truth(fleet, other).armed;
}

/* Vehicle 2 flies a path, and vehicle 1 flies north to point 1. */
static bool may_pass_under(const struct geo_offset *path, size_t count, int height_m,
                           uint32_t first)
{
    struct fleet *fleet = fleet_at(2, false);
    char *more =
        text_format("\"vehicles\": [2], \"height\": %d, \"params\": {\"speed\": 2}", height_m);

    fleet_command(fleet, "hold", 0, 3 - first);
    request_path(fleet, path, count, more);
    fleet_request(fleet, "{\"points\": [1], \"vehicles\": [1], \"dwell\": 60}");

    bool may_fly = may_fly_beside(fleet, first);
    free(more);
    fleet_free(fleet);
    return may_fly;
}

TEST(in_layers_a_low_path_is_a_column_from_end_to_end)
{
    static const struct geo_offset across[] = { { 60, 50 }, { 60, -50 } };
    static const struct geo_offset beside[] = { { 60, 120 }, { 60, 20 } };

    for (uint32_t first = 1; first <= 2; first++) {
        assert_false(may_pass_under(across, 2, 25, first));
        assert_true(may_pass_under(beside, 2, 25, first));
    }
    assert_true(may_pass_under(across, 2, 50, 2));
}

TEST(in_layers_a_space_that_reaches_below_the_working_height_is_a_column)
{
    struct fleet *fleet = fleet_at(2, false);

    write_protocol(fleet, "space = { low = 30 }", "flight.go_to(order) vehicle.sleep(60)");
    fleet_command(fleet, "hold", 0, 1);
    fleet_request(fleet, "{\"points\": [1], \"vehicles\": [2], \"protocol\": \"mine\"}");
    fleet_request(fleet, "{\"points\": [1], \"vehicles\": [1]}");
    assert_false(may_fly_beside(fleet, 2));
    fleet_free(fleet);
}

TEST(a_descent_at_the_edge_of_the_space_is_not_announced_as_unbidden)
{
    struct fleet *fleet = fleet_at(1, false);

    write_protocol(fleet, "space = { radius = 20, low = 20 }",
                   "flight.go_to(order) flight.fly_to(flight.offset(order.target, 20, 0, 20))\n"
                   "assert(math.abs(vehicle.state().height - 20) < 1)");
    json_t *mission = fleet_finish(fleet, fleet_request(fleet, MINE));
    char *events = json_to_text(json_object_get(mission, "events"));
    assert_state(mission, "done");
    assert_null(strstr(events, "descending"));
    free(events);
    json_decref(mission);
    fleet_free(fleet);
}

/* Vehicle 1 works at point 1 or along a path, and vehicle 2 would take off from a pad to the east.
 */
static bool may_climb_beside(const char *description, const struct geo_offset *path, size_t count)
{
    struct fleet *fleet = fleet_at(2, false);

    fleet_command(fleet, "hold", 0, 2);
    if (path) {
        request_path(fleet, path, count, "\"vehicles\": [1], \"params\": {\"speed\": 2}");
    } else {
        write_protocol(fleet, description, "flight.go_to(order) vehicle.sleep(60)");
        fleet_request(fleet, "{\"points\": [1], \"vehicles\": [1], \"protocol\": \"mine\"}");
    }
    fleet_request(fleet, "{\"points\": [1], \"vehicles\": [2]}");

    bool may_fly = may_fly_beside(fleet, 1);
    fleet_free(fleet);
    return may_fly;
}

TEST(in_layers_a_clearance_has_the_routes_home_from_the_whole_space)
{
    assert_true(may_climb_beside(NULL, CORNERS({ 60, 0 }, { 0, -70 })));
    assert_false(may_climb_beside(NULL, CORNERS({ 60, 0 }, { 0, 70 })));
    assert_true(may_climb_beside("space = { radius = 30 }", NULL, 0));
    assert_false(may_climb_beside("space = { radius = 90 }", NULL, 0));
    assert_false(may_climb_beside("space = { high = 48 }", NULL, 0));
}

TEST(a_driven_vehicle_keeps_out_of_the_space_in_which_a_higher_vehicle_descends)
{
    static const struct geo_offset path[] = { { 60, 100 }, { 60, -30 } };
    struct fleet *fleet = fleet_at(2, false);

    request_path(fleet, path, 2, "\"vehicles\": [2], \"height\": 25, \"params\": {\"speed\": 1.5}");
    fleet_command(fleet, "hold", 0, 2);
    fleet_run_for(fleet, 5);
    fleet_drive(fleet, 1, (struct teleop_move){ .keys = "T" }, 10);
    fleet_drive(fleet, 1, (struct teleop_move){ .keys = "SPACE" }, 8);
    fleet_command(fleet, "release", 0, 2);
    while (!fleet_reports(fleet, 2, "mode", "MEASURING")) {
        fleet_drive(fleet, 1, (struct teleop_move){ 0 }, 1);
    }
    fleet_drive(fleet, 1, (struct teleop_move){ .y = 1 }, 30);
    assert_near(offset_of(fleet, 1).north_m, 38, 8);
    fleet_free(fleet);
}

TEST(with_shared_heights_two_transects_that_meet_head_on_are_both_read_without_a_gap)
{
    static const struct geo_offset there[] = { { 80, -40 }, { 80, 60 } };
    static const struct geo_offset back[] = { { 80, 60 }, { 80, -40 } };
    struct fleet *fleet = fleet_at(2, true);
    const int64_t ids[] = { request_path(fleet, there, 2, "\"vehicles\": [1], \"height\": 25"),
                            request_path(fleet, back, 2, "\"vehicles\": [2], \"height\": 25") };

    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        json_t *mission = fleet_finish(fleet, ids[i]);
        assert_state(mission, "done");
        for (size_t k = 1; k < count_readings(mission); k++) {
            assert_near(reading_of(mission, k).at.north_m, 80, 2.5);
            assert_true(plane_distance_m(reading_of(mission, k - 1).at, reading_of(mission, k).at) <
                        8);
        }
        assert_true(count_readings(mission) >= 20);
        json_decref(mission);
    }
    assert_true(fleet->closest_m < 20);
    fleet_free(fleet);
}

TEST(the_longest_orders_reach_four_vehicles_in_narrow_slots_at_30_percent_loss)
{
    struct fleet *fleet =
        fleet_new((struct fleet_config){ 4, .faults = { 0.3 }, .slot_bytes = 140 });
    char *request = text_format("{\"points\": [1, 2, 3, 4], \"protocol\": \"mine\", \"policy\":"
                                " \"first-free\", \"params\": {\"text\": \"%0170d\"}}",
                                0);

    write_protocol(fleet, "params = { { name = 'text', type = 'string' } }",
                   "flight.go_to(order) assert(#order.params.text == 170)");
    json_t *mission = fleet_finish(fleet, fleet_request(fleet, request));
    char *events = json_to_text(json_object_get(mission, "events"));
    assert_state(mission, "done");
    assert_null(strstr(events, "has not acknowledged"));
    free(events);
    free(request);
    json_decref(mission);
    fleet_free(fleet);
}

static void copy_old_script(struct fleet *fleet, const char *name)
{
    char *path = text_format("tests/fleet/work/scripts-0.1.0/%s", name);
    struct buffer text = { 0 };
    struct error err;

    assert_succeeds(file_read(path, SIZE_MAX / 2, &text, &err), err);
    scratch_write(&fleet->scripts, name, text.data);
    buffer_free(&text);
    free(path);
}

TEST(copies_of_the_scripts_of_version_0_1_0_still_fly_alone_or_together)
{
    for (int copies = 1; copies <= 3; copies++) {
        struct fleet *fleet = fleet_at(1, copies == 2);

        if (copies & 1) {
            copy_old_script(fleet, "lib/flight.lua");
        }
        if (copies & 2) {
            copy_old_script(fleet, "protocols/measure.lua");
        }
        json_t *mission = fleet_finish(fleet, fleet_request(fleet, "[1]"));
        char *events = json_to_text(json_object_get(mission, "events"));
        assert_null(strstr(events, "fail"));
        free(events);
        assert_each_measured_once(fleet, mission, 1);
        fleet_free(fleet);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_users_protocol_circles_its_point_in_layers_with_shared_heights_and_in_a_swarm),
        cmocka_unit_test(a_transect_reads_once_a_second_at_its_speed_and_keeps_to_its_corner),
        cmocka_unit_test(a_transect_drops_its_readings_while_the_position_is_late),
        cmocka_unit_test(a_profile_reads_at_each_level_of_its_column),
        cmocka_unit_test(a_move_that_would_leave_the_space_is_refused_before_it_begins),
        cmocka_unit_test(
            a_protocol_cannot_cut_the_corner_of_its_path_or_start_before_it_has_arrived),
        cmocka_unit_test(a_callback_stops_the_vehicle_on_its_line_and_the_protocol_goes_on),
        cmocka_unit_test(a_protocol_that_returns_on_its_way_leaves_the_vehicle_braking),
        cmocka_unit_test(
            a_protocol_that_returns_before_it_has_reached_its_point_has_not_done_the_point),
        cmocka_unit_test(a_dead_computer_leaves_the_aircraft_on_its_path_and_it_returns_from_there),
        cmocka_unit_test(a_space_that_meets_a_zone_or_a_height_limit_is_refused_with_the_reason),
        cmocka_unit_test(work_that_no_battery_covers_is_given_up_without_a_take_off),
        cmocka_unit_test(work_may_take_its_stated_seconds_beyond_the_usual_time_limit),
        cmocka_unit_test(in_layers_a_low_path_is_a_column_from_end_to_end),
        cmocka_unit_test(in_layers_a_space_that_reaches_below_the_working_height_is_a_column),
        cmocka_unit_test(a_descent_at_the_edge_of_the_space_is_not_announced_as_unbidden),
        cmocka_unit_test(in_layers_a_clearance_has_the_routes_home_from_the_whole_space),
        cmocka_unit_test(
            a_driven_vehicle_keeps_out_of_the_space_in_which_a_higher_vehicle_descends),
        cmocka_unit_test(
            with_shared_heights_two_transects_that_meet_head_on_are_both_read_without_a_gap),
        cmocka_unit_test(the_longest_orders_reach_four_vehicles_in_narrow_slots_at_30_percent_loss),
        cmocka_unit_test(copies_of_the_scripts_of_version_0_1_0_still_fly_alone_or_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
