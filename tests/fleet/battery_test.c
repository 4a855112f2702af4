/* Packs and monitors that mislead, on the in-process fleet. The rules judge the true charge. */
#include <sodium.h>

#include "tests/support/flights.h"

#define LONG_MISSION "{\"dwell\": 60, \"points\": " TEN_POINTS "}"

enum { ENDURANCE_S = 600 };

/* Only the time flown can tell anything about this pack. */
static const struct pack_model_config BLIND = { .missed_current = 1, .is_voltage_stuck = true };

static struct fleet *fleet_with(struct pack_model_config battery, struct fleet_config config)
{
    static struct aircraft_config aircraft;

    aircraft = (struct aircraft_config){ .battery = battery };
    config.vehicle_count = 1;
    config.aircraft = &aircraft;
    config.endurance_s = ENDURANCE_S;
    return fleet_new(config);
}

static double level_on_board_pct(const struct fleet *fleet)
{
    return vehicle_status(fleet->aircraft[0].vehicle).battery_pct;
}

TEST(a_dead_current_sensor_is_named_and_the_mission_is_finished_on_fresh_packs)
{
    struct fleet *fleet =
        fleet_with((struct pack_model_config){ .missed_current = 1 }, (struct fleet_config){ 0 });
    int64_t mission_id = fleet_request(fleet, LONG_MISSION);

    fleet_run_for(fleet, 100);
    assert_true(fleet_reports(fleet, 1, "batteryWarning", "its current sensor reads nothing"));

    json_t *mission = fleet_finish(fleet, mission_id);
    assert_mentions(mission, "its current sensor reads nothing");
    assert_each_measured_once(fleet, mission, 10);
    assert_true(fleet->aircraft[0].takeoff_count > 1);
    fleet_free(fleet);
}

TEST(a_swarm_without_the_ground_goes_by_its_time_flown)
{
    struct fleet *fleet = fleet_with(BLIND, (struct fleet_config){ .shares_heights = true });

    fleet_request(fleet, "{\"policy\": \"swarm\", \"dwell\": 60, \"points\": " TEN_POINTS "}");
    fleet_run_for(fleet, 40);
    fleet_kill_ground(fleet);
    fleet_run_until_all_down(fleet);
    assert_in_range(fleet_truth(fleet, 1).battery_pct, 20, 60);
    fleet_free(fleet);
}

TEST(the_level_on_board_survives_a_restart_in_the_air_and_a_reboot_on_the_pad)
{
    struct fleet *fleet = fleet_with(BLIND, (struct fleet_config){ 0 });

    fleet_request(fleet, LONG_MISSION);
    fleet_run_for(fleet, 200);
    aircraft_boot(&fleet->aircraft[0]);
    fleet_run_for(fleet, 20);
    assert_near(level_on_board_pct(fleet), fleet_truth(fleet, 1).battery_pct, 2);
    assert_true(fleet_command(fleet, "recall", 0, 1));
    fleet_run_until_all_down(fleet);
    fleet_run_for(fleet, 15);
    copter_restart_counters(fleet->aircraft[0].copter);
    fleet_run_for(fleet, 5);
    assert_near(level_on_board_pct(fleet), fleet_truth(fleet, 1).battery_pct, 2);
    fleet_free(fleet);
}

/* The autopilot's messages come back in an order that depends on the moment of the repair. */
TEST(a_pack_that_is_changed_while_the_cable_is_cut_is_noticed)
{
    for (int64_t later_ms = 0; later_ms < 1000; later_ms += 200) {
        struct fleet *fleet = fleet_with((struct pack_model_config){ .missed_current = 1 },
                                         (struct fleet_config){ 0 });
        struct aircraft *aircraft = &fleet->aircraft[0];

        fleet_request(fleet, LONG_MISSION);
        fleet_run_for(fleet, 20);
        aircraft->autopilot_cut_off = aircraft->autopilot_unheard = true;
        fleet_run_until_all_down(fleet);
        fleet_command(fleet, "hold", 0, 1);
        fleet_run_until(fleet, fleet->now_ms + 150000 + later_ms);
        aircraft->autopilot_cut_off = aircraft->autopilot_unheard = false;
        fleet_run_for(fleet, 15);
        assert_true(level_on_board_pct(fleet) >= 99);
        fleet_free(fleet);
    }
}

TEST(a_used_pack_is_flown_for_the_charge_that_it_has)
{
    struct fleet *fleet =
        fleet_with((struct pack_model_config){ .used = 0.28 }, (struct fleet_config){ 0 });
    int64_t mission_id =
        fleet_request(fleet, "{\"dwell\": 20, \"points\": [1, 2, 3, 4, 6, 7, 8, 9, 11, 12]}");

    fleet_run_for(fleet, 20);
    assert_true(fleet_has_any_armed(fleet));

    json_t *mission = fleet_finish(fleet, mission_id);
    assert_mentions(mission, "its pack was not full");
    assert_each_measured_once(fleet, mission, 10);
    fleet_free(fleet);
}

TEST(a_vehicle_with_a_nearly_empty_pack_says_why_it_stays_down)
{
    struct fleet *fleet =
        fleet_with((struct pack_model_config){ .used = 0.7 }, (struct fleet_config){ 0 });
    int64_t mission_id = fleet_request(fleet, "[1]");

    fleet_run_for(fleet, 60);
    assert_int_equal(fleet->aircraft[0].takeoff_count, 0);

    json_t *mission = fleet_finish(fleet, mission_id);
    assert_mentions(mission, "needs a fresh battery. Battery warning: its pack was not full");
    assert_each_measured_once(fleet, mission, 1);
    fleet_free(fleet);
}

static void (*transmit_unchanged)(void *context, uint32_t antenna, const uint8_t *bytes,
                                  size_t length);

/* Makes each status that of a vehicle with no gauge and a dead current sensor. */
static void transmit_as_full(void *context, uint32_t antenna, const uint8_t *bytes, size_t length)
{
    enum { TAG_FIELD = 15 << 3 | 1, TAG_BYTES = 8 };
    const struct mesh_key key = FLEET_KEY;
    uint8_t datagram[MESH_MAX_DATAGRAM + crypto_generichash_BYTES_MIN];
    struct mesh_message message;

    if (!mesh_decode(bytes, length, &message) || message.kind != MESH_STATUS) {
        transmit_unchanged(context, antenna, bytes, length);
        return;
    }
    message.status.battery_pct = 100;
    message.status.battery_warning = BATTERY_WARNING_NONE;

    size_t end = mesh_encode(&message, datagram);
    datagram[end] = TAG_FIELD;
    crypto_generichash(datagram + end + 1, crypto_generichash_BYTES_MIN, datagram, end, key.bytes,
                       sizeof key.bytes);
    transmit_unchanged(context, antenna, datagram, end + 1 + TAG_BYTES);
}

TEST(the_ground_times_a_vehicle_whose_level_never_falls)
{
    struct fleet *fleet = fleet_with(BLIND, (struct fleet_config){ .has_crew = true });

    transmit_unchanged = fleet->world.transmit;
    fleet->world.transmit = transmit_as_full;
    assert_true(fleet_command(fleet, "release", 0, 1));

    int64_t mission_id = fleet_request(fleet, LONG_MISSION);
    fleet_run_for(fleet, 150);
    fleet_kill_ground(fleet);
    fleet_run_for(fleet, 8);
    fleet_restart_ground(fleet);
    fleet_run_until_all_down(fleet);
    fleet_run_for(fleet, 5);
    assert_true(fleet_reports(fleet, 1, "batteryWarning", "does not fall"));
    assert_int_equal(fleet_count(fleet, "mission_event WHERE code = 'low_battery'"), 1);

    /* The release vouches for a fresh pack. */
    assert_true(fleet_command(fleet, "release", 0, 1));
    assert_false(fleet_reports(fleet, 1, "batteryWarning", "does not fall"));
    assert_false(fleet_has_finished(fleet, mission_id));
    fleet_free(fleet);
}

TEST(the_autopilot_returns_on_a_low_voltage_with_a_full_count)
{
    struct fleet *fleet =
        fleet_with((struct pack_model_config){ .sag_v = 0.48, .missed_current = 1 },
                   (struct fleet_config){ 0 });

    fleet_request(fleet, LONG_MISSION);
    while (fleet_truth(fleet, 1).custom_mode != COPTER_RTL) {
        fleet_run_for(fleet, 1);
        assert_true(fleet->aircraft[0].takeoff_count <= 1);
    }
    assert_true(level_on_board_pct(fleet) > 50);
    fleet_free(fleet);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dead_current_sensor_is_named_and_the_mission_is_finished_on_fresh_packs),
        cmocka_unit_test(a_swarm_without_the_ground_goes_by_its_time_flown),
        cmocka_unit_test(the_level_on_board_survives_a_restart_in_the_air_and_a_reboot_on_the_pad),
        cmocka_unit_test(a_pack_that_is_changed_while_the_cable_is_cut_is_noticed),
        cmocka_unit_test(a_used_pack_is_flown_for_the_charge_that_it_has),
        cmocka_unit_test(a_vehicle_with_a_nearly_empty_pack_says_why_it_stays_down),
        cmocka_unit_test(the_ground_times_a_vehicle_whose_level_never_falls),
        cmocka_unit_test(the_autopilot_returns_on_a_low_voltage_with_a_full_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
