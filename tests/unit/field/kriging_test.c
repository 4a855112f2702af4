/* The shipped model's values and deviations. */
#include "tests/unit/field/known_sky.h"

TEST(any_handful_of_readings_gives_an_estimate_among_them)
{
    for (int round = 0; round < 48; round++) {
        int count = 2 + round / 4;
        begin(600, 150, 6, 2);
        /* They may all be at one moment, or at one place, or both. */
        for (int i = 0; i < count; i++) {
            add(i % 9, sensor_at(round & 1 ? i : 0), round & 2 ? (i + 1 - count) * 70 : 0)->value =
                500 + 100 * scatter(round * 20 + i);
        }
        run();
        assert_near(estimate.values[0], 550, 55);
        assert_true(estimate.deviations[FAR_AWAY] > 10);
    }
}

TEST(in_flight_it_beats_fixed_kriging_and_holding_and_its_deviations_are_honest)
{
    double now = 0, fixed = 0, ahead = 0, held = 0, covered = 0, squares = 0, count = 0;

    for (int time_s = 900; time_s < 2400; time_s += 100) {
        begin(600, 150, 6, -3);
        read_in_flight(time_s - 900, time_s);
        run_model("fixed-kriging", time_s);
        fixed += error_of(0, time_s);
        run_model("kriging", time_s);
        now += error_of(0, time_s);
        ahead += error_of(1, time_s + 30);
        held += error_of(0, time_s + 30);
        for (int i = 0; i < BETWEEN; i++) {
            double miss = estimate.values[i] - true_value(place_at(i), time_s);
            covered += fabs(miss) <= 2 * estimate.deviations[i];
            squares += pow(miss / estimate.deviations[i], 2);
            count++;
        }
    }
    assert_true(now < 0.9 * fixed);
    assert_true(ahead < 0.7 * held);
    assert_true(covered / count >= 0.9);
    assert_near(sqrt(squares / count), 0.9, 0.3);
}

TEST(the_unit_and_its_zero_change_nothing)
{
    const double levels[] = { 0.6, 1013, -12, 6e200, 6e-200 };
    const double scales[] = { 0.001, 0.002, 0.01, 1e198, 1e-202 };

    begin(600, 150, 5, 5);
    read_grid(-600, 0, 10);
    run();
    double value = estimate.values[0];
    double deviation = estimate.deviations[0];
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        begin(levels[i], 150 * scales[i], 5, 5);
        read_grid(-600, 0, 10);
        run();
        assert_near((estimate.values[0] - levels[i]) / scales[i], value - 600, 0.01);
        assert_near(estimate.deviations[0] / scales[i], deviation, 0.01);
    }
}

TEST(old_readings_give_their_mean_and_a_wide_deviation)
{
    double mean = 0;

    begin(600, 150, 5, 5);
    read_grid(-600, 0, 10);
    for (size_t i = 0; i < readings.count; i++) {
        mean += items[i].value / (double)readings.count;
    }
    run();
    assert_true(estimate.deviations[0] < estimate.prior_deviation / 2);
    assert_true(estimate.deviations[2 * PLACES + 1] > 0.8 * estimate.prior_deviation);
    assert_near(estimate.deviations[FAR_AWAY], estimate.prior_deviation, 2);
    run_model("kriging", 3600);
    assert_near(estimate.values[0], mean, 1);
    assert_near(estimate.deviations[0], 300, 100);
}

TEST(one_reading_or_identical_readings_leave_doubt_far_away_and_later)
{
    begin(800, 0, 0, 0);
    add(1, sensor_at(ODD_SENSOR), 0);
    run();
    assert_near(estimate.values[FAR_AWAY], 800, 1e-9);
    assert_near(estimate.deviations[FAR_AWAY], 200, 10);
    assert_true(estimate.deviations[AT_ODD_SENSOR] < 50);
    assert_true(estimate.deviations[2 * PLACES + AT_ODD_SENSOR] > 150);

    for (int level = 0; level <= 800; level += 800) {
        begin(level, 0, 0, 0);
        read_grid(-600, 0, 10);
        run();
        assert_near(estimate.values[0], level, 1e-9);
        assert_true(estimate.deviations[FAR_AWAY] >= 0.01 * fmax(level, 1));
        assert_int_equal(estimate.left_out_count, 0);
    }
}

TEST(a_sharp_shadow_gives_no_negative_value)
{
    begin(0, 1, 6, 0);
    read_grid(-300, 0, 5);
    for (size_t i = 0; i < readings.count; i++) {
        items[i].value = items[i].value > 0 ? 1000 : 1;
    }
    run();
    for (size_t i = 0; i < PLACES * COUNT_OF(AHEADS_S); i++) {
        assert_true(estimate.values[i] >= 0);
    }
    assert_int_equal(estimate.left_out_count, 0);
}

TEST(the_most_readings_and_places_fit_in_the_limits)
{
    enum { MOST_PLACES = 20000 };
    static struct geo_point places[MOST_PLACES];

    begin(600, 150, 6, 2);
    for (int i = 0; i < MAX_READINGS; i++) {
        int sensor = i % 250;
        add(sensor, (struct geo_offset){ 900 * scatter(sensor), 900 * scatter(sensor + 0.5) },
            (i + 1 - MAX_READINGS) * 0.02);
    }
    for (int i = 0; i < MOST_PLACES; i++) {
        places[i] = geo_moved(CORNER, place_at(i % BETWEEN));
    }
    run_at("kriging", 0, places, MOST_PLACES);
    assert_near(estimate.values[MOST_PLACES - 1],
                true_value(place_at((MOST_PLACES - 1) % BETWEEN), 0), 30);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_handful_of_readings_gives_an_estimate_among_them),
        cmocka_unit_test(
            in_flight_it_beats_fixed_kriging_and_holding_and_its_deviations_are_honest),
        cmocka_unit_test(the_unit_and_its_zero_change_nothing),
        cmocka_unit_test(old_readings_give_their_mean_and_a_wide_deviation),
        cmocka_unit_test(one_reading_or_identical_readings_leave_doubt_far_away_and_later),
        cmocka_unit_test(a_sharp_shadow_gives_no_negative_value),
        cmocka_unit_test(the_most_readings_and_places_fit_in_the_limits),
    };

    return cmocka_run_group_tests(tests, NULL, release);
}
