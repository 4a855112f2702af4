/* How a vehicle takes the fleet's time from the ground's beacons. */
#include "tests/support/unit.h"
#include "vehicle/radio/clock_sync.h"

TEST(old_beacons_do_not_turn_a_vehicles_clock_back)
{
    const int64_t hour_ms = 3600000;
    struct clock_sync clock_sync = { 0 };

    assert_true(clock_sync_hear_ground(&clock_sync, 0, hour_ms));
    assert_false(clock_sync_hear_ground(&clock_sync, hour_ms, hour_ms + 200));
    assert_int_equal(clock_sync_fleet_ms(&clock_sync, hour_ms), 2 * hour_ms);
    assert_true(
        clock_sync_hear_ground(&clock_sync, hour_ms, 2 * hour_ms - 500)); /* a crystal's drift */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(old_beacons_do_not_turn_a_vehicles_clock_back),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
