#include "core/sky/clouds.h"

#include <math.h>

#include "core/base/random.h"

static const double CLEAR_W_M2 = 950;
static const double OVERCAST_W_M2 = 220;
static const double CLOUD_SIZE_M = 260;
static const struct geo_offset DRIFT_PER_S = { .north_m = 2, .east_m = 6 };
static const double METRES_PER_DEGREE = 111320;

static const double SUNNY_GROUND_C = 28;
static const double COOLER_IN_SHADE_C = 1.5;
static const double DRY_LAPSE_C_PER_M = 0.0098;

/* Noise levels: a cloud's edge begins at the first, and the cloud is opaque from the second. */
static const double THIN_FROM = 0.48;
static const double THICK_FROM = 0.8;

static double smooth_step(double fraction)
{
    double x = fmax(0, fmin(fraction, 1));

    return x * x * (3 - 2 * x);
}

static double blend(double from, double to, double fraction)
{
    return from + (to - from) * smooth_step(fraction);
}

static double at_corner(uint64_t seed, double row, double column)
{
    return random_at(seed, (int64_t)row, (int64_t)column);
}

/* Value noise from 0 to 1: random at whole coordinates, and smooth between them. */
static double noise(uint64_t seed, double y, double x)
{
    double row = floor(y);
    double column = floor(x);
    double below =
        blend(at_corner(seed, row, column), at_corner(seed, row, column + 1), x - column);
    double above =
        blend(at_corner(seed, row + 1, column), at_corner(seed, row + 1, column + 1), x - column);

    return blend(below, above, y - row);
}

double clouds_irradiance(uint64_t seed, struct geo_point place, int64_t time_ms)
{
    double time_s = (double)time_ms / 1000;
    /* A scale that changed continuously with latitude would shear the clouds, so it changes only at
     * whole degrees. */
    double east_scale = cos(geo_radians(round(place.latitude_deg)));
    double north_m = place.latitude_deg * METRES_PER_DEGREE - DRIFT_PER_S.north_m * time_s;
    double east_m =
        place.longitude_deg * METRES_PER_DEGREE * east_scale - DRIFT_PER_S.east_m * time_s;
    double y = north_m / CLOUD_SIZE_M;
    double x = east_m / CLOUD_SIZE_M;
    double density = 0.7 * noise(seed, y, x) + 0.3 * noise(seed + 1, 3 * y, 3 * x);

    return blend(CLEAR_W_M2, OVERCAST_W_M2, (density - THIN_FROM) / (THICK_FROM - THIN_FROM));
}

double clouds_temperature_c(uint64_t seed, struct geo_point place, double height_m, int64_t time_ms)
{
    double shade =
        (CLEAR_W_M2 - clouds_irradiance(seed, place, time_ms)) / (CLEAR_W_M2 - OVERCAST_W_M2);

    return SUNNY_GROUND_C - COOLER_IN_SHADE_C * shade - DRY_LAPSE_C_PER_M * height_m;
}
