/* Vehicles that share heights, on the in-process fleet, which checks their separation throughout.
 */
#include <stdlib.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/flight/heights.h"
#include "tests/support/flights.h"
#include "vehicle/traffic/acknowledgements.h"
#include "vehicle/traffic/descent_escape.h"

enum { RING = 8 };

/* Vehicle N takes points N, N + the size of the fleet, and so on. */
static const char IN_TURN[] =
    "return function(vehicles, points)\n"
    "  local plan = {}\n"
    "  for _, point in ipairs(points) do\n"
    "    local id = (point.id - 1) %% %zu + 1\n"
    "    plan[id] = plan[id] or {}\n"
    "    table.insert(plan[id], point.id)\n"
    "  end\n"
    "  local usable = {}\n"
    "  for _, vehicle in ipairs(vehicles) do usable[vehicle.id] = plan[vehicle.id] end\n"
    "  return usable\n"
    "end\n";

static struct fleet *fleet_on(size_t count, const struct geo_offset *pads,
                              const struct geo_offset *points, double loss)
{
    struct aircraft_config aircraft[RING] = { 0 };

    for (size_t i = 0; i < count; i++) {
        aircraft[i].pad = pads[i];
    }
    struct fleet *fleet = fleet_new((struct fleet_config){
        count, .faults.loss = loss, .shares_heights = true,
        .limits = { .ceiling_m = count < RING ? FLEET_CEILING_M : 130, .reserve_pct = 20 },
        .aircraft = aircraft, .point_count = count, .points = points });
    char *policy = text_format(IN_TURN, count);
    scratch_write(&fleet->scripts, "assign/in-turn.lua", policy);
    free(policy);
    return fleet;
}

static int64_t send_each_to_its_point(struct fleet *fleet, const char *terms)
{
    struct buffer json = { 0 };

    buffer_append_format(&json, "{%s\"policy\": \"in-turn\", \"points\": [1", terms);
    for (size_t id = 2; id <= fleet->config.point_count; id++) {
        buffer_append_format(&json, ", %zu", id);
    }
    buffer_append_text(&json, "]}");

    int64_t mission_id = fleet_request(fleet, json.data);
    buffer_free(&json);
    return mission_id;
}

static void assert_all_get_through(struct fleet *fleet, double within_s)
{
    json_t *mission = fleet_finish(fleet, send_each_to_its_point(fleet, ""));
    int64_t took_ms =
        json_integer_at(mission, "measuredAt") - json_integer_at(mission, "requestedAt");

    assert_mentions(mission, "gives way to vehicle");
    assert_each_measured_once(fleet, mission, fleet->config.point_count);

    assert_in_range(took_ms / 1000, 0, within_s);
    assert_true(fleet->closest_m >= 8);
    rules_check_all_on_their_pads(fleet);
    fleet_free(fleet);
}

static struct geo_offset offset_of(const struct fleet *fleet, uint32_t id)
{
    return geo_between(FLEET_ORIGIN, fleet_truth(fleet, id).place);
}

static const struct geo_offset FACING[] = { { 0, 0 }, { 300, 0 } };
static const struct geo_offset SWAPPED[] = { { 300, 0 }, { 0, 0 } };

TEST(two_vehicles_that_meet_head_on_pass_each_other)
{
    assert_all_get_through(fleet_on(2, FACING, SWAPPED, 0), 95);
    assert_all_get_through(fleet_on(2, FACING, SWAPPED, 0.3), 95);
}

TEST(when_two_routes_cross_one_vehicle_waits)
{
    const struct geo_offset pads[] = { { -150, 0 }, { 0, -150 } };
    const struct geo_offset points[] = { { 150, 0 }, { 0, 150 } };

    assert_all_get_through(fleet_on(2, pads, points, 0), 90);
}

TEST(a_ring_of_vehicles_gets_through_its_centre_and_onto_one_spot)
{
    struct geo_offset pads[RING];
    struct geo_offset opposite[RING];
    struct geo_offset centre[RING];

    for (size_t i = 0; i < RING; i++) {
        double bearing_rad = 2 * M_PI * (double)i / RING;
        pads[i] = plane_moved((struct geo_offset){ 0 }, bearing_rad, 100);
        opposite[i] = plane_moved((struct geo_offset){ 0 }, bearing_rad, -100);
        centre[i] = plane_moved((struct geo_offset){ 0 }, bearing_rad, 1);
    }

    assert_all_get_through(fleet_on(RING, pads, opposite, 0.3), 150);
    assert_all_get_through(fleet_on(RING, pads, centre, 0.3), 320);
}

TEST(in_a_corridor_too_narrow_for_two_one_vehicle_backs_out)
{
    struct fleet *fleet = fleet_on(2, FACING, SWAPPED, 0);

    fleet_add_area(
        fleet, (struct fleet_area){ KIND_FENCE,
                                    CORNERS({ -60, -60 }, { 100, -60 }, { 100, -8 }, { 200, -8 },
                                            { 200, -60 }, { 360, -60 }, { 360, 60 }, { 200, 60 },
                                            { 200, 8 }, { 100, 8 }, { 100, 60 }, { -60, 60 }),
                                    .radius_m = 0 });
    fleet_run_for(fleet, 10);
    assert_all_get_through(fleet, 140);
}

TEST(a_vehicle_that_measures_over_a_dead_vehicles_pad_moves_away)
{
    const struct geo_offset pads[] = { { 0, 0 }, { 0, 40 } };
    const struct geo_offset points[] = { { 200, 0 }, { 0, 0.5 } };
    struct fleet *fleet = fleet_on(2, pads, points, 0);
    int64_t mission_id = send_each_to_its_point(fleet, "\"dwell\": 100, ");

    fleet_run_until_mode(fleet, 2, "MEASURING");
    aircraft_kill(&fleet->aircraft[0]);
    while (fleet_truth(fleet, 1).armed) {
        fleet_run_for(fleet, 1);
    }
    assert_true(plane_distance_m(offset_of(fleet, 2), pads[0]) > 10);
    aircraft_boot(&fleet->aircraft[0]);
    assert_each_measured_once(fleet, fleet_finish(fleet, mission_id), 2);
    fleet_free(fleet);
}

TEST(a_restarted_vehicle_is_told_where_a_silent_vehicle_is)
{
    const struct geo_offset points[] = { { 300, 0 }, { 160, 1 } };
    struct fleet *fleet = fleet_on(2, (struct geo_offset[]){ { 0, 0 }, { 160, 100 } }, points, 0);

    fleet_request(fleet, "{\"points\": [2], \"vehicles\": [2], \"dwell\": 200}");
    fleet_run_until_mode(fleet, 2, "MEASURING");
    fleet_request(fleet, "{\"points\": [1], \"vehicles\": [1], \"priority\": 1, \"linger\": 100}");
    fleet_command(fleet, "hold", 0, 2);
    while (fleet_truth(fleet, 1).height_m < 35) {
        fleet_run_for(fleet, 1);
    }
    fleet_cut_off(fleet, 2, true);
    aircraft_boot(&fleet->aircraft[0]);
    fleet_run_until_mode(fleet, 1, "MEASURING");
    assert_near(fleet->closest_m, 20, 11);
    fleet_free(fleet);
}

/* Vehicle 1 is sent to vehicle 2's pad, and then to the place where vehicle 2 has fallen silent. */
TEST(a_silent_vehicle_is_avoided_after_both_the_ground_and_a_vehicle_restart)
{
    const struct geo_offset pads[] = { { 0, 0 }, { 30, 0 } };

    for (size_t goal = 0; goal < 2; goal++) {
        const struct geo_offset points[] = { goal ? (struct geo_offset){ 0, 31 } : pads[1],
                                             { 0, 30 } };
        struct fleet *fleet = fleet_on(2, pads, points, 0);
        int64_t mission_id = fleet_request(
            fleet, "{\"points\": [2], \"vehicles\": [2], \"dwell\": 200, \"height\": 15}");

        fleet_run_until_mode(fleet, 2, "MEASURING");
        fleet_cut_off(fleet, 2, true);
        fleet_command(fleet, "abort", mission_id, 0);
        fleet_restart_ground(fleet);
        aircraft_boot(&fleet->aircraft[0]);
        fleet_request(fleet,
                      "{\"points\": [1], \"vehicles\": [1], \"dwell\": 200, \"height\": 15}");
        fleet_run_until_mode(fleet, 1, "MEASURING");
        assert_false(fleet_truth(fleet, 2).armed);
        assert_true(fleet->closest_m > 9);
        fleet_free(fleet);
    }
}

TEST(a_vehicle_that_restarts_without_a_radio_returns_above_the_others)
{
    const struct geo_offset pads[] = { { 100, 60 }, { 0, 0 } };
    struct fleet *fleet = fleet_on(2, pads, (struct geo_offset[]){ { 100, 0 }, { 200, 0 } }, 0);

    send_each_to_its_point(fleet, "\"dwell\": 300, ");
    fleet_run_until_mode(fleet, 2, "MEASURING");
    fleet_cut_off(fleet, 2, true);
    fleet_run_for(fleet, 25);
    aircraft_boot(&fleet->aircraft[1]);
    fleet_run_for(fleet, 20);
    assert_int_equal(fleet_truth(fleet, 2).custom_mode, COPTER_RTL);
    fleet_run_for(fleet, 120);
    rules_check_on_its_pad(fleet, &fleet->aircraft[1]);
    fleet_free(fleet);
}

TEST(a_vehicle_carries_on_after_a_slow_restart_in_the_air)
{
    struct fleet *fleet = fleet_on(2, FACING, SWAPPED, 0);
    int64_t mission_id = send_each_to_its_point(fleet, "");

    fleet_run_for(fleet, 32);
    aircraft_kill(&fleet->aircraft[0]);
    fleet_run_for(fleet, 4);
    aircraft_boot(&fleet->aircraft[0]);
    for (; !fleet_has_finished(fleet, mission_id); fleet_run_for(fleet, 1)) {
        assert_int_not_equal(fleet_truth(fleet, 1).custom_mode, COPTER_RTL);
    }
    fleet_free(fleet);
}

TEST(a_pad_is_kept_clear_for_a_vehicle_that_returns_from_far_away)
{
    const struct geo_offset pads[] = { { 0, 0 }, { 0, 40 } };
    struct fleet *fleet = fleet_on(2, pads, (struct geo_offset[]){ { 3100, 0 }, { 0, 0.5 } }, 0);

    fleet_request(fleet, "{\"points\": [1], \"vehicles\": [1]}");
    fleet_run_until_mode(fleet, 1, "MEASURING");
    aircraft_kill(&fleet->aircraft[0]);
    fleet_request(fleet, "{\"points\": [2], \"vehicles\": [2], \"priority\": 1, \"dwell\": 200}");
    for (; fleet_truth(fleet, 1).armed; fleet_run_for(fleet, 1)) {
        fleet->aircraft[0].linked_ms =
            fleet->now_ms; /* the rule for that is meant for smaller sites */
        assert_true(plane_distance_m(offset_of(fleet, 2), pads[0]) > 10);
    }
    fleet_free(fleet);
}

TEST(a_dead_computer_leaves_its_aircraft_inside_its_claim)
{
    const struct geo_offset pads[] = { { 0, 0 }, { 120, 0 } };
    const struct geo_offset points[] = { { 400, 0 }, { 120, 0.5 } };
    struct fleet *fleet = fleet_on(2, pads, points, 0);
    double furthest_m = 0;

    send_each_to_its_point(fleet, "\"dwell\": 100, ");
    while (fleet_truth(fleet, 1).north_m_s < 9) {
        fleet_run_until(fleet, fleet->now_ms + 100);
    }
    aircraft_kill(&fleet->aircraft[0]);
    for (; fleet_truth(fleet, 1).armed; fleet_run_for(fleet, 1)) {
        furthest_m = fmax(furthest_m, offset_of(fleet, 1).north_m);
    }
    assert_near(furthest_m, 105, 6);
    fleet_free(fleet);
}

TEST(without_the_ground_vehicles_steer_home_and_do_not_climb)
{
    struct fleet *fleet = fleet_on(2, FACING, SWAPPED, 0.3);

    send_each_to_its_point(fleet, "\"dwell\": 100, ");
    fleet_run_until_mode(fleet, 1, "MEASURING");
    fleet_kill_ground(fleet);
    for (; fleet_truth(fleet, 1).armed || fleet_truth(fleet, 2).armed; fleet_run_for(fleet, 1)) {
        assert_true(fleet_truth(fleet, 1).height_m < 42);
    }
    rules_check_all_on_their_pads(fleet);
    fleet_free(fleet);
}

TEST(a_ground_with_other_settings_is_treated_as_a_lost_link)
{
    struct fleet *fleet = fleet_on(2, FACING, SWAPPED, 0);

    send_each_to_its_point(fleet, "\"dwell\": 100, ");
    fleet_run_until_mode(fleet, 1, "MEASURING");
    fleet->config.limits.ceiling_m++;
    fleet_restart_ground(fleet);
    for (int second = 0; second < 70; second++, fleet_run_for(fleet, 1)) {
        fleet->drift_until_ms = fleet->now_ms + 2000;
        assert_int_not_equal(fleet_truth(fleet, 1).custom_mode, COPTER_RTL);
    }
    assert_true(offset_of(fleet, 1).north_m < 200);
    fleet_free(fleet);
}

TEST(a_driver_is_stopped_short_of_a_vehicle_that_is_measuring)
{
    const struct geo_offset pads[] = { { 0, 0 }, { 150, 0 } };
    struct fleet *fleet = fleet_on(2, pads, (struct geo_offset[]){ { 0, 50 }, { 150, 0.5 } }, 0);

    fleet_request(fleet, "{\"points\": [2], \"vehicles\": [2], \"dwell\": 200}");
    for (int step = 0; step < 700; step++) {
        struct teleop_move move = { .y = step >= 250 };
        text_copy(move.keys, sizeof move.keys, step < 100 ? "T" : step < 250 ? "SPACE" : "");
        aircraft_drive(&fleet->aircraft[0], &move);
        fleet_run_until(fleet, fleet->now_ms + 100);
    }
    assert_near(offset_of(fleet, 1).north_m, 136, 3);
    assert_true(fleet_truth(fleet, 1).height_m > 20);
    fleet_free(fleet);
}

TEST(shared_heights_finish_a_fifth_sooner_than_layers)
{
    int64_t took_ms[2];

    for (int shares = 0; shares < 2; shares++) {
        struct fleet *fleet = fleet_new((struct fleet_config){ 4, .shares_heights = shares });
        json_t *mission = fleet_finish(
            fleet, fleet_request(fleet, "{\"height\": 30, \"points\": " TEN_POINTS "}"));
        took_ms[shares] =
            json_integer_at(mission, "measuredAt") - json_integer_at(mission, "requestedAt");
        assert_each_measured_once(fleet, mission, 10);
        fleet_free(fleet);
    }
    assert_true(5 * took_ms[true] < 4 * took_ms[false]);
}

TEST(returns_are_above_the_work_and_under_the_ceiling)
{
    struct flight_limits limits = { 120, 20, 50, true, .layer_spacing_m = 10 };
    struct tdma_schedule schedule = { .slot_count = 5, .slot_bytes = 200 };
    struct error err;

    assert_near(heights_return_m(&limits, 4), 90, 0);
    assert_true(heights_check(&limits, &schedule, &err));
    schedule.slot_count = 51;
    assert_near(heights_return_m(&limits, 7), 120, 0);
    assert_false(heights_has_return(&limits, 8));
    assert_false(heights_check(&limits, &schedule, &err));
    assert_contains(err.message, "slot-bytes must be 215");
    limits.ceiling_m = 45;
    assert_near(heights_cruise_m(&limits, 7), 35, 0);
    assert_near(heights_return_m(&limits, 1), 45, 0);
}

TEST(a_script_cannot_fly_a_mission_or_a_request_go_above_the_top)
{
    struct fleet *fleet = fleet_new((struct fleet_config){ 1, .shares_heights = true });
    struct error err;

    assert_false(fleet_try_request(fleet, "{\"height\": 55, \"points\": [1]}", &err));
    assert_contains(err.message, "50");
    scratch_write(&fleet->scripts, "protocols/measure.lua",
                  "local flight = require('lib.flight')\n"
                  "return function(order) flight.start(flight.items_along(order.route)) end");

    json_t *mission = fleet_finish(fleet, fleet_request(fleet, "[1]"));
    assert_mentions(mission, "use traffic.steer instead of a mission");
    assert_each_measured_once(fleet, mission, 1);
    fleet_free(fleet);
}

/* The parts of vehicle 1 that decide whether its claim has been heard. */
struct claimant {
    struct vehicle_config config;
    struct vehicle_clock clock;
    struct neighbours neighbours;
    struct acknowledgements acks;
};

static void claimant_init(struct claimant *claimant)
{
    *claimant = (struct claimant){ .config = { .id = 1, .mesh.schedule = TDMA_DEFAULT_SCHEDULE } };
    vehicle_clock_set(&claimant->clock, 1000);
    neighbours_init(&claimant->neighbours, &claimant->config, &claimant->clock);
    acknowledgements_init(&claimant->acks, &claimant->config, &claimant->clock,
                          &claimant->neighbours);
}

static int64_t present_cycle(const struct claimant *claimant)
{
    return claimant->clock.now_ms / config_cycle_ms(&claimant->config);
}

static void pass_cycles(struct claimant *claimant, int count)
{
    vehicle_clock_set(&claimant->clock,
                      claimant->clock.now_ms + count * config_cycle_ms(&claimant->config));
}

/* Vehicle `id` says that its latest status from the claimant is `age` cycles old. */
static void hear_neighbour(struct claimant *claimant, uint32_t id, int age)
{
    struct mesh_status status = { .vehicle_id = id, .time_ms = claimant->clock.now_ms };

    status.traffic.status_ages[claimant->config.id] = age;
    neighbours_hear(&claimant->neighbours, &status, FLEET_ORIGIN, NEIGHBOURS_FOREVER_MS);
    acknowledgements_hear_status(&claimant->acks, &status);
}

static void be_heard_by_two_neighbours(struct claimant *claimant, int cycles)
{
    for (int i = 0; i < cycles; i++) {
        pass_cycles(claimant, 1);
        hear_neighbour(claimant, 2, 0);
        hear_neighbour(claimant, 3, 0);
    }
}

static bool is_covered(const struct claimant *claimant, int64_t cycle)
{
    return acknowledgements_cover(&claimant->acks, cycle, ACKNOWLEDGEMENTS_FROM_ALL, false);
}

TEST(a_claim_waits_until_every_neighbour_has_heard_it)
{
    struct claimant claimant;

    claimant_init(&claimant);
    be_heard_by_two_neighbours(&claimant, 20);
    pass_cycles(&claimant, 1);
    int64_t claim_cycle = present_cycle(&claimant);
    assert_true(acknowledgements_are_steady(&claimant.acks, false));
    assert_false(is_covered(&claimant, claim_cycle));

    hear_neighbour(&claimant, 2, 0);
    hear_neighbour(&claimant, 3, 1); /* it has only the status before the claim */
    assert_false(is_covered(&claimant, claim_cycle));

    pass_cycles(&claimant, 1);
    hear_neighbour(&claimant, 3, 1);
    assert_true(is_covered(&claimant, claim_cycle));
}

TEST(an_escape_waits_for_a_neighbour_that_may_be_escaping_too)
{
    struct obstacles obstacles = {
        .list = { { 4, OBSTACLE_UNCONTROLLED, .span = { .high_m = 50 }, .is_descent = true },
                  { 2, OBSTACLE_HOVERING, .span = { { 15, 0 }, { 15, 0 }, .high_m = 50 } },
                  { 3, OBSTACLE_HOVERING, .span = { { 60, 0 }, { 60, 0 }, .high_m = 50 } } },
        .count = 3
    };
    uint64_t awaited = descent_escape_others(&obstacles);
    struct claimant claimant;

    claimant_init(&claimant);
    be_heard_by_two_neighbours(&claimant, 20);
    pass_cycles(&claimant, 1);
    hear_neighbour(&claimant, 3, 0);
    assert_false(acknowledgements_cover(&claimant.acks, present_cycle(&claimant), awaited, false));

    pass_cycles(&claimant, 1);
    hear_neighbour(&claimant, 2, 0);
    assert_true(acknowledgements_cover(&claimant.acks, present_cycle(&claimant), awaited, false));
}

TEST(the_ground_under_a_neighbour_that_has_nearly_landed_is_no_place_to_stop)
{
    const struct plane plane = plane_at(FLEET_ORIGIN);
    const struct geo_offset spot = { 50, 0 };
    const struct mesh_status status = { .vehicle_id = 2,
                                        .position.height_m = 2,
                                        .descent = { DESCENT_LANDING,
                                                     .place = plane_place(&plane, spot) } };
    struct landing_spots spots;
    struct claimant claimant;

    claimant_init(&claimant);
    hear_neighbour(&claimant, 2, 0);
    neighbours_hear_descent(&claimant.neighbours, &status);
    landing_spots_gather(&spots, &claimant.neighbours, &plane);
    assert_false(landing_spots_is_free(&spots, spot));
    assert_true(landing_spots_is_free(&spots, (struct geo_offset){ 65, 0 }));
}

TEST(a_vehicle_gets_no_claim_unless_it_is_steadily_heard)
{
    struct claimant claimant;

    /* With a dead radio, it knows of no neighbour to wait for. */
    claimant_init(&claimant);
    pass_cycles(&claimant, 20);
    assert_false(is_covered(&claimant, present_cycle(&claimant)));

    /* At first, there may be more neighbours than it has heard. */
    be_heard_by_two_neighbours(&claimant, 5);
    assert_false(is_covered(&claimant, present_cycle(&claimant)));
    be_heard_by_two_neighbours(&claimant, 15);
    assert_true(is_covered(&claimant, present_cycle(&claimant)));

    /* After half a minute of silence, it has given up waiting for each neighbour. */
    pass_cycles(&claimant, 150);
    assert_false(is_covered(&claimant, present_cycle(&claimant)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_vehicles_that_meet_head_on_pass_each_other),
        cmocka_unit_test(when_two_routes_cross_one_vehicle_waits),
        cmocka_unit_test(a_ring_of_vehicles_gets_through_its_centre_and_onto_one_spot),
        cmocka_unit_test(in_a_corridor_too_narrow_for_two_one_vehicle_backs_out),
        cmocka_unit_test(a_vehicle_that_measures_over_a_dead_vehicles_pad_moves_away),
        cmocka_unit_test(a_restarted_vehicle_is_told_where_a_silent_vehicle_is),
        cmocka_unit_test(a_silent_vehicle_is_avoided_after_both_the_ground_and_a_vehicle_restart),
        cmocka_unit_test(a_vehicle_that_restarts_without_a_radio_returns_above_the_others),
        cmocka_unit_test(a_vehicle_carries_on_after_a_slow_restart_in_the_air),
        cmocka_unit_test(a_pad_is_kept_clear_for_a_vehicle_that_returns_from_far_away),
        cmocka_unit_test(a_dead_computer_leaves_its_aircraft_inside_its_claim),
        cmocka_unit_test(without_the_ground_vehicles_steer_home_and_do_not_climb),
        cmocka_unit_test(a_ground_with_other_settings_is_treated_as_a_lost_link),
        cmocka_unit_test(a_driver_is_stopped_short_of_a_vehicle_that_is_measuring),
        cmocka_unit_test(shared_heights_finish_a_fifth_sooner_than_layers),
        cmocka_unit_test(returns_are_above_the_work_and_under_the_ceiling),
        cmocka_unit_test(a_script_cannot_fly_a_mission_or_a_request_go_above_the_top),
        cmocka_unit_test(a_claim_waits_until_every_neighbour_has_heard_it),
        cmocka_unit_test(an_escape_waits_for_a_neighbour_that_may_be_escaping_too),
        cmocka_unit_test(the_ground_under_a_neighbour_that_has_nearly_landed_is_no_place_to_stop),
        cmocka_unit_test(a_vehicle_gets_no_claim_unless_it_is_steadily_heard),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
