/* How the shipped model finds the clouds' motion. */
#include "tests/unit/field/known_sky.h"

TEST(a_grid_of_sensors_finds_the_motion_within_four_minutes)
{
    const struct geo_offset motions[] = { { 0, 4 }, { -7, -5 }, { 15, -9 }, { -20, 21 } };

    for (size_t i = 0; i < COUNT_OF(motions); i++) {
        double tolerance = 0.5 + 0.15 * hypot(motions[i].east_m, motions[i].north_m);
        begin(600, 150, motions[i].east_m, motions[i].north_m);
        read_grid(-240, 0, 2);
        run();
        assert_near(estimate.motion.east_m, motions[i].east_m, tolerance);
        assert_near(estimate.motion.north_m, motions[i].north_m, tolerance);
        assert_int_equal(estimate.left_out_count, 0);
    }
}

TEST(a_still_sky_and_a_uniform_sky_have_no_motion_whatever_the_wind)
{
    begin(600, 150, 0, 0);
    readings.wind = (struct geo_offset){ 3, 5 };
    read_grid(-600, 0, 5);
    run();
    assert_true(isnan(estimate.motion.east_m));

    for (size_t i = 0; i < readings.count; i++) {
        items[i].value = 600 + 200 * sin((double)(items[i].time_ms - NOW_MS) / 50000);
    }
    add_noise(2);
    run();
    assert_true(isnan(estimate.motion.east_m));
}

TEST(one_fixed_sensor_shows_no_motion)
{
    begin(600, 150, 20, 0);
    for (int time_s = -1800; time_s <= 0; time_s++) {
        add(1, sensor_at(ODD_SENSOR), time_s);
    }
    run();
    assert_true(isnan(estimate.motion.east_m));
    assert_near(estimate.values[AT_ODD_SENSOR], items[readings.count - 1].value, 15);
    assert_true(estimate.deviations[0] > 2 * estimate.deviations[AT_ODD_SENSOR]);
}

TEST(the_readings_overrule_a_wind_that_blows_the_other_way)
{
    begin(600, 150, 8, 0);
    readings.wind = (struct geo_offset){ 0, -6 };
    read_grid(-240, 0, 2);
    run();
    assert_near(estimate.motion.east_m, 8, 1.5);
}

TEST(the_wind_tilts_a_forecast_that_the_readings_leave_open)
{
    const struct geo_point east = geo_moved(CORNER, (struct geo_offset){ 0, 270 });
    double forecasts[2];

    for (int i = 0; i < 2; i++) {
        begin(800, 0, 0, 0);
        readings.wind = (struct geo_offset){ 0, i ? -6 : 6 };
        add(1, (struct geo_offset){ 3000, 0 }, 0);
        add(2, (struct geo_offset){ 0, 0 }, 0)->value = 200;
        run_at("kriging", 0, &east, 1);
        forecasts[i] = estimate.values[1];
        assert_true(isnan(estimate.motion.east_m));
    }
    assert_true(forecasts[0] < forecasts[1] - 20);
}

TEST(a_shadow_that_has_only_reached_a_corner_shows_no_motion)
{
    begin(0, 0, 0, 0);
    for (int time_s = -600; time_s <= 0; time_s += 2) {
        for (int sensor = 0; sensor < SENSORS; sensor++) {
            struct geo_offset at = sensor_at(sensor);
            double from_centre_m = hypot(at.east_m - 5 * time_s, at.north_m);
            add(sensor, at, time_s)->value = 900 - 600 * exp(-pow(from_centre_m / 100, 2));
        }
    }
    run();
    assert_true(isnan(estimate.motion.east_m));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_grid_of_sensors_finds_the_motion_within_four_minutes),
        cmocka_unit_test(a_still_sky_and_a_uniform_sky_have_no_motion_whatever_the_wind),
        cmocka_unit_test(one_fixed_sensor_shows_no_motion),
        cmocka_unit_test(the_readings_overrule_a_wind_that_blows_the_other_way),
        cmocka_unit_test(the_wind_tilts_a_forecast_that_the_readings_leave_open),
        cmocka_unit_test(a_shadow_that_has_only_reached_a_corner_shows_no_motion),
    };

    return cmocka_run_group_tests(tests, NULL, release);
}
