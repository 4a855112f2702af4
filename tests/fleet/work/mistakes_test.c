/* The mistakes that people make in a first protocol. */
#include <stdlib.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "tests/support/flights.h"

static void write_protocol(struct fleet *fleet, const char *body)
{
    char *text = text_format("local flight = require('lib.flight')\n"
                             "return { space = { radius = 60 }, fly = function(order)\n"
                             "flight.go_to(order)\n%s\nend }",
                             body);

    scratch_write(&fleet->scripts, "protocols/mine.lua", text);
    fleet_review_scripts(fleet);
    free(text);
}

static struct fleet *fleet_near_points(void)
{
    static const struct geo_offset points[] = { { 100, 0 }, { 100, 20 }, { 100, 40 } };
    static const struct aircraft_config aircraft = { .has_camera = true };

    return fleet_new((struct fleet_config){ 1, .aircraft = &aircraft, .points = points,
                                            .point_count = COUNT_OF(points) });
}

#define MINE(points) "{\"points\": " points ", \"protocol\": \"mine\"}"

static void assert_runs(const char *body)
{
    struct fleet *fleet = fleet_near_points();

    write_protocol(fleet, body);
    json_t *mission = fleet_finish(fleet, fleet_request(fleet, MINE("[1]")));
    assert_state(mission, "done");
    json_decref(mission);
    fleet_free(fleet);
}

TEST(a_wrong_option_or_value_is_named)
{
    assert_runs("local function refused(words, ...)\n"
                "  local ok, why = pcall(...)\n"
                "  assert(not ok and why:find(words, 1, true), why or words)\n"
                "end\n"
                "local here = order.target\n"
                "refused(\"fly_to has no option 'sped'\", flight.fly_to, here, { sped = 4 })\n"
                "refused(\"no option 'evry'\", flight.fly_along, { here }, { evry = 4 })\n"
                "refused(\"no option 'headng'\", camera.point, { pitch = -90, headng = 4 })\n"
                "refused('options in a table', flight.fly_to, here, 4)\n"
                "refused('above 0 as spacing', flight.fly_to, here, { spacing = 0 })\n"
                "refused('a number of sides', flight.circle, here, 5, { sped = 4 })\n"
                "refused('value of wind must be a number, not nil', vehicle.report,\n"
                "  { magnitude = 'wind', unit = 'm/s' })\n"
                "refused('not a string', vehicle.report, { magnitude = 'wind', value = '4' })");
}

TEST(the_calls_that_a_slow_callback_has_missed_are_skipped)
{
    assert_runs("local calls = {}\n"
                "flight.fly_to(flight.offset(order.target, 60, 0), { speed = 4, spacing = 8,\n"
                "  each = function(flown)\n"
                "    table.insert(calls, flown)\n"
                "    vehicle.sleep(#calls == 2 and 3.6 or 0)\n"
                "  end })\n"
                "assert(#calls == 7, table.concat(calls, ' '))\n"
                "for i, mark in ipairs({ 0, 8, 24, 32, 40, 48, 56 }) do\n"
                "  assert(math.abs(calls[i] - mark) < 1.5, table.concat(calls, ' '))\n"
                "end");
}

TEST(a_mistake_in_the_code_costs_two_flights_and_any_other_error_three_for_each_point)
{
    static const struct {
        const char *body;
        const char *words;
        int flight_count;
    } cases[] = {
        { "flight.fly_alng({})", "twice with the same error: mine.lua:4: attempt to call", 2 },
        { "flight.fly_to(order.target, { sped = 4 })", "error: mine.lua:4: fly_to has no", 2 },
        { "flight.offset(order.targt, 1, 1)", "twice with the same error", 2 },
        { "error('too dark here')", "3 attempts failed", 6 },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct fleet *fleet = fleet_near_points();

        write_protocol(fleet, cases[i].body);
        json_t *mission = fleet_finish(fleet, fleet_request(fleet, MINE("[1, 2]")));
        assert_state(mission, "failed");
        assert_mentions(mission, cases[i].words);
        assert_int_equal(fleet->aircraft[0].takeoff_count, cases[i].flight_count);
        json_decref(mission);
        fleet_free(fleet);
    }
}

TEST(a_point_is_given_up_even_if_a_working_vehicle_never_tries_it)
{
    struct fleet *fleet = fleet_of(2);

    write_protocol(fleet, "error('too dark here')");
    json_t *mission = fleet_finish(
        fleet,
        fleet_request(fleet, "{\"points\": [1], \"protocol\": \"mine\", \"vehicles\": [1]}"));
    assert_state(mission, "failed");
    assert_mentions(mission, "3 attempts failed");
    assert_int_equal(fleet_count(fleet, "mission_event WHERE code = 'order_failed'"), 10);
    json_decref(mission);
    fleet_free(fleet);
}

TEST(a_protocol_that_is_mended_during_its_second_flight_gets_a_third)
{
    struct fleet *fleet = fleet_near_points();

    write_protocol(fleet, "flight.fly_alng({})");
    int64_t mission_id = fleet_request(fleet, MINE("[1, 2]"));
    for (int waited_s = 0; fleet->aircraft[0].takeoff_count < 2; waited_s++) {
        assert_true(waited_s < 600);
        fleet_run_for(fleet, 1);
    }
    write_protocol(fleet, "");

    json_t *mission = fleet_finish(fleet, mission_id);
    assert_state(mission, "done");
    assert_int_equal(fleet_count(fleet, "mission_event WHERE code = 'order_failed'"), 2);
    json_decref(mission);
    fleet_free(fleet);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wrong_option_or_value_is_named),
        cmocka_unit_test(a_point_is_given_up_even_if_a_working_vehicle_never_tries_it),
        cmocka_unit_test(the_calls_that_a_slow_callback_has_missed_are_skipped),
        cmocka_unit_test(
            a_mistake_in_the_code_costs_two_flights_and_any_other_error_three_for_each_point),
        cmocka_unit_test(a_protocol_that_is_mended_during_its_second_flight_gets_a_third),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
