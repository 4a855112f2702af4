/* Vehicles that come home to a pad on which another aircraft lies, on the in-process fleet. */
#include "tests/support/flights.h"
#include "tests/support/hazards/descent_scene.h"
#include "tests/support/hazards/forced_landings.h"

/* Vehicle 2 is forced down on pad 1, while vehicle 1 is away. */
static struct fleet *fleet_with_pad_taken(bool shares_heights, enum forced_landing cause,
                                          int64_t *mission_id)
{
    const struct scene scene = { { { 100, 0 }, { 0, 1 } }, .shares_heights = shares_heights };
    struct fleet *fleet = scene_fleet(&scene);

    *mission_id = scene_send_both(fleet, SCENE_IN_ORDER);
    forced_landing_begin(&fleet->aircraft[1], cause);
    return fleet;
}

static void assert_lands_beside_its_pad(struct fleet *fleet)
{
    scene_assert_apart_until_down(fleet, 1);
    assert_true(scene_level_gap_m(fleet) > 8);
    assert_true(geo_distance_m(fleet_truth(fleet, 1).place, fleet->aircraft[0].pad) < 20);
}

TEST(a_vehicle_does_not_land_on_an_aircraft_that_lies_on_its_pad)
{
    for (int i = 0; i < 4; i++) {
        int64_t mission_id;
        struct fleet *fleet = fleet_with_pad_taken(
            i & 1, i & 2 ? FORCED_BY_LOST_GPS : FORCED_BY_BATTERY, &mission_id);

        fleet_command(fleet, "recall", 0, 1);
        assert_lands_beside_its_pad(fleet);
        fleet_run_for(fleet, 3);
        fleet_command(fleet, "abort", mission_id, 0);
        scene_assert_event(fleet, mission_id, "another vehicle lies where it was to land");
        fleet_free(fleet);
    }
}

TEST(nor_on_one_that_fell_silent_on_its_way_down_with_no_ground_to_help)
{
    int64_t mission_id;
    struct fleet *fleet = fleet_with_pad_taken(false, FORCED_BY_BATTERY, &mission_id);

    fleet_run_for(fleet, 2);
    fleet_cut_off(fleet, 2, true);
    fleet_kill_ground(fleet);
    assert_lands_beside_its_pad(fleet);
    fleet_free(fleet);
}

TEST(nor_in_its_last_resort_with_shared_heights)
{
    for (int learns_on_the_way = 0; learns_on_the_way <= 1; learns_on_the_way++) {
        const struct scene scene = { { { 100, 0 }, { 0, 1 } }, .shares_heights = true };
        struct fleet *fleet = scene_fleet(&scene);

        scene_send_both(fleet, SCENE_IN_ORDER);
        fleet->channel.antennas[1].is_mute = learns_on_the_way;
        forced_landing_begin(&fleet->aircraft[1], FORCED_BY_BATTERY);
        if (!learns_on_the_way) {
            scene_assert_apart_until_down(fleet, 2);
            fleet_run_for(fleet, 2);
            fleet_cut_off(fleet, 1, true);
        }
        assert_lands_beside_its_pad(fleet);
        fleet_free(fleet);
    }
}

TEST(with_shared_heights_a_dead_computer_starts_no_return_to_a_taken_pad)
{
    int64_t mission_id;
    struct fleet *fleet = fleet_with_pad_taken(true, FORCED_BY_BATTERY, &mission_id);

    scene_assert_apart_until_down(fleet, 2);
    fleet_run_for(fleet, 3);
    aircraft_kill(&fleet->aircraft[0]);
    scene_assert_apart_until_down(fleet, 1);
    assert_near(scene_level_gap_m(fleet), 100, 3);
    fleet_free(fleet);
}

TEST(a_pad_is_free_again_once_the_aircraft_has_been_carried_off)
{
    int64_t mission_id;
    struct fleet *fleet = fleet_with_pad_taken(false, FORCED_BY_BATTERY, &mission_id);

    scene_assert_apart_until_down(fleet, 2);
    fleet_run_for(fleet, 2);
    copter_carry(fleet->aircraft[1].copter, (struct geo_offset){ 0 });
    fleet_command(fleet, "recall", 0, 1);
    scene_assert_apart_until_down(fleet, 1);
    rules_check_on_its_pad(fleet, &fleet->aircraft[0]);
    fleet_free(fleet);
}

/* That is too near for it to stop there on its way elsewhere, but not so near that it lands aside.
 */
TEST(a_vehicle_with_no_rtl_height_lands_on_its_pad_9_m_from_a_fallen_aircraft)
{
    const struct geo_offset points[] = { { 13, 20 }, { 100, 20 } };
    struct fleet *fleet = fleet_new(
        (struct fleet_config){ 2, .limits = { .ceiling_m = 60, .reserve_pct = 20 },
                               .shares_heights = true, .point_count = 2, .points = points });

    fleet_request(fleet, "{\"points\": [2], \"vehicles\": [2], \"dwell\": 200}");
    fleet_run_until_mode(fleet, 2, "MEASURING");
    fleet_request(fleet, "{\"points\": [1], \"vehicles\": [1], \"dwell\": 200}");
    fleet_run_until_mode(fleet, 1, "MEASURING");
    fleet_run_for(fleet, 3);
    forced_landing_begin(&fleet->aircraft[0], FORCED_BY_BATTERY);
    scene_assert_apart_until_down(fleet, 1);
    /* No point may be so near to a pad, so the aircraft is moved for the last metres. */
    copter_carry(fleet->aircraft[0].copter, (struct geo_offset){ 9, 20 });
    fleet_command(fleet, "recall", 0, 2);
    fleet_run_for(fleet, 80);
    rules_check_on_its_pad(fleet, &fleet->aircraft[1]);
    assert_near(scene_level_gap_m(fleet), 9, 0.8);
    fleet_free(fleet);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_vehicle_does_not_land_on_an_aircraft_that_lies_on_its_pad),
        cmocka_unit_test(nor_on_one_that_fell_silent_on_its_way_down_with_no_ground_to_help),
        cmocka_unit_test(nor_in_its_last_resort_with_shared_heights),
        cmocka_unit_test(with_shared_heights_a_dead_computer_starts_no_return_to_a_taken_pad),
        cmocka_unit_test(a_pad_is_free_again_once_the_aircraft_has_been_carried_off),
        cmocka_unit_test(a_vehicle_with_no_rtl_height_lands_on_its_pad_9_m_from_a_fallen_aircraft),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
