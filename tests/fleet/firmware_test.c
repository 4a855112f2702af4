/* The autopilot's firmware, parameters and neighbours, as the running program and its preflight
 * check meet them. */
#include <string.h>

#include "core/base/memory.h"
#include "tests/support/flights.h"

enum { HEARTBEAT_ID = 161 };

static struct fleet *fleet_with(struct aircraft_config aircraft)
{
    static struct aircraft_config kept;

    kept = aircraft;
    return fleet_new((struct fleet_config){ .vehicle_count = 1, .aircraft = &kept });
}

static struct copter *copter_of(struct fleet *fleet)
{
    return fleet->aircraft[0].copter;
}

static void set(struct fleet *fleet, const char *name, float value)
{
    assert_true(copter_set_parameter(copter_of(fleet), name, value));
}

/* Replaces the program with the check, lets that run, and starts the program again. */
static void assert_check(struct fleet *fleet, bool should_pass, const char *words)
{
    struct aircraft *aircraft = &fleet->aircraft[0];
    struct buffer report = { 0 };

    aircraft->config.runs_check = true;
    aircraft_boot(aircraft);
    fleet_run_for(fleet, 10);
    if (vehicle_report_check(aircraft->vehicle, &report) != should_pass ||
        !strstr(report.data, words)) {
        fail_msg("expected '%s' in:\n%s", words, report.data);
    }
    buffer_free(&report);
    aircraft->config.runs_check = false;
    aircraft_boot(aircraft);
    fleet_run_for(fleet, 10);
}

static void assert_stays_down(struct fleet *fleet, const char *hindrance)
{
    fleet_run_for(fleet, 20);
    assert_true(fleet_reports(fleet, 1, "hindrance", hindrance));
    assert_int_equal(fleet->aircraft[0].takeoff_count, 0);
}

static void assert_finishes(struct fleet *fleet, int64_t mission_id)
{
    assert_each_measured_once(fleet, fleet_finish(fleet, mission_id), 1);
    fleet_free(fleet);
}

static int64_t send_far(struct fleet *fleet)
{
    int64_t mission_id = fleet_request(fleet, "[20]");

    fleet_run_for(fleet, 40);
    assert_int_equal(fleet_truth(fleet, 1).custom_mode, COPTER_AUTO);
    return mission_id;
}

TEST(each_supported_version_is_set_up_in_its_own_names_and_returns_at_its_height)
{
    static const struct {
        enum copter_firmware firmware;
        const char *name, *id, *height;
    } versions[] = {
        { COPTER_4_5, "ArduCopter 4.5.7,", "SYSID_MYGCS is 161", "RTL_ALT is 3963 " },
        { COPTER_4_7_DEV, "ArduCopter 4.7.0-dev,", "MAV_GCS_SYSID is 161", "RTL_ALT is 3963 " },
        { COPTER_4_7, "ArduCopter 4.7.0,", "MAV_GCS_SYSID is 161", "RTL_ALT_M is 39.63 " },
    };

    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        struct fleet *fleet = fleet_with((struct aircraft_config){
            .avionics.firmware = versions[i].firmware, .pad_height_m = 0.37 });

        assert_check(fleet, true, versions[i].name);
        assert_check(fleet, true, versions[i].id);
        assert_check(fleet, true, versions[i].height);
        send_far(fleet);
        aircraft_kill(&fleet->aircraft[0]);
        fleet_run_for(fleet, 15);
        assert_int_equal(fleet_truth(fleet, 1).custom_mode, COPTER_RTL);
        assert_near(fleet_truth(fleet, 1).height_m, 39.63, 0.5);
        fleet_free(fleet);
    }
}

TEST(any_other_autopilot_is_refused_by_name_and_left_as_it_was)
{
    static const struct {
        enum copter_firmware firmware;
        const char *words;
    } others[] = {
        { COPTER_AS_PX4, "this is PX4," },
        { COPTER_AS_PLANE, "this is ArduPlane," },
        { COPTER_4_4, "this is ArduCopter 4.4.4," },
    };

    for (size_t i = 0; i < COUNT_OF(others); i++) {
        struct fleet *fleet =
            fleet_with((struct aircraft_config){ .avionics.firmware = others[i].firmware });

        fleet_request(fleet, "[1]");
        assert_stays_down(fleet, "not supported");
        assert_check(fleet, false, others[i].words);
        assert_true(copter_parameter(copter_of(fleet), "FS_GCS_ENABLE") == 0);
        assert_int_equal(fleet_truth(fleet, 1).custom_mode, COPTER_STABILIZE);
        fleet_free(fleet);
    }
}

TEST(a_dead_computer_returns_despite_remote_id_a_gimbal_and_a_ground_station)
{
    struct fleet *fleet =
        fleet_with((struct aircraft_config){ .avionics.firmware = COPTER_4_7,
                                             .avionics.has_remote_id = true,
                                             .avionics.has_gimbal = true,
                                             .avionics.has_ground_station = true });

    set(fleet, "MAV_GCS_SYSID_HI", 255);
    fleet_run_for(fleet, 5);
    send_far(fleet);
    aircraft_kill(&fleet->aircraft[0]);
    fleet_run_for(fleet, 12);
    assert_int_equal(fleet_truth(fleet, 1).custom_mode, COPTER_RTL);
    fleet_free(fleet);
}

TEST(a_device_with_the_computers_system_id_keeps_the_vehicle_down)
{
    struct fleet *fleet = fleet_of(1);

    copter_connect(copter_of(fleet), COPTER_GIMBAL, HEARTBEAT_ID);
    fleet_run_for(fleet, 3);
    int64_t mission_id = fleet_request(fleet, "[1]");
    assert_stays_down(fleet, "MAVLink system id");
    assert_check(fleet, false, "component 154 also uses 161");
    copter_connect(copter_of(fleet), COPTER_GIMBAL, 1);
    assert_finishes(fleet, mission_id);
}

TEST(a_device_that_takes_the_computers_system_id_in_flight_sends_the_vehicle_home)
{
    struct fleet *fleet = fleet_of(1);
    int64_t mission_id = send_far(fleet);

    copter_connect(copter_of(fleet), COPTER_GROUND_STATION, HEARTBEAT_ID);
    fleet_run_for(fleet, 3);
    assert_int_equal(fleet_truth(fleet, 1).custom_mode, COPTER_RTL);
    aircraft_kill(&fleet->aircraft[0]);
    fleet_run_for(fleet, 100);
    rules_check_all_on_their_pads(fleet);

    copter_connect(copter_of(fleet), COPTER_GROUND_STATION, 0);
    aircraft_boot(&fleet->aircraft[0]);
    json_t *mission = fleet_finish(fleet, mission_id);
    assert_mentions(mission, "might not notice a dead computer");
    assert_each_measured_once(fleet, mission, 1);
    fleet_free(fleet);
}

TEST(an_autopilot_that_watches_the_aircrafts_own_id_is_brought_home_and_kept_down)
{
    struct fleet *fleet = fleet_with((struct aircraft_config){ .avionics.has_remote_id = true });

    send_far(fleet);
    set(fleet, "SYSID_MYGCS", 1);
    aircraft_boot(&fleet->aircraft[0]);
    fleet_run_for(fleet, 4);
    assert_int_equal(fleet_truth(fleet, 1).custom_mode, COPTER_RTL);
    aircraft_kill(&fleet->aircraft[0]);
    fleet_run_for(fleet, 100);

    fleet->aircraft[0].config.keeps_parameters = true;
    assert_check(fleet, false, "SYSID_MYGCS is 1 and must be 161");
    assert_true(fleet_reports(fleet, 1, "hindrance", "wrong failsafe settings"));
    fleet_free(fleet);
}

TEST(each_unsafe_parameter_is_named_and_corrected)
{
    static const struct {
        const char *name;
        float wrong, right;
    } cases[] = {
        { "FS_THR_ENABLE", 3, 1 },    { "FS_THR_ENABLE", 7, 1 },
        { "FS_EKF_ACTION", 2, 1 },    { "FS_EKF_THRESH", 0, 0.8F },
        { "FS_DR_ENABLE", 1, 2 },     { "FS_VIBE_ENABLE", 0, 1 },
        { "FS_OPTIONS", 32 + 8, 8 },  { "BATT_FS_CRT_ACT", 5, 1 },
        { "FENCE_ACTION", 2, 1 },     { "RTL_LOIT_TIME", 60000, 5000 },
        { "GUID_TIMEOUT", 5, 3 },     { "BATT_LOW_TIMER", 0, 10 },
        { "BATT_FS_VOLTSRC", 1, 0 },  { "BATT_CRT_VOLT", 11, 9.6F },
        { "WP_SPD_UP", 1, 2.5F },     { "WP_SPD_DN", 4, 1.5F },
        { "LAND_SPD_HIGH_MS", 3, 0 }, { "LAND_SPD_MS", 0.3F, 0.5F },
        { "LAND_ALT_LOW_M", 30, 10 }, { "FENCE_ALT_MAX_TP", 0, 1 },
        { "FENCE_AUTOENABLE", 1, 0 }, { "FENCE_MARGIN_XY", 30, 0 },
        { "WP_SPD", 12, 10 },
    };
    struct fleet *fleet = fleet_with((struct aircraft_config){ .avionics.firmware = COPTER_4_7 });

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char words[80];

        fleet->aircraft[0].config.keeps_parameters = true;
        aircraft_boot(&fleet->aircraft[0]);
        set(fleet, cases[i].name, cases[i].wrong);
        snprintf(words, sizeof words, "FAIL  parameter  %s is %g and must be %g ", cases[i].name,
                 cases[i].wrong, cases[i].right);
        assert_check(fleet, false, words);
        fleet->aircraft[0].config.keeps_parameters = false;
        assert_check(fleet, true, cases[i].name);
        assert_true(copter_parameter(copter_of(fleet), cases[i].name) == cases[i].right);
    }
    fleet_free(fleet);
}

TEST(the_autopilots_voltage_failsafes_fit_the_pack_that_is_fitted)
{
    struct fleet *fleet = fleet_with((struct aircraft_config){ .battery.pack = { 6, PACK_LIPO } });

    assert_check(fleet, true, "BATT_LOW_VOLT is 20.4 ");
    assert_check(fleet, true, "BATT_CRT_VOLT is 19.2 ");
    set(fleet, "BATT_LOW_VOLT", 21.6F);
    assert_check(fleet, true, "BATT_LOW_VOLT is 21.6 ");
    fleet->aircraft[0].config.keeps_parameters = true;
    aircraft_boot(&fleet->aircraft[0]);
    set(fleet, "BATT_LOW_VOLT", 10.5F);
    assert_check(fleet, false, "BATT_LOW_VOLT is 10.5 and must be 20.4 ");
    fleet_free(fleet);
}

TEST(no_voltage_is_set_for_a_pack_that_is_not_the_one_named)
{
    struct fleet *fleet = fleet_with((struct aircraft_config){ .battery.pack = { 6, PACK_LIPO } });

    fleet->aircraft[0].config.battery.pack.cell_count = 4;
    aircraft_boot(&fleet->aircraft[0]);
    set(fleet, "BATT_LOW_VOLT", 20.4F);
    assert_check(fleet, false, "FAIL  parameter  BATT_LOW_VOLT is 20.4 (");
    fleet_free(fleet);
}

/* The pack reads 13.1 V, and the autopilot has its factory limit, which suits 3 cells. */
TEST(an_empty_pack_does_not_fly_as_a_full_pack_of_fewer_cells)
{
    struct fleet *fleet = fleet_with((struct aircraft_config){
        .battery = { { 4, PACK_LIPO }, .used = 1 }, .lacks_pack_setting = true });
    int64_t mission_id = fleet_request(fleet, "[1]");

    assert_stays_down(fleet, "run bandada-vehicle check");
    assert_true(fleet_reports(fleet, 1, "batteryWarning", "set battery-pack"));
    assert_check(fleet, false, "empty pack of more cells: set battery-pack");
    assert_true(copter_parameter(copter_of(fleet), "BATT_CRT_VOLT") == 0);

    fleet->aircraft[0].config.lacks_pack_setting = false;
    assert_check(fleet, false, "FAIL  battery    0% at 13.1 V");
    assert_int_equal(fleet->aircraft[0].takeoff_count, 0);
    assert_finishes(fleet, mission_id);
}

TEST(a_pack_that_the_user_names_may_lower_the_voltages)
{
    struct fleet *fleet = fleet_with((struct aircraft_config){ .battery.pack = { 4, PACK_LIPO } });

    set(fleet, "BATT_LOW_VOLT", 20.4F);
    assert_check(fleet, true, "BATT_LOW_VOLT is 13.6 ");
    fleet_free(fleet);
}

static void set_pack_voltages(struct fleet *fleet, float full_v, float empty_v)
{
    set(fleet, "MOT_BAT_VOLT_MAX", full_v);
    set(fleet, "MOT_BAT_VOLT_MIN", empty_v);
}

TEST(the_defaults_of_sitl_fly_without_a_pack_setting)
{
    struct fleet *fleet = fleet_with((struct aircraft_config){ .lacks_pack_setting = true });

    assert_check(fleet, true, "as a 3S-LiPo (from MOT_BAT_VOLT_MAX and MOT_BAT_VOLT_MIN)");
    assert_finishes(fleet, fleet_request(fleet, "[1]"));
}

TEST(the_autopilot_names_the_pack_only_if_there_is_no_doubt)
{
    static const struct {
        struct pack fitted;
        float full_v, empty_v;
        bool passes;
        const char *words;
    } cases[] = {
        { { 6, PACK_LIPO }, 25.2F, 19.8F, true, "as a 6S-LiPo (from MOT" },
        { { 4, PACK_LIHV }, 17.4F, 13.2F, true, "as a 4S-LiHV (from MOT" },
        { { 14, PACK_LI_ION }, 57.4F, 39.2F, true, "as a 14S-Li-ion (from MOT" },
        { { 6, PACK_LIPO }, 16.8F, 13.2F, false, "unknown as a 4S-LiPo (from MOT" },
        { { 6, PACK_LIPO }, 25.2F, 0, false, "set battery-pack" },
        { { 6, PACK_LIPO }, 25.2F, 18, false, "set battery-pack" },    /* or Li-ion */
        { { 6, PACK_LIPO }, 26.4F, 21, false, "set battery-pack" },    /* or LiHV */
        { { 4, PACK_LIPO }, 25.2F, 13.2F, false, "set battery-pack" }, /* for 4 to 6 cells */
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct fleet *fleet = fleet_with((struct aircraft_config){ .battery.pack = cases[i].fitted,
                                                                   .lacks_pack_setting = true });

        set_pack_voltages(fleet, cases[i].full_v, cases[i].empty_v);
        assert_check(fleet, cases[i].passes, cases[i].words);
        fleet_free(fleet);
    }
}

TEST(the_pack_setting_wins_over_the_autopilot)
{
    struct fleet *fleet = fleet_with((struct aircraft_config){ .battery.pack = { 6, PACK_LIPO } });

    set_pack_voltages(fleet, 16.8F, 13.2F);
    assert_check(fleet, true, "as a 6S-LiPo (from the battery-pack setting)");
    fleet_free(fleet);
}

TEST(a_vehicle_without_a_pack_setting_finishes_after_a_restart_in_the_air)
{
    struct fleet *fleet = fleet_with((struct aircraft_config){ .lacks_pack_setting = true });
    int64_t mission_id = send_far(fleet);

    aircraft_boot(&fleet->aircraft[0]);
    for (int second = 0; second < 10; second++) {
        fleet_run_for(fleet, 1);
        assert_false(fleet_reports(fleet, 1, "batteryWarning", "battery-pack"));
    }
    assert_finishes(fleet, mission_id);
}

static void send_to_copter(void *copter, const uint8_t *bytes, size_t length)
{
    copter_hear(copter, bytes, length);
}

/* At one position a second, the position is never fresh for long enough to be trusted again. */
TEST(a_position_that_comes_too_slowly_is_asked_for_again)
{
    struct fleet *fleet = fleet_of(1);
    struct mavlink_writer station = { { send_to_copter, copter_of(fleet) }, .self = { 255, 190 } };
    const struct mavlink_command_long slow = { MAVLINK_GLOBAL_POSITION_INT, 1000000,
                                               .command = MAV_CMD_SET_MESSAGE_INTERVAL,
                                               .target_system = 1,
                                               .target_component = MAV_COMP_ID_AUTOPILOT };

    copter_sensor_faults(copter_of(fleet))->gps_is_out = true;
    mavlink_send(&station,
                 &(struct mavlink_message){ MAVLINK_COMMAND_LONG, .as.command_long = slow });
    fleet_run_for(fleet, 10);
    copter_sensor_faults(copter_of(fleet))->gps_is_out = false;
    assert_finishes(fleet, fleet_request(fleet, "[1]"));
}

TEST(failing_prearm_checks_keep_the_vehicle_down_and_the_check_gives_the_reason)
{
    struct fleet *fleet = fleet_of(1);

    copter_fail_prearm(copter_of(fleet), "Compass not calibrated");
    fleet_run_for(fleet, 3);
    int64_t mission_id = fleet_request(fleet, "[1]");
    assert_stays_down(fleet, "pre-arm checks");
    assert_check(fleet, false, "will not arm: Compass not calibrated");
    copter_fail_prearm(copter_of(fleet), NULL);
    assert_finishes(fleet, mission_id);
}

TEST(the_check_judges_the_prearm_checks_in_the_mode_that_arms)
{
    struct fleet *fleet = fleet_of(1);

    copter_sensor_faults(copter_of(fleet))->gps_is_out = true;
    assert_int_equal(fleet_truth(fleet, 1).custom_mode, COPTER_STABILIZE);
    assert_check(fleet, false, "will not arm: Need Position Estimate");
    fleet_free(fleet);
}

TEST(a_vehicle_with_a_circular_fence_flies_only_on_a_site_that_the_circle_holds)
{
    struct fleet *fleet = fleet_of(1);

    set(fleet, "FENCE_TYPE", 7);
    fleet_run_for(fleet, 3);
    int64_t mission_id = fleet_request(fleet, "[1]");
    assert_stays_down(fleet, "wrong failsafe settings");
    assert_check(fleet, false, "FAIL  parameter  FENCE_RADIUS is 300 (");

    assert_true(fleet_add_area(
        fleet, (struct fleet_area){ KIND_FENCE, CORNERS({ 100, 0 }), .radius_m = 400.5 }));
    assert_stays_down(fleet, "wrong failsafe settings");
    assert_check(fleet, false, "FENCE_RADIUS is 300 and must be 503 or more; set it yourself");
    set(fleet, "FENCE_RADIUS", 503);
    assert_finishes(fleet, mission_id);
}

TEST(the_circle_must_allow_for_a_margin_of_its_own)
{
    struct fleet *fleet = fleet_with((struct aircraft_config){ .avionics.firmware = COPTER_4_7 });

    set(fleet, "FENCE_TYPE", 7);
    set(fleet, "FENCE_MARGIN_XY", 10);
    assert_true(fleet_add_area(
        fleet, (struct fleet_area){ KIND_FENCE, CORNERS({ 100, 0 }), .radius_m = 400.5 }));
    assert_check(fleet, false, "FENCE_RADIUS is 300 and must be 511 or more");
    fleet_free(fleet);
}

/* The zones arrive while the autopilot is still silent, so the check does not know its pad yet. */
TEST(the_check_measures_the_site_from_a_pad_that_it_learns_late)
{
    struct fleet *fleet = fleet_of(1);
    struct aircraft *aircraft = &fleet->aircraft[0];
    struct buffer report = { 0 };

    set(fleet, "FENCE_TYPE", 7);
    assert_true(fleet_add_area(
        fleet, (struct fleet_area){ KIND_FENCE, CORNERS({ 0, 0 }), .radius_m = 200 }));
    aircraft->config.runs_check = aircraft->autopilot_cut_off = true;
    aircraft_boot(aircraft);
    fleet_run_for(fleet, 10);
    aircraft->autopilot_cut_off = false;
    fleet_run_for(fleet, 15);
    if (!vehicle_report_check(aircraft->vehicle, &report)) {
        fail_msg("%s", report.data);
    }
    buffer_free(&report);
    fleet_free(fleet);
}

/* The ground announces the zones, but sends them only to vehicles that it hears. */
TEST(the_check_waits_for_the_sites_zones)
{
    struct fleet *fleet = fleet_of(1);
    struct buffer report = { 0 };

    fleet->aircraft[0].config.runs_check = true;
    aircraft_boot(&fleet->aircraft[0]);
    fleet_run_for(fleet, 10);
    fleet->channel.antennas[1].is_mute = true;
    fleet_run_for(fleet, 20);
    assert_true(fleet_add_area(
        fleet, (struct fleet_area){ KIND_FENCE, CORNERS({ 0, 0 }), .radius_m = 200 }));
    fleet_run_for(fleet, 3);
    assert_false(vehicle_report_check(fleet->aircraft[0].vehicle, &report));
    assert_non_null(strstr(report.data, "zones have not arrived"));
    fleet->channel.antennas[1].is_mute = false;
    fleet_run_for(fleet, 5);
    assert_true(vehicle_report_check(fleet->aircraft[0].vehicle, &report));
    buffer_free(&report);
    fleet_free(fleet);
}

TEST(a_vehicle_returns_when_the_sites_fence_outgrows_its_circle)
{
    struct fleet *fleet = fleet_of(1);

    set(fleet, "FENCE_TYPE", 7);
    set(fleet, "FENCE_RADIUS", 1010);
    assert_true(fleet_add_area(
        fleet, (struct fleet_area){ KIND_FENCE, CORNERS({ 0, 0 }), .radius_m = 1000 }));
    fleet_run_for(fleet, 5);
    send_far(fleet);
    fleet_remove_areas(fleet);
    fleet_run_for(fleet, 5);
    assert_int_equal(fleet_truth(fleet, 1).custom_mode, COPTER_RTL);
    fleet_free(fleet);
}

TEST(the_users_own_ceiling_and_floor_must_leave_room_and_are_never_moved)
{
    struct fleet *fleet = fleet_of(1);

    set(fleet, "FENCE_ALT_MAX", 100);
    assert_check(fleet, false, "FENCE_ALT_MAX is 100 and must be 122 or more; set it yourself");
    set(fleet, "FENCE_ALT_MAX", 122);
    set(fleet, "FENCE_ALT_MIN", 20);
    assert_check(fleet, true, "FENCE_ALT_MAX is 122");
    set(fleet, "FENCE_TYPE", 1 + 4 + 8);
    assert_check(fleet, false, "FENCE_ALT_MIN is 20 and must be -2 or less; set it yourself");
    fleet_free(fleet);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            each_supported_version_is_set_up_in_its_own_names_and_returns_at_its_height),
        cmocka_unit_test(any_other_autopilot_is_refused_by_name_and_left_as_it_was),
        cmocka_unit_test(a_dead_computer_returns_despite_remote_id_a_gimbal_and_a_ground_station),
        cmocka_unit_test(a_device_with_the_computers_system_id_keeps_the_vehicle_down),
        cmocka_unit_test(
            a_device_that_takes_the_computers_system_id_in_flight_sends_the_vehicle_home),
        cmocka_unit_test(
            an_autopilot_that_watches_the_aircrafts_own_id_is_brought_home_and_kept_down),
        cmocka_unit_test(each_unsafe_parameter_is_named_and_corrected),
        cmocka_unit_test(the_autopilots_voltage_failsafes_fit_the_pack_that_is_fitted),
        cmocka_unit_test(no_voltage_is_set_for_a_pack_that_is_not_the_one_named),
        cmocka_unit_test(an_empty_pack_does_not_fly_as_a_full_pack_of_fewer_cells),
        cmocka_unit_test(a_pack_that_the_user_names_may_lower_the_voltages),
        cmocka_unit_test(the_defaults_of_sitl_fly_without_a_pack_setting),
        cmocka_unit_test(the_autopilot_names_the_pack_only_if_there_is_no_doubt),
        cmocka_unit_test(the_pack_setting_wins_over_the_autopilot),
        cmocka_unit_test(a_vehicle_without_a_pack_setting_finishes_after_a_restart_in_the_air),
        cmocka_unit_test(a_position_that_comes_too_slowly_is_asked_for_again),
        cmocka_unit_test(the_check_waits_for_the_sites_zones),
        cmocka_unit_test(the_circle_must_allow_for_a_margin_of_its_own),
        cmocka_unit_test(the_check_measures_the_site_from_a_pad_that_it_learns_late),
        cmocka_unit_test(
            failing_prearm_checks_keep_the_vehicle_down_and_the_check_gives_the_reason),
        cmocka_unit_test(the_check_judges_the_prearm_checks_in_the_mode_that_arms),
        cmocka_unit_test(
            a_vehicle_with_a_circular_fence_flies_only_on_a_site_that_the_circle_holds),
        cmocka_unit_test(a_vehicle_returns_when_the_sites_fence_outgrows_its_circle),
        cmocka_unit_test(the_users_own_ceiling_and_floor_must_leave_room_and_are_never_moved),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
