/* A vehicle whose disk is stuck or failing, on the in-process fleet. */
#include <stdlib.h>
#include <string.h>

#include "tests/support/flights.h"

static bool disk_says_piloted(const struct aircraft *aircraft)
{
    return aircraft->disk.length > 0 && strstr(aircraft->disk.data, "piloted");
}

TEST(a_mission_is_flown_with_a_stuck_disk)
{
    struct fleet *fleet = fleet_of(1);
    struct aircraft *aircraft = &fleet->aircraft[0];

    aircraft->disk_stuck_until_ms = INT64_MAX;
    int64_t mission_id = fleet_request(fleet, "[1, 2]");
    fleet_run_for(fleet, 20);
    assert_int_equal(aircraft->takeoff_count, 1);
    assert_each_measured_once(fleet, fleet_finish(fleet, mission_id), 2);
    rules_check_all_on_their_pads(fleet);

    /* The stuck save holds the first result, which has had its receipt since. */
    aircraft->disk_stuck_until_ms = 0;
    fleet_run_for(fleet, 3);
    assert_string_equal(aircraft->disk.data, "");
    fleet_free(fleet);
}

static int64_t time_to_obey_ms(const char *command, bool is_disk_stuck)
{
    struct fleet *fleet = fleet_of(1);
    struct aircraft *aircraft = &fleet->aircraft[0];

    fleet_request(fleet, "[20]");
    fleet_run_for(fleet, 30);
    aircraft->disk_stuck_until_ms = is_disk_stuck ? INT64_MAX : 0;

    uint32_t order_id = vehicle_status(aircraft->vehicle).order_id;
    int64_t began_ms = fleet->now_ms;
    assert_true(fleet_command(fleet, command, 0, 1));
    while (vehicle_status(aircraft->vehicle).order_id == order_id) {
        fleet_run_until(fleet, fleet->now_ms + 10);
    }
    int64_t taken_ms = fleet->now_ms - began_ms;
    fleet_free(fleet);
    return taken_ms;
}

TEST(a_stuck_disk_delays_no_stop_and_no_landing)
{
    assert_int_equal(time_to_obey_ms("hold", true), time_to_obey_ms("hold", false));
    assert_int_equal(time_to_obey_ms("land", true), time_to_obey_ms("land", false));
}

/* The folder is the lua/ of the vehicle's own data folder. */
static struct fleet *fleet_with_own_scripts(const struct scratch *own)
{
    const struct aircraft_config aircraft = { .own_scripts = own->folder };

    return fleet_new((struct fleet_config){ .vehicle_count = 1, .aircraft = &aircraft });
}

TEST(a_script_that_is_edited_just_before_an_order_flies_that_order)
{
    struct scratch own = scratch_new();
    struct fleet *fleet = fleet_with_own_scripts(&own);

    scratch_write(&own, "protocols/measure.lua", "error('freshly edited')");
    json_t *mission = fleet_finish(fleet, fleet_request(fleet, "[1]"));
    assert_mentions(mission, "freshly edited");
    assert_each_measured_once(fleet, mission, 1);
    fleet_free(fleet);
    scratch_remove(&own);
}

/* A folder in place of the file makes each read fail, as a failing disk does. */
TEST(an_unreadable_landing_script_is_flown_from_memory)
{
    struct scratch own = scratch_new();
    struct fleet *fleet = fleet_with_own_scripts(&own);

    scratch_write(&own, "protocols/land.lua/file", "");
    json_t *mission = fleet_finish(fleet, fleet_request(fleet, "[1]"));
    char *report = json_to_text(mission);
    assert_null(strstr(report, "cannot read"));
    free(report);
    assert_each_measured_once(fleet, mission, 1);
    fleet_free(fleet);
    scratch_remove(&own);
}

TEST(a_result_is_saved_once_a_failing_disk_works_again)
{
    struct fleet *fleet = fleet_of(1);
    struct aircraft *aircraft = &fleet->aircraft[0];
    int64_t mission_id = fleet_request(fleet, "[1]");

    aircraft->disk_fails_until_ms = INT64_MAX;
    fleet_run_until_mode(fleet, 1, "MEASURING");
    fleet_run_for(fleet, 7);
    fleet_kill_ground(fleet);
    fleet_run_for(fleet, 100);
    assert_int_equal(aircraft->disk.length, 0);
    aircraft->disk_fails_until_ms = 0;
    fleet_run_for(fleet, 2);
    aircraft_boot(aircraft);
    fleet_restart_ground(fleet);
    assert_each_measured_once(fleet, fleet_finish(fleet, mission_id), 1);
    assert_int_equal(aircraft->takeoff_count, 1);
    fleet_free(fleet);
}

TEST(a_vehicle_stays_down_while_its_disk_says_that_a_pilot_is_flying)
{
    struct fleet *fleet = fleet_of(1);
    struct aircraft *aircraft = &fleet->aircraft[0];
    int64_t mission_id = fleet_request(fleet, "[20]");

    fleet_run_for(fleet, 20);
    aircraft_pilot_selects(aircraft, COPTER_LOITER);
    fleet_run_for(fleet, 3);
    assert_true(disk_says_piloted(aircraft));
    aircraft->disk_stuck_until_ms = INT64_MAX;
    aircraft_pilot_selects(aircraft, COPTER_RTL);
    fleet_run_for(fleet, 150);
    fleet_command(fleet, "release", 0, 0);
    fleet_run_for(fleet, 30);
    assert_false(aircraft->truth.armed);
    assert_int_equal(aircraft->takeoff_count, 1);

    aircraft->disk_stuck_until_ms = 0;
    assert_each_measured_once(fleet, fleet_finish(fleet, mission_id), 1);
    assert_false(disk_says_piloted(aircraft));
    fleet_free(fleet);
}

/* A computer that is too slow to bid within its slot loses every other turn. */
TEST(a_vehicle_that_loses_every_other_turn_sends_both_statuses_and_results)
{
    for (size_t parity = 0; parity < 2; parity++) {
        struct fleet *fleet =
            fleet_new((struct fleet_config){ .vehicle_count = 1, .slot_bytes = 140 });

        fleet->aircraft[0].overruns_slot[parity] = true;
        assert_each_measured_once(fleet, fleet_finish(fleet, fleet_request(fleet, "[1, 2]")), 2);
        assert_int_equal(fleet->aircraft[0].takeoff_count, 1);
        fleet_free(fleet);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mission_is_flown_with_a_stuck_disk),
        cmocka_unit_test(a_stuck_disk_delays_no_stop_and_no_landing),
        cmocka_unit_test(a_script_that_is_edited_just_before_an_order_flies_that_order),
        cmocka_unit_test(an_unreadable_landing_script_is_flown_from_memory),
        cmocka_unit_test(a_result_is_saved_once_a_failing_disk_works_again),
        cmocka_unit_test(a_vehicle_stays_down_while_its_disk_says_that_a_pilot_is_flying),
        cmocka_unit_test(a_vehicle_that_loses_every_other_turn_sends_both_statuses_and_results),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
