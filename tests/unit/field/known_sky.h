/* Takes readings of a sky whose true values are known, and runs a shipped model on them. */
#pragma once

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
static inline double scatter(double seed)
{
    double big = sin(seed * 12.9898) * 43758.5453;

    return big - floor(big);
}

/* Waves from 300 m to 5 km long, which drift together and slowly change. */
static inline double true_value(struct geo_offset at, double time_s)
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

static inline struct geo_offset sensor_at(int sensor)
{
    int row = sensor / SIDE;

    return (struct geo_offset){ row * SPACING_M, sensor % SIDE * SPACING_M };
}

static inline struct geo_offset place_at(int place)
{
    int row = place / (SIDE - 1);

    if (place >= BETWEEN) {
        return place == FAR_AWAY ? (struct geo_offset){ 40000, 40000 } : sensor_at(ODD_SENSOR);
    }
    return (struct geo_offset){ (row + 0.5) * SPACING_M, (place % (SIDE - 1) + 0.5) * SPACING_M };
}

static inline void begin(double level, double swing, double east_m_s, double north_m_s)
{
    sky.level = level;
    sky.swing = swing;
    sky.motion = (struct geo_offset){ north_m_s, east_m_s };
    readings = (struct field_readings){ "irradiance", "W/m2", items, 0, { NAN, NAN } };
}

static inline struct field_reading *add(int sensor, struct geo_offset at, double time_s)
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

static inline void read_grid(int from_s, int to_s, int every_s)
{
    for (int time_s = from_s; time_s <= to_s; time_s += every_s) {
        for (int sensor = 0; sensor < SENSORS; sensor++) {
            add(sensor, sensor_at(sensor), time_s);
        }
    }
}

/* Four vehicles circle at 8 m/s. */
static inline void read_in_flight(int from_s, int to_s)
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

static inline void add_noise(double size)
{
    for (size_t i = 0; i < readings.count; i++) {
        items[i].value += size * (2 * scatter((double)i) - 1);
    }
}

static inline void run_at(const char *model, double time_s, const struct geo_point *places,
                          size_t count)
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

static inline void run_model(const char *model, double time_s)
{
    struct geo_point places[PLACES];

    for (int i = 0; i < PLACES; i++) {
        places[i] = geo_moved(CORNER, place_at(i));
    }
    run_at(model, time_s, places, PLACES);
}

static inline void run(void)
{
    run_model("kriging", 0);
}

/* The root mean square error between the sensors, of one of the aheads against the sky at a time.
 */
static inline double error_of(int ahead, double time_s)
{
    double squares = 0;

    for (int i = 0; i < BETWEEN; i++) {
        squares += pow(estimate.values[ahead * PLACES + i] - true_value(place_at(i), time_s), 2);
    }
    return sqrt(squares / BETWEEN);
}

static inline int release(void **state __attribute__((unused)))
{
    field_estimate_release(&estimate);
    return 0;
}
