/* An interruption is put down to its true cause, and is not held against a point. */
#include "core/base/text.h"
#include "tests/support/flights.h"

#define SWARM(points) "{\"policy\": \"swarm\", \"points\": " points "}"

enum { ATTEMPTS = 3 };

static void run_until_armed_is(struct fleet *fleet, bool is_armed)
{
    for (int waited_s = 0; fleet_has_any_armed(fleet) != is_armed; waited_s++) {
        if (waited_s > 900) {
            fleet_fail(fleet, "the fleet stays %s", is_armed ? "down" : "up");
        }
        fleet_run_for(fleet, 1);
    }
}

static void assert_no_mention(const json_t *mission, const char *words)
{
    char *events = json_to_text(json_object_get(mission, "events"));

    if (strstr(events, words)) {
        fail_msg("'%s' is in %s", words, events);
    }
    free(events);
}

static void (*transmit_unchanged)(void *context, uint32_t antenna, const uint8_t *bytes,
                                  size_t length);

static void lose_statuses(void *context, uint32_t antenna, const uint8_t *bytes, size_t length)
{
    struct mesh_message message;

    if (!mesh_decode(bytes, length, &message) || message.kind != MESH_STATUS) {
        transmit_unchanged(context, antenna, bytes, length);
    }
}

/* The failure reaches the ground before any status shows the pilot. */
TEST(a_pilots_takeover_is_no_failed_attempt)
{
    struct fleet *fleet = fleet_of(1);
    int64_t mission_id = fleet_request(fleet, "[20]");

    transmit_unchanged = fleet->world.transmit;
    for (int i = 0; i < ATTEMPTS; i++) {
        run_until_armed_is(fleet, true);
        fleet_run_for(fleet, 10);
        fleet->world.transmit = lose_statuses;
        aircraft_pilot_selects(&fleet->aircraft[0], COPTER_LAND);
        fleet_run_for(fleet, 2);
        fleet->world.transmit = transmit_unchanged;
        run_until_armed_is(fleet, false);
    }
    assert_each_measured_once(fleet, fleet_finish(fleet, mission_id), 1);
    fleet_free(fleet);
}

/* Each vehicle has measured a point before the ground restarts, and is then recalled on its way to
 * the same last point. */
TEST(a_low_battery_after_a_restart_of_the_ground_is_no_failed_attempt)
{
    struct fleet *fleet = fleet_new((struct fleet_config){ ATTEMPTS, .shares_heights = true });
    int64_t mission_id = fleet_request(
        fleet, "{\"policy\": \"first-free\", \"dwell\": 20, \"points\": [1, 3, 5, 20]}");

    while (fleet->reading_count < ATTEMPTS) {
        fleet_run_for(fleet, 1);
    }
    fleet_restart_ground(fleet);
    for (uint32_t recalled = 0, waited_s = 0; recalled < ATTEMPTS; waited_s++) {
        assert_true(waited_s < 300);
        fleet_run_for(fleet, 1);
        FOR_EACH_AIRCRAFT (aircraft, fleet) {
            if (fleet_reports(fleet, aircraft->id, "mode", "ONROUTE") &&
                aircraft->truth.battery_pct > 50) {
                copter_drain_battery(aircraft->copter, 0.45);
                recalled++;
            }
        }
    }
    json_t *mission = fleet_finish(fleet, mission_id);
    assert_int_equal(
        fleet_count(fleet, "mission_event WHERE code = 'low_battery' AND point_id = 20"), ATTEMPTS);
    assert_each_measured_once(fleet, mission, 4);
    fleet_free(fleet);
}

TEST(a_point_that_takes_three_whole_packs_is_given_up)
{
    const struct aircraft_config heavy = { .capacity_loss = 0.5 };
    struct fleet *fleet = fleet_new((struct fleet_config){ 1, .aircraft = &heavy });
    json_t *mission =
        fleet_finish(fleet, fleet_request(fleet, "{\"dwell\": 600, \"points\": [1]}"));

    assert_mentions(mission, "used a whole battery without measuring a point");
    assert_int_equal(fleet->aircraft[0].takeoff_count, ATTEMPTS);
    json_decref(mission);
    fleet_free(fleet);
}

TEST(a_swarm_vehicle_that_was_not_seen_to_take_off_says_so)
{
    struct fleet *fleet = fleet_new((struct fleet_config){ 1, .shares_heights = true });
    int64_t mission_id = fleet_request(fleet, SWARM("[20]"));

    run_until_armed_is(fleet, true);
    fleet_cut_off(fleet, 0, true);
    run_until_armed_is(fleet, false);
    fleet_run_for(fleet, 40);
    fleet_cut_off(fleet, 0, false);

    json_t *mission = fleet_finish(fleet, mission_id);
    assert_no_mention(mission, "time without the ground ran out");
    assert_mentions(mission, "before the ground saw it take off");
    json_decref(mission);
    fleet_free(fleet);
}

/* The ground comes back in one of three ways: it restarts, its radio returns, or its radio returns
 * and hears one vehicle long before the other. */
TEST(the_ground_waits_for_no_vehicle_when_a_swarm_has_finished)
{
    for (int way = 0; way < 3; way++) {
        struct fleet *fleet = fleet_new((struct fleet_config){ 2, .shares_heights = true });
        int64_t mission_id = fleet_request(fleet, SWARM(TEN_POINTS));

        fleet_run_for(fleet, 28);
        fleet_cut_off(fleet, 0, true);
        run_until_armed_is(fleet, false);
        fleet_run_for(fleet, 30);
        fleet_cut_off(fleet, 2, way == 2);
        if (way == 0) {
            fleet_restart_ground(fleet);
        }
        fleet_cut_off(fleet, 0, false);
        fleet_run_for(fleet, 60);
        fleet_cut_off(fleet, 2, false);

        json_t *mission = fleet_finish(fleet, mission_id);
        assert_no_mention(mission, "Waiting for a vehicle");
        assert_each_measured_once(fleet, mission, 10);
        fleet_free(fleet);
    }
}

TEST(a_mission_that_waits_in_vain_names_the_latest_cause)
{
    struct fleet *fleet = fleet_of(1);

    fleet_command(fleet, "hold", 0, 1);
    int64_t mission_id = fleet_request(fleet, "[1]");
    fleet_run_for(fleet, 1500);
    fleet_cut_off(fleet, 1, true);

    json_t *mission = fleet_finish(fleet, mission_id);
    assert_mentions(mission, "Vehicle 1 is held by an operator");
    assert_mentions(mission, "Vehicle 1 is not in contact");
    assert_mentions(mission, "no vehicle could be used");
    json_decref(mission);
    fleet_free(fleet);
}

TEST(an_idle_policy_is_not_excused_for_ever_by_a_pack_that_is_never_changed)
{
    /* Vehicle 2's monitor reads low, so its packs never seem full. */
    const struct aircraft_config aircraft[] = {
        { .pad = { -20, 0 } }, { .pad = { -40, 0 }, .battery.voltage_error = -0.05 }
    };
    struct fleet *fleet = fleet_new((struct fleet_config){ 2, .aircraft = aircraft });

    fleet_command(fleet, "hold", 0, 2);
    scratch_write(&fleet->scripts, "assign/idle.lua", "return function() return {} end");
    int64_t mission_id = fleet_ask(fleet, "'points': [2], 'policy': 'idle'");

    fleet_run_for(fleet, 1700);
    assert_int_equal(fleet->aircraft[0].takeoff_count, 0);
    fleet_run_for(fleet, 400);
    assert_true(fleet_has_finished(fleet, mission_id));
    assert_each_measured_once(fleet, fleet_finish(fleet, mission_id), 1);
    fleet_free(fleet);
}

/* As when the server is suspended, or its program is stopped. */
TEST(a_ground_that_stood_still_waits_for_no_vehicle)
{
    struct fleet *fleet = fleet_new((struct fleet_config){ 2, .shares_heights = true });
    int64_t mission_id = fleet_request(fleet, SWARM(TEN_POINTS));

    /* The vehicles are still climbing, so the ground knows of no point that they fly to. */
    fleet_run_for(fleet, 8);

    struct ground *ground = fleet->ground;
    fleet->ground = NULL;
    run_until_armed_is(fleet, false);
    fleet->ground = ground;
    fleet->beacon_ms = fleet->now_ms;
    fleet_cut_off(fleet, 0, true); /* so that it decides once before it hears anything */
    fleet_run_for(fleet, 1);
    fleet_cut_off(fleet, 0, false);

    json_t *mission = fleet_finish(fleet, mission_id);
    assert_no_mention(mission, "Waiting for a vehicle");
    assert_each_measured_once(fleet, mission, 10);
    fleet_free(fleet);
}

/* The ground cannot know whether the broker got the reading. The history knows a sample by its
 * topic and its time, so a repeat must have the same of both. */
TEST(a_reading_that_a_restart_repeats_is_the_same_reading)
{
    struct fleet *fleet = fleet_of(1);
    int64_t mission_id = fleet_request(fleet, "[1, 2]");

    while (fleet->reading_count == 0) {
        fleet_run_until(fleet, fleet->now_ms + 1);
    }
    fleet_restart_ground(fleet);
    assert_each_measured_once(fleet, fleet_finish(fleet, mission_id), 2);
    assert_int_equal(fleet->reading_count, 3);
    assert_int_equal(json_object_size(fleet->readings), 2);
    fleet_free(fleet);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pilots_takeover_is_no_failed_attempt),
        cmocka_unit_test(a_low_battery_after_a_restart_of_the_ground_is_no_failed_attempt),
        cmocka_unit_test(a_point_that_takes_three_whole_packs_is_given_up),
        cmocka_unit_test(a_swarm_vehicle_that_was_not_seen_to_take_off_says_so),
        cmocka_unit_test(the_ground_waits_for_no_vehicle_when_a_swarm_has_finished),
        cmocka_unit_test(a_mission_that_waits_in_vain_names_the_latest_cause),
        cmocka_unit_test(an_idle_policy_is_not_excused_for_ever_by_a_pack_that_is_never_changed),
        cmocka_unit_test(a_ground_that_stood_still_waits_for_no_vehicle),
        cmocka_unit_test(a_reading_that_a_restart_repeats_is_the_same_reading),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
