/* Users' scripts, edited and broken, on the in-process fleet. */
#include <stdlib.h>

#include "tests/support/flights.h"
#include "tests/support/stubs.h"

#define MINE(points) "{\"policy\": \"mine\", \"points\": " points "}"

static const char HIGHEST_ALONE[] = "return function(vehicles, points)\n"
                                    "  return { [vehicles[#vehicles].id] = { points[1].id } }\n"
                                    "end\n";

static const char *recorded_text(const json_t *mission, size_t index, const char *path)
{
    const json_t *script = json_array_get(json_object_get(mission, "scripts"), index);

    return json_string_value(json_object_get(json_object_get(script, "files"), path));
}

TEST(an_edit_decides_from_the_next_decision_on_and_both_texts_are_recorded)
{
    static const char lowest_alone[] = "return function(_, points) return { { points[1].id } } end";
    struct fleet *fleet = fleet_of(2);

    scratch_write(&fleet->scripts, "assign/mine.lua", lowest_alone);
    int64_t mission_id = fleet_request(fleet, MINE("[1, 2, 3, 4]"));
    fleet_run_for(fleet, 20);
    assert_int_equal(fleet->aircraft[1].takeoff_count, 0);
    scratch_write(&fleet->scripts, "assign/mine.lua", HIGHEST_ALONE);

    json_t *mission = fleet_finish(fleet, mission_id);
    assert_int_equal(fleet->aircraft[1].takeoff_count, 1);
    assert_string_equal(recorded_text(mission, 0, "assign/mine.lua"), lowest_alone);
    assert_string_equal(recorded_text(mission, 1, "assign/mine.lua"), HIGHEST_ALONE);
    assert_each_measured_once(fleet, mission, 4);
    fleet_free(fleet);
}

TEST(a_broken_policy_falls_back_to_its_last_working_text_or_else_to_the_default)
{
    static const char *const faults[][2] = {
        { "\nreturn function(", "mine.lua:2:" },
        { "return function()\nerror('no sun') end", "mine.lua:2: no sun" },
        { "return function()\nlocal s = 'x' while true do s = s .. s end end",
          "mine.lua:2: needs more" },
        { "return function() return { [9] = { 1 } } end",
          "mine.lua:1: the plan has a route for 9" },
        { "return function() return {} end", "for 30 s it gave no vehicle a point" },
    };

    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        struct fleet *fleet = fleet_of(2);
        scratch_write(&fleet->scripts, "assign/mine.lua", faults[i][0]);
        json_t *mission = fleet_finish(fleet, fleet_request(fleet, MINE("[1, 2]")));
        assert_mentions(mission, faults[i][1]);
        assert_mentions(mission, "Continues with fastest.lua, in the shipped version");
        assert_non_null(recorded_text(mission, 0, "assign/fastest.lua"));
        assert_each_measured_once(fleet, mission, 2);

        scratch_write(&fleet->scripts, "assign/mine.lua", HIGHEST_ALONE);
        assert_each_measured_once(fleet, fleet_finish(fleet, fleet_request(fleet, MINE("[1]"))), 1);
        scratch_write(&fleet->scripts, "assign/mine.lua", faults[i][0]);
        fleet_restart_ground(fleet);
        mission = fleet_finish(fleet, fleet_request(fleet, MINE("[1, 2]")));
        assert_mentions(mission, "Continues with mine.lua, in the last version that worked");
        assert_string_equal(recorded_text(mission, 0, "assign/mine.lua"), HIGHEST_ALONE);
        assert_each_measured_once(fleet, mission, 2);
        fleet_free(fleet);
    }
}

static bool scripts_match(struct fleet *fleet)
{
    vehicle_review_scripts(fleet->aircraft[0].vehicle);
    fleet_run_for(fleet, 1);

    json_t *known = ground_fleet(fleet->ground);
    json_t *drone = json_array_get(json_object_get(known, "drones"), 0);
    bool matches = json_is_true(json_object_get(drone, "scriptsMatch"));
    json_decref(known);
    return matches;
}

TEST(a_vehicle_falls_back_on_its_own_last_protocol_and_the_ground_sees_the_mismatch)
{
    struct fleet *fleet = fleet_of(1);

    assert_true(scripts_match(fleet));
    scratch_write(&fleet->scripts, "protocols/measure.lua",
                  "local flight = require('lib.flight')\n"
                  "return function(order)\n"
                  "  flight.start(flight.items_along(order.route))\n"
                  "  vehicle.sleep(60)\n"
                  "  vehicle.report({ magnitude = 'mine', unit = 'u', value = 500 })\n"
                  "end\n");
    fleet_cut_off(fleet, 1, true);
    fleet_review_scripts(fleet);
    assert_false(scripts_match(fleet));
    fleet_cut_off(fleet, 1, false);
    fleet_run_for(fleet, 2);
    assert_true(scripts_match(fleet));
    assert_each_measured_once(fleet, fleet_finish(fleet, fleet_request(fleet, "[1]")), 1);

    scratch_write(&fleet->scripts, "protocols/measure.lua", "return function(");
    fleet_review_scripts(fleet);
    json_t *mission = fleet_finish(fleet, fleet_request(fleet, "[2]"));
    assert_mentions(mission, "measured point 2: mine 500 u");
    assert_each_measured_once(fleet, mission, 1);
    assert_false(scripts_match(fleet));
    fleet_free(fleet);
}

TEST(a_broken_sensor_driver_falls_back_as_a_protocol_does)
{
    struct fleet *fleet = fleet_of(1);

    scratch_write(&fleet->scripts, "sensors/sky.lua", "return {{{ oops");
    json_t *mission = fleet_finish(fleet, fleet_request(fleet, "[1]"));
    assert_mentions(mission, "sky.lua:1:");
    assert_each_measured_once(fleet, mission, 1);
    fleet_free(fleet);
}

TEST(a_protocol_that_has_worked_before_can_still_fall_back_to_the_shipped_protocol)
{
    struct fleet *fleet = fleet_of(1);

    scratch_write(&fleet->scripts, "protocols/measure.lua",
                  "local flight = require('lib.flight')\n"
                  "return function(order)\n"
                  "  assert(order.target.latitude < 37.0962, 'too far north')\n"
                  "  flight.start(flight.items_along(order.route))\n"
                  "  vehicle.sleep(60)\n"
                  "  vehicle.report({ magnitude = 'mine', unit = 'u', value = 500 })\n"
                  "end\n");
    json_t *mission = fleet_finish(fleet, fleet_request(fleet, FIRST_FREE("[1, 20]")));
    assert_mentions(mission, "too far north");
    assert_each_measured_once(fleet, mission, 2);
    fleet_free(fleet);
}

TEST(a_broken_landing_script_leaves_the_return_to_the_autopilot)
{
    struct fleet *fleet = fleet_of(1);

    scratch_write(&fleet->scripts, "protocols/land.lua", "return function(");
    json_t *mission = fleet_finish(fleet, fleet_request(fleet, "[20]"));
    assert_mentions(mission, "had its order interrupted: land.lua:1:");
    assert_each_measured_once(fleet, mission, 1);
    rules_check_all_on_their_pads(fleet);
    fleet_free(fleet);
}

/* The shipped protocol then flies the order. */
static void assert_protocol_fails(const char *script, const char *reason)
{
    struct fleet *fleet = fleet_of(1);

    scratch_write(&fleet->scripts, "protocols/measure.lua", script);
    json_t *mission = fleet_finish(fleet, fleet_request(fleet, "[1]"));
    assert_mentions(mission, reason);
    assert_mentions(mission, "falls back to the last protocol that worked");
    assert_each_measured_once(fleet, mission, 1);
    assert_int_equal(fleet->aircraft[0].takeoff_count, 1);
    rules_check_all_on_their_pads(fleet);
    fleet_free(fleet);
}

TEST(the_stubs_name_exactly_what_a_protocol_is_given)
{
    char *script = stubs_script("lua/api/protocols.lua",
                                "return function(order)\n"
                                "  check('vehicle', vehicle)\n"
                                "  check('autopilot', autopilot)\n"
                                "  check('simulator', simulator)\n"
                                "  order.path = order.path or {} -- a point has none\n"
                                "  check('Order', order)\n"
                                "  check('Sensor', vehicle.sensor())\n"
                                "  local state = vehicle.state()\n"
                                "  state.latitude, state.longitude = nil -- those of a Place\n"
                                "  check('VehicleState Waypoint', state)\n"
                                "  error('all is declared')\n"
                                "end\n");

    assert_protocol_fails(script, "all is declared");
    free(script);
}

TEST(a_protocol_that_breaks_in_the_air_does_not_end_the_flight)
{
    assert_protocol_fails("local flight = require('lib.flight')\n"
                          "return function(order)\n"
                          "  flight.start(flight.items_along(order.route))\n"
                          "  vehicle.sleep(30)\n"
                          "  while true do end\n"
                          "end\n",
                          "measure.lua:5: ran for more than");
    assert_protocol_fails("return function()\nvehicle.sleep(1)\nstring.rep('', 1 << 50) end",
                          "measure.lua:3: ran for more than 0.25 s");
}

TEST(the_guards_hold_whatever_a_protocol_asks)
{
    assert_protocol_fails("return function(", "measure.lua:1:");
    assert_protocol_fails("return function() end", "ended without reporting");
    assert_protocol_fails("return function() autopilot.upload{{kind='takeoff', height=121}} end",
                          "above the ceiling");
    assert_protocol_fails("return function() autopilot.upload{{kind='takeoff', height=50}} end",
                          "must be to this vehicle's own height");
    assert_protocol_fails("return function(order) autopilot.upload{{kind='takeoff', height=40},\n"
                          "  {kind='hover', latitude=37, longitude=-2, height=40}} end",
                          "leaves the order's route");
    assert_protocol_fails("return function(order) order.target.kind = 'land'\n"
                          "  autopilot.upload{{kind='takeoff', height=40}, order.target} end",
                          "may land only at a land order's target");
    assert_protocol_fails(
        "return function(order) order.target.kind, order.target.height = 'hover', 30\n"
        "  autopilot.upload{{kind='takeoff', height=40}, order.target} end",
        "leaves the order's route");
    assert_protocol_fails("return function() autopilot.set_mode('AUTO') end",
                          "upload and rewind before AUTO");
    assert_protocol_fails("return function() autopilot.set_mode('LOITER') end", "AUTO, GUIDED");
    assert_protocol_fails("return function() vehicle.report{magnitude='m', unit='u', value=1} end",
                          "m off the point");
    assert_protocol_fails("autopilot.arm()", "only from the protocol's function");
    assert_protocol_fails("return function() while true do vehicle.sleep(1) end end",
                          "has taken too long");
    assert_protocol_fails("require('os')", "only lib.NAME");
}

TEST(the_autopilots_refusal_reaches_the_operator)
{
    struct fleet *fleet = fleet_of(1);

    scratch_write(&fleet->scripts, "protocols/measure.lua",
                  "return function() autopilot.set_mode('BRAKE') autopilot.arm() end");
    json_t *mission = fleet_finish(fleet, fleet_request(fleet, "[1]"));
    assert_state(mission, "failed");
    assert_mentions(mission, "refused to arm: Arm: Mode not armable");
    json_decref(mission);
    fleet_free(fleet);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_edit_decides_from_the_next_decision_on_and_both_texts_are_recorded),
        cmocka_unit_test(
            a_broken_policy_falls_back_to_its_last_working_text_or_else_to_the_default),
        cmocka_unit_test(
            a_vehicle_falls_back_on_its_own_last_protocol_and_the_ground_sees_the_mismatch),
        cmocka_unit_test(a_broken_sensor_driver_falls_back_as_a_protocol_does),
        cmocka_unit_test(
            a_protocol_that_has_worked_before_can_still_fall_back_to_the_shipped_protocol),
        cmocka_unit_test(a_broken_landing_script_leaves_the_return_to_the_autopilot),
        cmocka_unit_test(the_stubs_name_exactly_what_a_protocol_is_given),
        cmocka_unit_test(a_protocol_that_breaks_in_the_air_does_not_end_the_flight),
        cmocka_unit_test(the_guards_hold_whatever_a_protocol_asks),
        cmocka_unit_test(the_autopilots_refusal_reaches_the_operator),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
