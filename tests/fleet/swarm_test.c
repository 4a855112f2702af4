/* Vehicles that share out the points themselves, on the in-process fleet. */
#include <stdlib.h>

#include "core/base/memory.h"
#include "tests/support/flights.h"

#define SWARM(terms) "{\"policy\": \"swarm\", " terms "}"
#define ALL_POINTS "\"points\": [1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20]"

static struct fleet *swarm_of(size_t vehicle_count, double loss)
{
    return fleet_new(
        (struct fleet_config){ vehicle_count, .faults.loss = loss, .shares_heights = true });
}

static int64_t took_ms(const json_t *mission)
{
    return json_integer_at(mission, "measuredAt") - json_integer_at(mission, "requestedAt");
}

static size_t count_by(const json_t *mission, int64_t drone_id)
{
    const json_t *measurements = json_object_get(mission, "measurements");
    size_t count = 0;

    for (size_t i = 0; i < json_array_size(measurements); i++) {
        count += json_integer_at(json_array_get(measurements, i), "droneId") == drone_id;
    }
    return count;
}

static void run_until_all_are_down(struct fleet *fleet)
{
    while (fleet_has_any_armed(fleet)) {
        fleet_run_for(fleet, 1);
    }
}

static void assert_all_taken_before(const json_t *mission, int64_t time_ms)
{
    const json_t *measurements = json_object_get(mission, "measurements");

    for (size_t i = 0; i < json_array_size(measurements); i++) {
        assert_true(json_integer_at(json_array_get(measurements, i), "time") < time_ms);
    }
}

TEST(a_swarm_on_a_lossy_radio_is_nearly_as_quick_as_the_fastest_policy)
{
    struct fleet *fleet = swarm_of(4, 0.3);
    json_t *planned = fleet_finish(fleet, fleet_request(fleet, "{" ALL_POINTS "}"));

    fleet_run_for(fleet, 40); /* for fresh packs */

    json_t *agreed = fleet_finish(fleet, fleet_request(fleet, SWARM(ALL_POINTS)));
    assert_true(100 * took_ms(agreed) < 115 * took_ms(planned));
    assert_mentions(agreed, "has won point 20");
    assert_each_measured_once(fleet, agreed, 20);
    rules_check_all_on_their_pads(fleet);
    json_decref(planned);
    fleet_free(fleet);
}

TEST(without_the_ground_a_swarm_takes_over_a_dead_vehicles_points_and_delivers_later)
{
    struct fleet *fleet = swarm_of(4, 0.3);
    int64_t mission_id = fleet_request(fleet, SWARM(ALL_POINTS));

    fleet_run_for(fleet, 28);
    fleet_kill_ground(fleet);
    aircraft_kill(&fleet->aircraft[1]);
    run_until_all_are_down(fleet);
    rules_check_all_on_their_pads(fleet);
    assert_int_equal(fleet->reading_count, 0);

    int64_t back_ms = fleet->now_ms;
    fleet_restart_ground(fleet);
    aircraft_boot(&fleet->aircraft[1]);

    json_t *mission = fleet_finish(fleet, mission_id);
    assert_all_taken_before(mission, back_ms);
    assert_int_equal(count_by(mission, 2), 0);
    assert_each_measured_once(fleet, mission, 20);
    FOR_EACH_AIRCRAFT (aircraft, fleet) {
        assert_int_equal(aircraft->takeoff_count, 1);
    }
    fleet_free(fleet);
}

TEST(a_ground_that_only_lost_its_radio_recalls_no_vehicle)
{
    struct fleet *fleet = swarm_of(2, 0);
    int64_t mission_id = fleet_request(fleet, SWARM(ALL_POINTS));

    fleet_run_for(fleet, 30);
    fleet_cut_off(fleet, 0, true);
    fleet_run_for(fleet, 100);
    fleet_cut_off(fleet, 0, false);
    assert_each_measured_once(fleet, fleet_finish(fleet, mission_id), 20);
    assert_int_equal(fleet->aircraft[0].takeoff_count + fleet->aircraft[1].takeoff_count, 2);
    fleet_free(fleet);
}

TEST(a_swarm_lands_when_its_time_without_the_ground_runs_out)
{
    struct fleet *fleet =
        fleet_new((struct fleet_config){ 2, .shares_heights = true, .autonomy_s = 60 });
    int64_t mission_id = fleet_request(fleet, SWARM("\"dwell\": 30, " ALL_POINTS));

    fleet_run_for(fleet, 30);
    fleet_kill_ground(fleet);
    fleet_run_for(fleet, 170);
    assert_false(fleet_has_any_armed(fleet));
    fleet_restart_ground(fleet);

    json_t *mission = fleet_finish(fleet, mission_id);
    assert_mentions(mission, "time without the ground ran out");
    assert_each_measured_once(fleet, mission, 20);
    fleet_free(fleet);
}

TEST(without_the_ground_a_swarm_keeps_its_battery_reserve)
{
    struct fleet *fleet =
        fleet_new((struct fleet_config){ 2, .shares_heights = true, .endurance_s = 600 });
    int64_t mission_id = fleet_request(fleet, SWARM("\"dwell\": 40, " ALL_POINTS));

    fleet_run_for(fleet, 30);
    fleet_kill_ground(fleet);
    run_until_all_are_down(fleet);
    fleet_restart_ground(fleet);

    json_t *mission = fleet_finish(fleet, mission_id);
    assert_mentions(mission, "its battery is too low for more points");
    assert_each_measured_once(fleet, mission, 20);
    fleet_free(fleet);
}

static int count_kept(const struct fleet *fleet, uint32_t id)
{
    const struct buffer *disk = &fleet->aircraft[id - 1].disk;
    int count = 0;

    for (size_t i = 0; i < disk->length; i++) {
        count += disk->data[i] == '\n';
    }
    return count;
}

/* Each pair takes the other's points too, until they meet. */
TEST(groups_out_of_range_of_each_other_fly_on)
{
    const struct aircraft_config aircraft[] = {
        { .pad = { 0, 0 } }, { .pad = { 0, 20 } }, { .pad = { 900, 200 } }, { .pad = { 900, 220 } }
    };
    const struct geo_offset points[] = {
        { 60, 0 }, { 60, 50 }, { 440, 300 }, { 840, 0 }, { 840, 50 }
    };
    struct fleet *fleet =
        fleet_new((struct fleet_config){ 4, .shares_heights = true, .aircraft = aircraft,
                                         .point_count = COUNT_OF(points), .points = points });
    int64_t mission_id = fleet_request(fleet, SWARM("\"points\": [1, 2, 3, 4, 5]"));

    fleet_run_for(fleet, 15);
    fleet->channel.range_m = 250;
    fleet_run_for(fleet, 150);
    assert_true(count_kept(fleet, 3) + count_kept(fleet, 4) >= 2);

    fleet->channel.range_m = 0;

    json_t *mission = fleet_finish(fleet, mission_id);
    assert_int_equal(fleet->reading_count, 5);
    assert_int_equal(count_kept(fleet, 3) + count_kept(fleet, 4), 0);
    assert_each_measured_once(fleet, mission, 5);
    fleet_free(fleet);
}

TEST(a_point_measured_on_both_sides_of_a_partition_has_one_result)
{
    struct fleet *fleet = swarm_of(3, 0);
    int64_t mission_id = fleet_request(fleet, SWARM("\"points\": [1, 3, 5, 16, 18, 20]"));

    fleet_run_until_mode(fleet, 1, "MEASURING");
    fleet_cut_off(fleet, 1, true);
    while (fleet->reading_count < 6) {
        fleet_run_for(fleet, 1);
    }
    assert_int_equal(count_kept(fleet, 1), 1);
    fleet_cut_off(fleet, 1, false);

    json_t *mission = fleet_finish(fleet, mission_id);
    assert_int_equal(count_kept(fleet, 1), 0);
    assert_int_equal(fleet->reading_count, 6);
    assert_each_measured_once(fleet, mission, 6);
    fleet_free(fleet);
}

TEST(a_point_whose_result_was_lost_with_its_vehicle_is_auctioned_again)
{
    struct fleet *fleet = swarm_of(3, 0);
    int64_t mission_id = fleet_request(fleet, SWARM("\"points\": [1, 3, 5, 16, 18, 20]"));

    fleet_run_until_mode(fleet, 1, "MEASURING");
    fleet->channel.antennas[0].is_deaf = true;
    fleet_run_for(fleet, 15);
    aircraft_kill(&fleet->aircraft[0]);
    fleet->channel.antennas[0].is_deaf = false;

    json_t *mission = fleet_finish(fleet, mission_id);
    assert_int_equal(count_by(mission, 1), 0);
    assert_each_measured_once(fleet, mission, 6);
    fleet_free(fleet);
}

TEST(vehicles_join_and_leave_a_running_swarm)
{
    struct fleet *fleet = swarm_of(3, 0);

    aircraft_kill(&fleet->aircraft[2]);
    fleet_run_for(fleet, 15);

    int64_t mission_id = fleet_request(fleet, SWARM(ALL_POINTS));
    fleet_run_for(fleet, 60);
    aircraft_boot(&fleet->aircraft[2]);
    fleet_command(fleet, "recall", 0, 1);

    json_t *mission = fleet_finish(fleet, mission_id);
    assert_in_range(count_by(mission, 1), 1, 2);
    assert_in_range(count_by(mission, 3), 6, 10);
    assert_each_measured_once(fleet, mission, 20);
    fleet_free(fleet);
}

/* A slot holds only a few orders for work, and the fleet checks that every stop is sent in time. */
TEST(an_abort_stops_every_vehicle_although_another_mission_follows_at_once)
{
    struct fleet *fleet = swarm_of(8, 0);
    int64_t first_id = fleet_request(fleet, SWARM(ALL_POINTS));

    fleet_run_for(fleet, 40);
    assert_true(fleet_command(fleet, "abort", first_id, 0));

    int64_t second_id = fleet_request(fleet, SWARM(ALL_POINTS));
    assert_each_measured_once(fleet, fleet_finish(fleet, second_id), 20);
    fleet_free(fleet);
}

TEST(an_edited_bid_decides_and_a_broken_one_is_replaced)
{
    struct fleet *fleet = swarm_of(2, 0);

    scratch_write(&fleet->scripts, "protocols/bid.lua", "return function() end");

    int64_t mission_id = fleet_request(fleet, SWARM("\"points\": [1, 2, 3]"));
    fleet_run_for(fleet, 30);
    scratch_write(
        &fleet->scripts, "protocols/bid.lua",
        "return function(offer) return offer.vehicle_id == 2 and offer.distance or nil end");
    fleet_review_scripts(fleet);

    json_t *mission = fleet_finish(fleet, mission_id);
    assert_mentions(mission, "Vehicle 1 is not bidding for any point");
    assert_int_equal(count_by(mission, 2), 3);
    assert_int_equal(fleet->aircraft[0].takeoff_count, 0);
    json_decref(mission);

    scratch_write(&fleet->scripts, "protocols/bid.lua", "return function() return -1 end");
    mission = fleet_finish(fleet, fleet_request(fleet, SWARM("\"points\": [1, 2, 3]")));
    assert_mentions(mission, "bid.lua must return a number of 0 or more");
    assert_each_measured_once(fleet, mission, 3);
    fleet_free(fleet);
}

TEST(a_standing_request_gets_round_all_its_points)
{
    struct fleet *fleet = swarm_of(2, 0);
    int64_t mission_id = fleet_request(fleet, SWARM("\"every\": 5, \"points\": [1, 2, 3, 20]"));
    int results[FLEET_POINT_COUNT + 1] = { 0 };

    fleet_run_for(fleet, 300);
    fleet_command(fleet, "abort", mission_id, 0);

    json_t *mission = fleet_finish(fleet, mission_id);
    json_t *measurements = json_object_get(mission, "measurements");
    for (size_t i = 0; i < json_array_size(measurements); i++) {
        results[json_integer_at(json_array_get(measurements, i), "pointId")]++;
    }
    assert_true(results[1] >= 3 && results[2] >= 3 && results[3] >= 3 && results[20] >= 3);
    json_decref(mission);
    fleet_free(fleet);
}

TEST(a_point_that_fails_in_flight_is_given_up_with_the_reason)
{
    struct fleet *fleet = swarm_of(1, 0);

    fleet->aircraft[0].config.sensors = &UNPLUGGED_SENSOR;
    aircraft_boot(&fleet->aircraft[0]);
    fleet_run_for(fleet, 10);

    json_t *mission = fleet_finish(fleet, fleet_request(fleet, SWARM("\"points\": [1]")));
    assert_state(mission, "failed");
    assert_mentions(mission, "3 attempts failed");
    json_decref(mission);
    fleet_free(fleet);
}

TEST(results_are_awaited_for_as_long_as_the_ground_hears_nobody)
{
    struct fleet *fleet = swarm_of(1, 0);
    int64_t mission_id = fleet_request(fleet, SWARM("\"points\": [1, 2, 3]"));

    fleet_run_for(fleet, 20);
    fleet_cut_off(fleet, 0, true);
    fleet_run_for(fleet, 2400);
    fleet_cut_off(fleet, 0, false);
    assert_each_measured_once(fleet, fleet_finish(fleet, mission_id), 3);
    assert_int_equal(fleet->aircraft[0].takeoff_count, 1);
    fleet_free(fleet);
}

TEST(a_vehicle_that_the_ground_has_not_seen_take_off_does_not_fly_on_without_the_ground)
{
    struct fleet *fleet = swarm_of(2, 0);

    fleet_request(fleet, SWARM(ALL_POINTS));
    fleet_run_for(fleet, 1);
    fleet_kill_ground(fleet);
    fleet_run_for(fleet, 80);
    assert_false(fleet_has_any_armed(fleet));
    fleet_free(fleet);
}

TEST(a_mission_left_from_a_swarm_is_flown_in_layers_by_the_usual_policy)
{
    struct fleet *fleet = swarm_of(1, 0);
    int64_t mission_id = fleet_request(fleet, SWARM("\"points\": [1, 2]"));

    fleet->config.limits.shares_heights = fleet->config.shares_heights = false;
    fleet_restart_ground(fleet);
    aircraft_boot(&fleet->aircraft[0]);

    json_t *mission = fleet_finish(fleet, mission_id);
    assert_mentions(mission, "a swarm needs share-heights");
    assert_each_measured_once(fleet, mission, 2);
    fleet_free(fleet);
}

TEST(a_fleet_in_layers_refuses_to_swarm)
{
    struct fleet *fleet = fleet_of(1);
    struct error err;

    assert_false(fleet_try_request(fleet, SWARM("\"points\": [1]"), &err));
    assert_contains(err.message, "share-heights");
    fleet_free(fleet);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_swarm_on_a_lossy_radio_is_nearly_as_quick_as_the_fastest_policy),
        cmocka_unit_test(
            without_the_ground_a_swarm_takes_over_a_dead_vehicles_points_and_delivers_later),
        cmocka_unit_test(a_ground_that_only_lost_its_radio_recalls_no_vehicle),
        cmocka_unit_test(a_swarm_lands_when_its_time_without_the_ground_runs_out),
        cmocka_unit_test(without_the_ground_a_swarm_keeps_its_battery_reserve),
        cmocka_unit_test(groups_out_of_range_of_each_other_fly_on),
        cmocka_unit_test(a_point_measured_on_both_sides_of_a_partition_has_one_result),
        cmocka_unit_test(a_point_whose_result_was_lost_with_its_vehicle_is_auctioned_again),
        cmocka_unit_test(vehicles_join_and_leave_a_running_swarm),
        cmocka_unit_test(an_abort_stops_every_vehicle_although_another_mission_follows_at_once),
        cmocka_unit_test(an_edited_bid_decides_and_a_broken_one_is_replaced),
        cmocka_unit_test(a_standing_request_gets_round_all_its_points),
        cmocka_unit_test(a_point_that_fails_in_flight_is_given_up_with_the_reason),
        cmocka_unit_test(results_are_awaited_for_as_long_as_the_ground_hears_nobody),
        cmocka_unit_test(
            a_vehicle_that_the_ground_has_not_seen_take_off_does_not_fly_on_without_the_ground),
        cmocka_unit_test(a_mission_left_from_a_swarm_is_flown_in_layers_by_the_usual_policy),
        cmocka_unit_test(a_fleet_in_layers_refuses_to_swarm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
