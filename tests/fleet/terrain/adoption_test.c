/* How the terrain's copy and the lift reach a vehicle and its autopilot. */
#include <string.h>

#include "core/base/memory.h"
#include "sql/site/terrain.h"
#include "tests/fleet/terrain/block.h"
#include "tests/fleet/terrain/stand_in.h"

static const struct geo_offset ON_THE_HILL[] = { { 200, 0 } };

static struct fleet *hill_fleet(struct block *hill, struct aircraft_config aircraft)
{
    *hill = NORTH_OF(100, 60);
    return block_fleet(hill, (struct fleet_config){ 1, .aircraft = &aircraft, .point_count = 1,
                                                    .points = ON_THE_HILL });
}

static struct mesh_terrain terrain_of(const struct fleet *fleet, uint32_t id)
{
    return vehicle_status(fleet->aircraft[id - 1].vehicle).terrain;
}

static double return_height_m(const struct copter *copter)
{
    double metres = copter_parameter(copter, "RTL_ALT_M");

    return isnan(metres) ? copter_parameter(copter, "RTL_ALT") / 100 : metres;
}

static double rough_altitude_m(void *context, struct geo_point place)
{
    struct geo_offset at = geo_between(FLEET_ORIGIN, place);

    (void)context;
    return FLEET_DATUM_M + 12 * sin(at.north_m / 90) * sin(at.east_m / 70 + 1);
}

TEST(a_large_copy_reaches_four_vehicles_within_45_seconds_on_a_lossy_radio)
{
    struct fleet *fleet = fleet_new((struct fleet_config){
        4, .faults.loss = 0.3, .landscape = { rough_altitude_m }, .model.cell_m = 12 });

    for (uint32_t id = 1; id <= 4; id++) {
        while (!terrain_of(fleet, id).hash) {
            assert_true(fleet->now_ms - FLEET_START_MS < 45000);
            fleet_run_for(fleet, 1);
        }
    }
    fleet_run_for(fleet, 3);
    assert_true(fleet->aircraft[0].terrain_file.length > 7000);
    fleet_free(fleet);
}

/* The fleet's rules take that setting to mean that the failsafes have never been set. */
static void boot_without_set_parameters(struct aircraft *aircraft)
{
    aircraft->config.keeps_parameters = true;
    aircraft_boot(aircraft);
    aircraft->config.keeps_parameters = false;
}

TEST(the_return_height_and_the_fence_follow_the_lift_and_back_without_set_parameters)
{
    const enum copter_firmware versions[] = { COPTER_4_5, COPTER_4_6, COPTER_4_7 };

    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        struct block hill;
        struct fleet *fleet =
            hill_fleet(&hill, (struct aircraft_config){ .avionics.firmware = versions[i] });
        struct aircraft *aircraft = &fleet->aircraft[0];
        const double flat_fence_m = 130;
        struct error err;

        boot_without_set_parameters(aircraft);
        fleet_run_for(fleet, 15);
        assert_true(fleet_command(fleet, "release", 0, 1));
        int64_t mission_id = fleet_request(fleet, "[1]");
        fleet_run_until_mode(fleet, 1, "MEASURING");

        int32_t lift_m = terrain_of(fleet, 1).lift_m;
        assert_true(lift_m > 40);
        assert_near(return_height_m(aircraft->copter), 40 + lift_m, 0.01);
        assert_near(copter_parameter(aircraft->copter, "FENCE_ALT_MAX"), flat_fence_m + lift_m,
                    0.01);
        assert_each_measured_once(fleet, fleet_finish(fleet, mission_id), 1);

        /* A restart between the removal and the correction must not leave the heights wrong. */
        assert_succeeds(terrain_remove(fleet->db, &err), err);
        for (int step = 0; terrain_of(fleet, 1).hash; step++) {
            assert_true(step < 3000);
            fleet_run_until(fleet, fleet->now_ms + 20);
        }
        aircraft->autopilot_cut_off = true;
        fleet_run_for(fleet, 2);
        boot_without_set_parameters(aircraft);
        aircraft->autopilot_cut_off = false;
        fleet_run_for(fleet, 20);
        assert_near(return_height_m(aircraft->copter), 40, 0.01);
        assert_near(copter_parameter(aircraft->copter, "FENCE_ALT_MAX"), flat_fence_m, 0.01);

        /* From then on, the parameters are the user's again. */
        copter_set_parameter(aircraft->copter, "FENCE_ALT_MAX", 300);
        fleet_run_for(fleet, 40);
        assert_near(copter_parameter(aircraft->copter, "FENCE_ALT_MAX"), 300, 0.01);
        fleet_free(fleet);
    }
}

static void assert_fence_after(struct fleet *fleet, int seconds, double expected_m)
{
    fleet_run_for(fleet, seconds);
    assert_near(copter_parameter(fleet->aircraft[0].copter, "FENCE_ALT_MAX"), expected_m, 0.01);
}

TEST(a_strict_fence_is_left_alone_and_any_other_is_put_back)
{
    struct block hill;
    struct fleet *fleet = hill_fleet(&hill, (struct aircraft_config){ 0 });
    struct aircraft *aircraft = &fleet->aircraft[0];
    struct error err;

    copter_set_parameter(aircraft->copter, "FENCE_ALT_MAX", 120);
    assert_fence_after(fleet, 40, 120);
    assert_true(fleet_reports(fleet, 1, "hindrance", "wrong failsafe settings"));

    copter_set_parameter(aircraft->copter, "FENCE_ALT_MAX", 123);
    assert_true(terrain_of(fleet, 1).lift_m > 10);
    assert_fence_after(fleet, 40, 130 + terrain_of(fleet, 1).lift_m);
    aircraft_boot(aircraft);
    fleet_run_for(fleet, 15);
    assert_succeeds(terrain_remove(fleet->db, &err), err);
    assert_fence_after(fleet, 20, 123);
    fleet_free(fleet);
}

TEST(a_saved_lift_changes_no_parameter_until_the_ground_confirms_it)
{
    struct block hill;
    struct fleet *fleet =
        hill_fleet(&hill, (struct aircraft_config){ .avionics.firmware = COPTER_4_6 });
    struct aircraft *aircraft = &fleet->aircraft[0];

    fleet_kill_ground(fleet);
    fleet_run_for(fleet, 2);
    boot_without_set_parameters(aircraft);
    copter_set_parameter(aircraft->copter, "RTL_ALT", 2500);
    fleet_run_for(fleet, 30);
    assert_near(return_height_m(aircraft->copter), 25, 0.01);
    fleet_restart_ground(fleet);
    fleet_run_for(fleet, 30);
    assert_near(return_height_m(aircraft->copter), 40 + terrain_of(fleet, 1).lift_m, 0.01);
    fleet_free(fleet);
}

TEST(a_take_off_by_hand_is_cancelled_if_the_lift_changes_before_it_arms)
{
    for (int change_m = 0; change_m <= 10; change_m += 10) {
        struct block hill;
        struct fleet *fleet = hill_fleet(&hill, (struct aircraft_config){ 0 });
        const struct tdma_schedule *schedule = &fleet->channel.schedule;
        const struct teleop_move take_off = { .keys = "T" };
        struct mesh_message beacon = {
            MESH_BEACON,
            .beacon = { .slot_count = (uint32_t)schedule->slot_count,
                        .slot_ms = (uint32_t)schedule->slot_ms,
                        .heard_vehicles = 1 << 1,
                        .drivable_vehicles = 1 << 1,
                        .endurance_s = FLEET_ENDURANCE_S,
                        .layer_spacing_m =
                            vehicle_status(fleet->aircraft[0].vehicle).layer_spacing_m,
                        .zones_hash = vehicle_status(fleet->aircraft[0].vehicle).zones_hash,
                        .terrain = terrain_of(fleet, 1) }
        };

        fleet_kill_ground(fleet);
        fleet_run_for(fleet, 1);
        send_as_ground(fleet, &beacon);
        fleet->aircraft[0].autopilot_cut_off = true;
        for (int step = 0; step < 2; step++) {
            aircraft_drive(&fleet->aircraft[0], &take_off);
            fleet_run_until(fleet, fleet->now_ms + 100);
        }
        aircraft_drive(&fleet->aircraft[0], &take_off);
        beacon.beacon.terrain.lift_m += change_m;
        send_as_ground(fleet, &beacon);
        fleet->aircraft[0].autopilot_cut_off = false;
        fleet_drive(fleet, 1, take_off, 8);
        assert_int_equal(fleet->aircraft[0].takeoff_count, change_m == 0);
        fleet_free(fleet);
    }
}

TEST(a_restart_in_the_air_keeps_the_lift_even_if_the_file_is_damaged)
{
    struct block hill;
    struct fleet *fleet = hill_fleet(&hill, (struct aircraft_config){ 0 });
    struct aircraft *aircraft = &fleet->aircraft[0];
    int64_t mission_id = fleet_ask(fleet, "'points': [1], 'dwell': 40");

    fleet_run_until_mode(fleet, 1, "MEASURING");

    const struct mesh_terrain flown = terrain_of(fleet, 1);
    aircraft_boot(aircraft);
    assert_int_equal(terrain_of(fleet, 1).hash, flown.hash);
    assert_int_equal(terrain_of(fleet, 1).lift_m, flown.lift_m);
    fleet_run_for(fleet, 10);

    strstr(aircraft->terrain_file.data, "copy")[20] ^= 1;
    aircraft_boot(aircraft);
    assert_int_equal(terrain_of(fleet, 1).hash, 0);
    fleet_run_for(fleet, 2);
    assert_int_equal(terrain_of(fleet, 1).lift_m, flown.lift_m);
    assert_each_measured_once(fleet, fleet_finish(fleet, mission_id), 1);
    assert_int_equal(aircraft->takeoff_count, 1);
    fleet_free(fleet);
}

/* As a ground would that had lost its database, and all word of the vehicle. */
static void announce_flat_site(struct fleet *fleet)
{
    const struct tdma_schedule *schedule = &fleet->channel.schedule;

    send_as_ground(fleet, &(struct mesh_message){
                              MESH_BEACON, .beacon = { .slot_count = (uint32_t)schedule->slot_count,
                                                       .slot_ms = (uint32_t)schedule->slot_ms,
                                                       .held_vehicles = 1 << 1 } });
    assert_true(vehicle_status(fleet->aircraft[0].vehicle).is_held);
}

TEST(a_vehicle_takes_another_lift_only_once_it_has_landed)
{
    struct block hill;
    struct fleet *fleet = hill_fleet(&hill, (struct aircraft_config){ 0 });

    fleet_request(fleet, "[1]");
    fleet_run_until_mode(fleet, 1, "MEASURING");
    fleet_kill_ground(fleet);
    fleet_run_for(fleet, 1);
    announce_flat_site(fleet);
    fleet_run_for(fleet, 1);
    assert_true(terrain_of(fleet, 1).lift_m > 40);
    fleet_run_until_down(fleet, 1);
    fleet_run_for(fleet, 3);
    assert_int_equal(terrain_of(fleet, 1).lift_m, 0);
    fleet_free(fleet);
}

TEST(a_vehicle_stays_down_until_it_has_saved_the_lift)
{
    struct block hill;
    struct fleet *fleet = hill_fleet(&hill, (struct aircraft_config){ 0 });

    fleet->aircraft[0].disk_fails_until_ms = fleet->now_ms + 25000;

    int64_t mission_id = fleet_request(fleet, "[1]");
    fleet_run_for(fleet, 20);
    assert_true(fleet_reports(fleet, 1, "hindrance", "received and saved the site's terrain"));
    assert_int_equal(fleet->aircraft[0].takeoff_count, 0);
    assert_each_measured_once(fleet, fleet_finish(fleet, mission_id), 1);
    fleet_free(fleet);
}

TEST(the_check_names_the_copy_and_the_return_height)
{
    struct block hill;
    struct fleet *fleet = hill_fleet(&hill, (struct aircraft_config){ .runs_check = true });
    struct buffer report = { 0 };

    if (!vehicle_report_check(fleet->aircraft[0].vehicle, &report) ||
        !strstr(report.data, "ok    terrain    a copy in cells of 10 m")) {
        fail_msg("%s", report.data);
    }
    buffer_free(&report);
    fleet_free(fleet);
}

TEST(a_pad_far_above_the_datum_needs_terrain)
{
    struct block plateau = NORTH_OF(-200, 60);
    struct fleet *fleet = block_fleet(&plateau, (struct fleet_config){ .vehicle_count = 1 });
    struct error err;

    assert_each_measured_once(fleet, fleet_finish(fleet, fleet_request(fleet, "[1]")), 1);
    assert_succeeds(terrain_remove(fleet->db, &err), err);
    fleet_run_for(fleet, 20);
    assert_true(fleet_reports(fleet, 1, "hindrance", "pad-height outside -100 to 25 m"));
    fleet_free(fleet);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_large_copy_reaches_four_vehicles_within_45_seconds_on_a_lossy_radio),
        cmocka_unit_test(
            the_return_height_and_the_fence_follow_the_lift_and_back_without_set_parameters),
        cmocka_unit_test(a_strict_fence_is_left_alone_and_any_other_is_put_back),
        cmocka_unit_test(a_saved_lift_changes_no_parameter_until_the_ground_confirms_it),
        cmocka_unit_test(a_take_off_by_hand_is_cancelled_if_the_lift_changes_before_it_arms),
        cmocka_unit_test(a_restart_in_the_air_keeps_the_lift_even_if_the_file_is_damaged),
        cmocka_unit_test(a_vehicle_takes_another_lift_only_once_it_has_landed),
        cmocka_unit_test(a_vehicle_stays_down_until_it_has_saved_the_lift),
        cmocka_unit_test(the_check_names_the_copy_and_the_return_height),
        cmocka_unit_test(a_pad_far_above_the_datum_needs_terrain),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
