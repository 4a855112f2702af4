#include "vehicle/separation/terrain_guard.h"

#include "core/base/memory.h"
#include "core/config/margins.h"
#include "core/flight/heights.h"
#include "core/geo/route_hull.h"

static const struct band ANY_HEIGHT = { -INFINITY, INFINITY };
static const struct band NO_HEIGHT = { INFINITY, -INFINITY };

/* With shared heights, the ground judges the routes home by this same copy, but from its own idea
 * of the pad. A slightly narrower region keeps a vehicle from doubting what the ground allows. */
static const double PAD_DOUBT_M = 2.5;

static const double LOWEST_ESCAPE_M = 5; /* above the ground */

static struct band band_over(const struct vehicle_config *config, const struct geo_point *places,
                             size_t count, double radius_m)
{
    if (!config->limits.has_terrain) {
        return ANY_HEIGHT;
    }
    struct terrain_range ground = band_ground_under(config->terrain, places, count, radius_m);

    return isnan(ground.low_m) ? NO_HEIGHT : band_over_range(&config->limits, ground);
}

struct band terrain_guard_band(const struct terrain_guard *guard, struct geo_point from,
                               struct geo_point to)
{
    return band_over(guard->config, (struct geo_point[]){ from, to }, 2, 0);
}

struct band terrain_guard_home_band(const struct terrain_guard *guard, struct geo_point from,
                                    struct geo_point to)
{
    const struct vehicle_config *config = guard->config;
    const struct geo_point places[] = { guard->autopilot->home, from, to };
    double radius_m = config->limits.shares_heights ? -PAD_DOUBT_M : 0;
    double cruise_m = config_cruise_height_m(config);

    if (!config->limits.has_terrain || !geo_is_fix(places[0]) ||
        route_hull_is_unneeded(guard->zones, cruise_m, places)) {
        return band_over(config, places, COUNT_OF(places), radius_m);
    }
    const struct route_hull detours =
        route_hull_build(guard->zones, cruise_m, places, COUNT_OF(places));
    const struct plane plane = plane_at(places[0]);
    struct geo_point corners[ROUTE_HULL_SIDES];

    for (int side = 0; side < ROUTE_HULL_SIDES; side++) {
        corners[side] = plane_place(&plane, route_hull_corner(&detours, side));
    }
    return band_over(config, corners, COUNT_OF(corners), radius_m);
}

/* In layers a vehicle comes home at its own height. With shared heights it may steer home as high
 * as their top, and its RTL height, if it has one, is above that. */
double terrain_guard_return_excess_m(const struct terrain_guard *guard, struct geo_point from,
                                     struct geo_point to, double height_m)
{
    const struct vehicle_config *config = guard->config;
    const struct flight_limits *limits = &config->limits;
    const struct band band = terrain_guard_home_band(guard, from, to);
    double cruise_m = config_cruise_height_m(config);
    double reached_m = limits->shares_heights ? heights_top_m(limits) : cruise_m;
    double return_m =
        heights_has_return(limits, config->id) ? config_return_height_m(config) : cruise_m;

    return fmax(
        0, fmax(band.floor_m - fmin(reached_m, band.top_m), fmax(return_m, height_m) - band.top_m));
}

bool terrain_guard_allows_leg(const struct terrain_guard *guard, struct geo_point from,
                              struct geo_point to)
{
    return terrain_guard_return_excess_m(guard, from, to, -INFINITY) == 0;
}

bool terrain_guard_keeps_to_band(const struct terrain_guard *guard, struct geo_point from,
                                 struct geo_point to, double height_m)
{
    const struct band start = terrain_guard_band(guard, from, from);
    const struct band line = terrain_guard_band(guard, from, to);

    return line.floor_m < INFINITY && line.floor_m <= fmax(height_m, start.floor_m) &&
           line.top_m >= fmin(height_m, start.top_m);
}

bool terrain_guard_keeps_return(const struct terrain_guard *guard, struct geo_point from,
                                struct geo_point to, double height_m)
{
    double excess_m = terrain_guard_return_excess_m(guard, from, to, height_m);

    return excess_m == 0 || (isfinite(excess_m) && excess_m <= terrain_guard_return_excess_m(
                                                                   guard, from, from, height_m));
}

enum escape_verdict terrain_guard_judge_escape(const struct terrain_guard *guard,
                                               struct geo_point from, struct geo_point to,
                                               double height_m)
{
    const struct vehicle_config *config = guard->config;
    double clearance_m = config->limits.ground_clearance_m;

    if (!config->limits.has_terrain) {
        return ESCAPE_CLEAR;
    }
    double gap_m =
        height_m - (terrain_guard_band(guard, from, to).floor_m - clearance_m - MARGIN_BAND_M);
    bool is_in_column =
        height_m < config_ground_near(config, from, 0, height_m).low_m + clearance_m;
    /* Cells that are no worse may still hold a slope, up which the vehicle must not fly. */
    bool is_uphill = terrain_altitude_m(config->terrain, to) >
                     terrain_altitude_m(config->terrain, from) + MARGIN_BAND_M;

    if ((terrain_guard_keeps_to_band(guard, from, to, height_m) &&
         (gap_m >= clearance_m || !is_uphill)) ||
        (is_in_column && gap_m >= LOWEST_ESCAPE_M)) {
        return terrain_guard_keeps_return(guard, from, to, height_m) ? ESCAPE_CLEAR : ESCAPE_TIGHT;
    }
    return gap_m >= fmax(LOWEST_ESCAPE_M, clearance_m / 2) ? ESCAPE_TIGHT : ESCAPE_BARRED;
}

double terrain_guard_above_ground_m(const struct vehicle_config *config,
                                    const struct autopilot *autopilot)
{
    const struct mesh_position here = autopilot_position(autopilot);
    double ground_m = terrain_altitude_m(config->terrain, here.point);

    return isnan(ground_m) || geo_distance_m(here.point, autopilot->home) < MARGIN_BESIDE_M
               ? autopilot->state.height_m
               : here.height_m - ground_m;
}
