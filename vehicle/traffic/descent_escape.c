#include "vehicle/traffic/descent_escape.h"

#include "core/base/memory.h"

/* The candidates are at each of these distances, on each of these bearings. */
enum { BEARINGS = 16 };
static const double DISTANCES_M[] = { 5, 10, 15, 22, 32, 48, 70 };

static const double WANTED_GAP_M = TRAFFIC_CLEARANCE_M + 2;
static const double SAMPLE_STEP_M = 2;

/* Generous, because a neighbour may have newer word of the descent than this vehicle has. */
static const double MAY_ESCAPE_WITHIN_M = 2 * TRAFFIC_CLEARANCE_M;

/* A cost is in metres of flight. */
static const double COST_PER_METRE_SHORT = 6;
static const double BLOCKED_COST_M = 150; /* the leg must wait for another vehicle to move */

static double zone_room_m(const struct obstacles *obstacles, const struct zones *zones,
                          struct geo_offset spot, double height_m)
{
    return zones_edge_distance_m(zones, plane_place(&obstacles->plane, spot), height_m);
}

static bool keeps_to_zones(const struct obstacles *obstacles, const struct zones *zones,
                           const struct span *path)
{
    double length_m = plane_distance_m(TRAFFIC_HERE, path->to);
    double bearing_rad = plane_bearing_rad(TRAFFIC_HERE, path->to);
    double least_m = fmin(ZONE_MARGIN_M, zone_room_m(obstacles, zones, TRAFFIC_HERE, path->low_m));
    int steps = zones->count ? (int)ceil(length_m / SAMPLE_STEP_M) : 0;

    for (int step = 1; step <= steps; step++) {
        struct geo_offset spot = plane_moved(TRAFFIC_HERE, bearing_rad, length_m * step / steps);
        if (zone_room_m(obstacles, zones, spot, path->low_m) < least_m) {
            return false;
        }
    }
    return true;
}

static double cost_m(const struct obstacles *obstacles, const struct span *path)
{
    const struct span start = { TRAFFIC_HERE, TRAFFIC_HERE, path->low_m, .high_m = INFINITY };
    const struct span end = { path->to, path->to, path->low_m, .high_m = INFINITY };
    double short_m = 0;
    bool is_blocked = false;

    FOR_EACH_OBSTACLE (obstacle, obstacles) {
        if (obstacle->kind != OBSTACLE_REQUESTED &&
            obstacles_block(obstacle, path, &start, TRAFFIC_CLEARANCE_M)) {
            if (obstacle->kind == OBSTACLE_UNCONTROLLED) {
                return INFINITY;
            }
            is_blocked = true;
        }
        if (obstacle->is_descent) {
            short_m = fmax(short_m, WANTED_GAP_M - obstacles_gap_m(obstacle, &end));
        }
    }
    return plane_distance_m(TRAFFIC_HERE, path->to) + COST_PER_METRE_SHORT * short_m +
           (is_blocked ? BLOCKED_COST_M : 0);
}

static double terrain_cost_m(const struct obstacles *obstacles, const struct terrain_guard *terrain,
                             const struct span *path)
{
    static const double costs_m[] = {
        [ESCAPE_CLEAR] = 0, [ESCAPE_TIGHT] = 100, [ESCAPE_BARRED] = INFINITY
    };

    return costs_m[terrain_guard_judge_escape(
        terrain, obstacles->plane.origin, plane_place(&obstacles->plane, path->to), path->low_m)];
}

struct geo_point descent_escape_find(const struct obstacles *obstacles,
                                     const struct terrain_guard *terrain, double height_m)
{
    struct span path = { TRAFFIC_HERE, TRAFFIC_HERE, height_m, .high_m = INFINITY };
    double least_m = cost_m(obstacles, &path) + BLOCKED_COST_M;
    struct geo_point best = GEO_NOWHERE;

    for (size_t i = 0; i < BEARINGS * COUNT_OF(DISTANCES_M); i++) {
        path.to = plane_moved(TRAFFIC_HERE, 2 * M_PI * (double)(i % BEARINGS) / BEARINGS,
                              DISTANCES_M[i / BEARINGS]);
        double path_m = cost_m(obstacles, &path) + terrain_cost_m(obstacles, terrain, &path);
        if (path_m < least_m && landing_spots_is_free(&obstacles->stops, path.to) &&
            keeps_to_zones(obstacles, terrain->zones, &path)) {
            least_m = path_m;
            best = plane_place(&obstacles->plane, path.to);
        }
    }
    return best;
}

static bool is_near_a_descent(const struct obstacles *obstacles, const struct span *claim)
{
    FOR_EACH_OBSTACLE (obstacle, obstacles) {
        if (obstacle->is_descent && obstacles_gap_m(obstacle, claim) < MAY_ESCAPE_WITHIN_M) {
            return true;
        }
    }
    return false;
}

uint64_t descent_escape_others(const struct obstacles *obstacles)
{
    uint64_t ids = 0;

    FOR_EACH_OBSTACLE (obstacle, obstacles) {
        if (!obstacle->is_descent && is_near_a_descent(obstacles, &obstacle->span)) {
            ids |= UINT64_C(1) << obstacle->vehicle_id;
        }
    }
    return ids;
}
