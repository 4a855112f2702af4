/* Vehicles that do not all hear each other, on the in-process fleet. */
#include <math.h>

#include "core/base/text.h"
#include "tests/support/flights.h"

/* The ground stands midway, so it hears both vehicles while they do not hear each other. */
TEST(vehicles_that_are_out_of_each_others_range_slow_down_and_pass)
{
    const struct aircraft_config aircraft[] = { { .pad = { -70, 0 } }, { .pad = { 70, 0 } } };
    const struct geo_offset points[] = { { 55, 0 }, { -55, 0 } };
    struct fleet *fleet = fleet_new((struct fleet_config){
        2, .shares_heights = true, .aircraft = aircraft, .point_count = 2, .points = points });
    double fastest_m_s = 0;

    fleet->channel.range_m = 80;
    fleet_run_for(fleet, 10);
    scratch_write(&fleet->scripts, "assign/own.lua",
                  "return function(_, points)\n"
                  "  local plan = {}\n"
                  "  for _, point in ipairs(points) do plan[point.id] = { point.id } end\n"
                  "  return plan\n"
                  "end\n");

    int64_t mission_id = fleet_request(fleet, "{\"policy\": \"own\", \"points\": [1, 2]}");
    while (geo_distance_m(fleet_truth(fleet, 1).place, fleet_truth(fleet, 2).place) > 80) {
        fleet_run_until(fleet, fleet->now_ms + 100);
        fastest_m_s = fmax(fastest_m_s, fleet_truth(fleet, 1).north_m_s);
        assert_false(fleet_has_finished(fleet, mission_id));
    }
    assert_true(fastest_m_s > 3 && fastest_m_s < 9);
    assert_each_measured_once(fleet, fleet_finish(fleet, mission_id), 2);
    assert_true(fleet->closest_m > 10);
    fleet_free(fleet);
}

static bool can_be_driven(struct fleet *fleet, uint32_t id)
{
    struct teleop_move move = { 0 };

    aircraft_drive(&fleet->aircraft[id - 1], &move);
    text_copy(move.keys, sizeof move.keys, "T");
    for (int step = 0; step < 100; step++) {
        aircraft_drive(&fleet->aircraft[id - 1], &move);
        fleet_run_until(fleet, fleet->now_ms + 100);
    }
    return fleet_truth(fleet, id).armed;
}

TEST(a_vehicle_is_not_driven_while_one_that_it_has_never_heard_is_in_the_air)
{
    struct fleet *fleet = fleet_of(2);

    fleet_request(fleet, "{\"points\": [20], \"vehicles\": [2], \"dwell\": 100}");
    fleet_run_until_mode(fleet, 2, "MEASURING");
    aircraft_kill(&fleet->aircraft[1]);
    aircraft_boot(&fleet->aircraft[0]);
    fleet_run_for(fleet, 15);
    assert_false(can_be_driven(fleet, 1));
    aircraft_boot(&fleet->aircraft[1]);
    fleet_run_for(fleet, 10);
    assert_true(fleet_truth(fleet, 2).armed);
    assert_true(can_be_driven(fleet, 1));
    fleet_free(fleet);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vehicles_that_are_out_of_each_others_range_slow_down_and_pass),
        cmocka_unit_test(a_vehicle_is_not_driven_while_one_that_it_has_never_heard_is_in_the_air),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
