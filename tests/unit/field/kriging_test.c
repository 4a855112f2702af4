/* The shipped model, on skies whose true values are known. */
#include "core/base/memory.h"
#include "core/field/estimate.h"
#include "core/script/bundle.h"
#include "tests/support/unit.h"

enum { MAX_READINGS = 20000, SIDE = 4, SENSORS = SIDE * SIDE, SPACING_M = 150, ODD_SENSOR = 6 };

static const struct geo_point CORNER = { 37, -2 };
static const int64_t NOW_MS = 1750000000000;
static const double AHEADS_S[] = { 0, 30, 300 };

static struct field_reading items[MAX_READINGS];
static struct field_readings readings;
static struct field_estimate estimate;

/* The places lie between the sensors, but for the last two: the odd sensor's, and one far away. */
enum { BETWEEN = (SIDE - 1) * (SIDE - 1), AT_ODD_SENSOR = BETWEEN, FAR_AWAY, PLACES };

static struct {
    double level;
    double swing;
    struct geo_offset motion;
} sky;

/* A repeatable number from 0 to 1. */
static double scatter(double seed)
{
    double big = sin(seed * 12.9898) * 43758.5453;

    return big - floor(big);
}

/* Waves from 300 m to 5 km long, which drift together and slowly change. */
static double true_value(struct geo_offset at, double time_s)
{
    double east_m = at.east_m - sky.motion.east_m * time_s;
    double north_m = at.north_m - sky.motion.north_m * time_s;
    double total = 0;

    for (int i = 1; i <= 24; i++) {
        double length_m = 300 * pow(16, i / 24.0);
        double along_m = east_m * cos(2.4 * i) + north_m * sin(2.4 * i);
        double cycles = along_m / length_m + (scatter(i) - 0.5) * time_s / 250 + scatter(i + 50);
        total += sqrt(length_m / 30000) * sin(2 * M_PI * cycles);
    }
    return sky.level + sky.swing * total;
}

static struct geo_offset sensor_at(int sensor)
{
    int row = sensor / SIDE;

    return (struct geo_offset){ row * SPACING_M, sensor % SIDE * SPACING_M };
}

static struct geo_offset place_at(int place)
{
    int row = place / (SIDE - 1);

    if (place >= BETWEEN) {
        return place == FAR_AWAY ? (struct geo_offset){ 40000, 40000 } : sensor_at(ODD_SENSOR);
    }
    return (struct geo_offset){ (row + 0.5) * SPACING_M, (place % (SIDE - 1) + 0.5) * SPACING_M };
}

static void begin(double level, double swing, double east_m_s, double north_m_s)
{
    sky.level = level;
    sky.swing = swing;
    sky.motion = (struct geo_offset){ north_m_s, east_m_s };
    readings = (struct field_readings){ "irradiance", "W/m2", items, 0, { NAN, NAN } };
}

static struct field_reading *add(int sensor, struct geo_offset at, double time_s)
{
    assert_true(readings.count < MAX_READINGS);
    items[readings.count] = (struct field_reading){
        .time_ms = NOW_MS + llround(time_s * 1000),
        .place = geo_moved(CORNER, at),
        .height_m = NAN,
        .tilt_deg = NAN,
        .value = true_value(at, time_s),
        .sensor_id = sensor,
    };
    return &items[readings.count++];
}

static void read_grid(int from_s, int to_s, int every_s)
{
    for (int time_s = from_s; time_s <= to_s; time_s += every_s) {
        for (int sensor = 0; sensor < SENSORS; sensor++) {
            add(sensor, sensor_at(sensor), time_s);
        }
    }
}

/* Four vehicles circle at 8 m/s. */
static void read_in_flight(int from_s, int to_s)
{
    for (int time_s = from_s; time_s <= to_s; time_s += 2) {
        for (int vehicle = 0; vehicle < 4; vehicle++) {
            double angle = time_s * 0.08 + vehicle * 2;
            struct geo_offset at = { (vehicle < 2 ? 80 : 370) + 100 * sin(angle),
                                     (vehicle % 2 ? 80 : 370) + 100 * cos(angle) };
            add(vehicle, at, time_s)->tilt_deg = 12;
        }
    }
}

static void add_noise(double size)
{
    for (size_t i = 0; i < readings.count; i++) {
        items[i].value += size * (2 * scatter((double)i) - 1);
    }
}

static void run_at(const char *model, double time_s, const struct geo_point *places, size_t count)
{
    const struct script_folders shipped = { .shipped = "lua" };
    const struct field_query query = { NOW_MS + llround(time_s * 1000), places, count, AHEADS_S,
                                       COUNT_OF(AHEADS_S) };
    struct error err;
    json_t *bundle = bundle_read(&shipped, SCRIPT_MODELS, model, &err);

    field_estimate_release(&estimate);
    assert_succeeds(bundle && field_estimate(model, bundle, &readings, &query, &estimate, &err),
                    err);
    json_decref(bundle);
}

static void run_model(const char *model, double time_s)
{
    struct geo_point places[PLACES];

    for (int i = 0; i < PLACES; i++) {
        places[i] = geo_moved(CORNER, place_at(i));
    }
    run_at(model, time_s, places, PLACES);
}

static void run(void)
{
    run_model("kriging", 0);
}

/* The root mean square error between the sensors, of one of the aheads against the sky at a time.
 */
static double error_of(int ahead, double time_s)
{
    double squares = 0;

    for (int i = 0; i < BETWEEN; i++) {
        squares += pow(estimate.values[ahead * PLACES + i] - true_value(place_at(i), time_s), 2);
    }
    return sqrt(squares / BETWEEN);
}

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

static int release(void **state __attribute__((unused)))
{
    field_estimate_release(&estimate);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_grid_of_sensors_finds_the_motion_within_four_minutes),
        cmocka_unit_test(a_still_sky_and_a_uniform_sky_have_no_motion_whatever_the_wind),
        cmocka_unit_test(one_fixed_sensor_shows_no_motion),
        cmocka_unit_test(any_handful_of_readings_gives_an_estimate_among_them),
        cmocka_unit_test(the_readings_overrule_a_wind_that_blows_the_other_way),
        cmocka_unit_test(the_wind_tilts_a_forecast_that_the_readings_leave_open),
        cmocka_unit_test(
            in_flight_it_beats_fixed_kriging_and_holding_and_its_deviations_are_honest),
        cmocka_unit_test(the_unit_and_its_zero_change_nothing),
        cmocka_unit_test(old_readings_give_their_mean_and_a_wide_deviation),
        cmocka_unit_test(one_reading_or_identical_readings_leave_doubt_far_away_and_later),
        cmocka_unit_test(a_sharp_shadow_gives_no_negative_value),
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
        cmocka_unit_test(a_shadow_that_has_only_reached_a_corner_shows_no_motion),
        cmocka_unit_test(old_level_readings_do_not_silence_newer_tilted_readings),
        cmocka_unit_test(the_most_readings_and_places_fit_in_the_limits),
    };

    return cmocka_run_group_tests(tests, NULL, release);
}
