/* Which readings the shipped model leaves out as tilted, stuck or absurd, and which it believes. */
#include "tests/unit/field/known_sky.h"

static void add_dark_readings_at_a_tilt(double tilt_deg)
{
    for (int time_s = -9; time_s <= 0; time_s++) {
        struct field_reading *reading = add(99, place_at(0), time_s);
        reading->value -= 200;
        reading->tilt_deg = tilt_deg;
    }
}

TEST(a_steep_tilt_is_left_out_of_irradiance_but_not_of_temperature)
{
    const struct {
        const char *magnitude;
        const char *unit;
        double tilt_deg;
        double shift;
    } cases[] = {
        { "irradiance", "W/m2", 35, 0 },
        { "brightness", "kW/m2", 35, 0 },
        { "irradiance", "W/m2", 15, -200 },
        { "temperature", "degC", 35, -200 },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        begin(600, 150, 2, 0);
        readings.magnitude = cases[i].magnitude;
        readings.unit = cases[i].unit;
        read_grid(-300, -10, 5);
        add_dark_readings_at_a_tilt(cases[i].tilt_deg);
        run();
        assert_near(estimate.values[0], true_value(place_at(0), 0) + cases[i].shift, 70);
    }
}

TEST(when_every_reading_is_tilted_they_are_used_with_a_wider_deviation)
{
    begin(600, 150, 5, 0);
    read_grid(-300, 0, 5);
    run();
    double value = estimate.values[0];
    double deviation = estimate.deviations[0];
    for (size_t i = 0; i < readings.count; i++) {
        items[i].tilt_deg = 40;
    }
    run();
    assert_near(estimate.values[0], value, 1e-9);
    assert_true(estimate.deviations[0] > 1.5 * deviation);
}

static void stick(int sensor, int from_s, int to_s, double value, double jitter)
{
    for (size_t i = 0; i < readings.count; i++) {
        int64_t time_s = (items[i].time_ms - NOW_MS) / 1000;
        if (items[i].sensor_id == sensor && time_s >= from_s && time_s <= to_s) {
            items[i].value = value + jitter * (scatter((double)i) - 0.5);
        }
    }
}

TEST(a_stuck_sensor_is_left_out_and_named)
{
    const struct {
        double swing;
        int from_s;
        double value;
        double jitter;
    } cases[] = {
        { 150, -600, 0, 0 },   { 150, -600, 2000, 0 }, { 150, -600, 600, 0 }, { 150, -30, 0, 0 },
        { 150, -30, 2000, 0 }, { 150, -300, 640, 2 },  { 150, -300, 3, 2 },   { 0, -600, 0, 0 },
        { 0, -600, 3, 2 },     { 0, -60, 0, 0 },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        begin(600, cases[i].swing, 6, 2);
        read_grid(-600, 0, 5);
        add_noise(1);
        stick(ODD_SENSOR, cases[i].from_s, 0, cases[i].value, cases[i].jitter);
        run();
        if (estimate.left_out_count != 1 || estimate.sensors_left_out[0] != ODD_SENSOR) {
            fail_msg("case %zu leaves out %zu sensors", i, estimate.left_out_count);
        }
        assert_near(estimate.values[AT_ODD_SENSOR], true_value(sensor_at(ODD_SENSOR), 0),
                    2 + cases[i].swing / 3);
    }
}

TEST(a_stuck_sensor_on_one_of_four_vehicles_is_left_out)
{
    begin(600, 150, 6, 2);
    read_in_flight(-600, 0);
    stick(2, -100, 0, 550, 0);
    run();
    assert_int_equal(estimate.left_out_count, 1);
    assert_int_equal(estimate.sensors_left_out[0], 2);
}

TEST(two_sensors_that_are_stuck_at_one_value_do_not_bear_each_other_out)
{
    begin(600, 150, 6, 2);
    read_in_flight(-600, 0);
    stick(1, -300, 0, 0, 0);
    stick(2, -300, 0, 0, 0);
    run();
    assert_int_equal(estimate.left_out_count, 2);
}

TEST(a_sensor_that_has_recovered_is_believed_without_its_stuck_readings)
{
    begin(600, 50, 6, 2);
    read_grid(-600, 0, 5);
    stick(ODD_SENSOR, -500, -100, 5000, 0);
    run();
    assert_int_equal(estimate.left_out_count, 0);
    assert_near(estimate.prior_deviation, 50, 20);
}

TEST(steady_sensors_under_a_steady_sky_are_not_stuck)
{
    for (int swing = 0; swing <= 3; swing++) {
        begin(900, swing * 0.3, 1, 0);
        read_grid(-900, 0, 5);
        for (size_t i = 0; i < readings.count; i++) {
            items[i].value = round(items[i].value + 20 * scatter((double)items[i].sensor_id));
        }
        run();
        assert_int_equal(estimate.left_out_count, 0);
    }
}

TEST(a_sensor_in_the_sun_while_others_see_clouds_is_not_stuck)
{
    begin(900, 300, 6, 2);
    read_grid(-900, 0, 5);
    for (size_t i = 0; i < readings.count; i++) {
        items[i].value = items[i].sensor_id == ODD_SENSOR ? 900 : fmin(items[i].value, 900);
    }
    add_noise(1);
    run();
    assert_int_equal(estimate.left_out_count, 0);
}

TEST(a_spike_is_left_out_even_as_the_newest_reading)
{
    const double spikes[] = { 65535, -9999, 1e300, 2000 };

    for (size_t i = 0; i < COUNT_OF(spikes); i++) {
        begin(600, 150, 6, 2);
        read_grid(-300, 0, 5);
        run();
        double prior_deviation = estimate.prior_deviation;
        items[200].value = spikes[i];
        items[readings.count - SENSORS + ODD_SENSOR].value = spikes[i];
        run();
        assert_near(estimate.values[AT_ODD_SENSOR], true_value(sensor_at(ODD_SENSOR), 0), 40);
        assert_near(estimate.prior_deviation, prior_deviation, 5);
    }
}

TEST(a_burst_of_absurd_values_is_left_out)
{
    begin(600, 150, 6, 2);
    read_grid(-300, 0, 5);
    stick(ODD_SENSOR, -10, 0, 65535, 10);
    run();
    assert_near(estimate.values[AT_ODD_SENSOR], true_value(sensor_at(ODD_SENSOR), 0), 40);
}

TEST(the_first_cloud_in_a_clear_sky_is_believed)
{
    begin(900, 0, 0, 0);
    read_grid(-600, 0, 2);
    add_noise(2);
    stick(ODD_SENSOR, -20, 0, 300, 30);
    run();
    assert_true(estimate.values[AT_ODD_SENSOR] < 700);
    assert_int_equal(estimate.left_out_count, 0);
}

/* Sensors at the odd sensor's place and beside it, each of which reads one value. */
static void read_constants(const double *values, int count, int from_s)
{
    const int sensors[] = { ODD_SENSOR, 5, 9, 10, 7 };

    begin(0, 0, 0, 0);
    for (int time_s = from_s; time_s <= 0; time_s += 5) {
        for (int i = 0; i < count; i++) {
            add(sensors[i], sensor_at(sensors[i]), time_s)->value = values[i];
        }
    }
}

TEST(constant_sensors_that_differ_are_believed_and_doubt_grows_away_from_them)
{
    const double values[] = { 200, 800, 810, 790, 805 };
    const int starts_s[] = { 0, -10, -60, -600 };

    for (int round = 0; round < 24; round++) {
        int from_s = starts_s[round % 4];
        read_constants(values, 3 + round / 8, from_s);
        add_noise(round & 4 ? 1 : 0);
        run();
        const double *deviations = &estimate.deviations[AT_ODD_SENSOR];
        assert_int_equal(estimate.left_out_count, 0);
        assert_near(estimate.values[AT_ODD_SENSOR], 200, from_s < -10 ? 10 : 60);
        assert_true(deviations[0] < estimate.prior_deviation / 5);
        assert_true(deviations[0] < deviations[PLACES]);
        assert_true(deviations[PLACES] < deviations[(size_t)2 * PLACES]);
        for (size_t i = 0; i < PLACES * COUNT_OF(AHEADS_S); i++) {
            assert_true(estimate.deviations[i] < 1.03 * estimate.prior_deviation);
        }
    }
    read_constants((double[]){ 0, 800, 800 }, 3, -600);
    run();
    assert_int_equal(estimate.left_out_count, 0);
}

TEST(places_that_one_sensor_reports_at_once_all_count)
{
    read_constants((double[]){ 200, 800, 810, 790, 805 }, 5, 0);
    for (size_t i = 0; i < readings.count; i++) {
        items[i].sensor_id = 1;
    }
    run();
    assert_near(estimate.values[AT_ODD_SENSOR], 200, 60);
}

TEST(a_lasting_shadow_over_one_sensor_is_believed)
{
    begin(900, 0, 0, 0);
    read_grid(-900, 0, 5);
    add_noise(1);
    stick(ODD_SENSOR, -300, 0, 200, 2);
    run();
    assert_int_equal(estimate.left_out_count, 0);
    assert_near(estimate.values[AT_ODD_SENSOR], 200, 20);
}

TEST(a_noiseless_sensor_in_the_sun_is_not_stuck)
{
    begin(0, 0, 0, 0);
    for (int time_s = -300; time_s <= 0; time_s += 2) {
        for (int i = ODD_SENSOR; i < ODD_SENSOR + 4; i++) {
            add(i, sensor_at(i), time_s)->value =
                i == ODD_SENSOR ? 900 : fmin(900, 800 + 300 * sin(time_s / 20.0 + i));
        }
    }
    run();
    assert_int_equal(estimate.left_out_count, 0);
}

TEST(sun_after_a_dark_overcast_is_believed)
{
    begin(100, 0, 0, 0);
    read_grid(-1800, -22, 2);
    sky.level = 900;
    read_grid(-20, 0, 2);
    add_noise(3);
    run();
    assert_near(estimate.values[AT_ODD_SENSOR], 900, 50);
}

TEST(old_level_readings_do_not_silence_newer_tilted_readings)
{
    begin(600, 150, 6, 2);
    read_grid(-600, 0, 5);
    for (size_t i = 0; i < readings.count; i++) {
        items[i].tilt_deg = items[i].time_ms == NOW_MS - 200000 ? 5 : 25;
    }
    run();
    assert_true(error_of(0, 0) < 30);
    assert_true(estimate.deviations[0] > estimate.values[0] / 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_steep_tilt_is_left_out_of_irradiance_but_not_of_temperature),
        cmocka_unit_test(when_every_reading_is_tilted_they_are_used_with_a_wider_deviation),
        cmocka_unit_test(a_stuck_sensor_is_left_out_and_named),
        cmocka_unit_test(a_stuck_sensor_on_one_of_four_vehicles_is_left_out),
        cmocka_unit_test(two_sensors_that_are_stuck_at_one_value_do_not_bear_each_other_out),
        cmocka_unit_test(a_sensor_that_has_recovered_is_believed_without_its_stuck_readings),
        cmocka_unit_test(steady_sensors_under_a_steady_sky_are_not_stuck),
        cmocka_unit_test(a_sensor_in_the_sun_while_others_see_clouds_is_not_stuck),
        cmocka_unit_test(a_spike_is_left_out_even_as_the_newest_reading),
        cmocka_unit_test(a_burst_of_absurd_values_is_left_out),
        cmocka_unit_test(the_first_cloud_in_a_clear_sky_is_believed),
        cmocka_unit_test(constant_sensors_that_differ_are_believed_and_doubt_grows_away_from_them),
        cmocka_unit_test(places_that_one_sensor_reports_at_once_all_count),
        cmocka_unit_test(a_lasting_shadow_over_one_sensor_is_believed),
        cmocka_unit_test(a_noiseless_sensor_in_the_sun_is_not_stuck),
        cmocka_unit_test(sun_after_a_dark_overcast_is_believed),
        cmocka_unit_test(old_level_readings_do_not_silence_newer_tilted_readings),
    };

    return cmocka_run_group_tests(tests, NULL, release);
}
