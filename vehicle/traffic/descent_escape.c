#include "vehicle/traffic/descent_escape.h"

#include "core/base/memory.h"
#include "core/flight/performance.h"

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

static const double COST_PER_EXPOSED_S = 600;

/* A rough model of how a multicopter flies a leg. */
static const double ACCELERATION_M_S2 = 1.8;
static const double STOPPING_S = 3;
static const double CLAIMING_S = 0.7;
static const double UNBLOCKING_S = 4;

enum { FORESIGHT_S = 30, STEPS_PER_S = 2 };

/* Less exposure than this is no reason for a change of mind. */
static const double SLIGHT_EXPOSURE_S = 0.05;

struct motion {
    struct span path;
    double speed_m_s; /* along the path, now */
    double delay_s;   /* before a vehicle at rest begins to move */
};

/* 1 where an aircraft adrift is sure to be at that time. It is less further away, and less where
 * the aircraft's path is doubtful. */
static double nearness(const struct obstacle *obstacle, const struct span *spot, double time_s)
{
    const struct descent_passage *passage = &obstacle->passage;
    const struct span *column = &obstacle->span;

    if (!passage->is_adrift || time_s < passage->from_s || time_s >= passage->to_s ||
        isinf(obstacles_gap_m(obstacle, spot))) {
        return 0;
    }
    double share = (time_s - passage->from_s) / (passage->to_s - passage->from_s);
    struct geo_offset expected =
        plane_moved(column->from, plane_bearing_rad(column->from, column->to),
                    share * plane_distance_m(column->from, column->to));
    double spread_m = MARGIN_SEPARATION_M + column->radius_m / 2;
    double apart = plane_distance_m(expected, spot->to) / spread_m;

    return pow(MARGIN_SEPARATION_M / spread_m, 2) * exp(-apart * apart / 2);
}

/* About how many of the next `span_s` seconds the vehicle would spend too near an aircraft adrift.
 */
static double exposure_s(const struct obstacles *obstacles, struct motion motion, double span_s)
{
    double length_m = plane_distance_m(TRAFFIC_HERE, motion.path.to);
    double bearing_rad = plane_bearing_rad(TRAFFIC_HERE, motion.path.to);
    struct span spot = motion.path;
    double flown_m = 0;
    double sum = 0;

    for (int step = 1; step <= span_s * STEPS_PER_S; step++) {
        double time_s = (double)step / STEPS_PER_S;
        if (time_s > motion.delay_s) {
            motion.speed_m_s = fmin(motion.speed_m_s + ACCELERATION_M_S2 / STEPS_PER_S,
                                    fmin(FLIGHT_CRUISE_M_S, (length_m - flown_m) / STOPPING_S));
            flown_m += motion.speed_m_s / STEPS_PER_S;
        }
        spot.from = spot.to = plane_moved(TRAFFIC_HERE, bearing_rad, flown_m);
        FOR_EACH_OBSTACLE (obstacle, obstacles) {
            sum += nearness(obstacle, &spot, time_s);
        }
    }
    return sum / STEPS_PER_S;
}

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

static bool blocks_escape(const struct obstacle *obstacle, const struct span *path,
                          const struct span *start)
{
    return obstacle->kind != OBSTACLE_REQUESTED && !obstacle->passage.is_adrift &&
           obstacles_block(obstacle, path, start, TRAFFIC_CLEARANCE_M);
}

static double cost_m(const struct obstacles *obstacles, const struct span *path)
{
    const struct span start = { TRAFFIC_HERE, TRAFFIC_HERE, path->low_m, .high_m = INFINITY };
    const struct span end = { path->to, path->to, path->low_m, .high_m = INFINITY };
    double short_m = 0;
    bool is_blocked = false;

    FOR_EACH_OBSTACLE (obstacle, obstacles) {
        if (blocks_escape(obstacle, path, &start)) {
            if (obstacle->kind == OBSTACLE_UNCONTROLLED) {
                return INFINITY;
            }
            is_blocked = true;
        }
        if (obstacle->is_descent) {
            short_m = fmax(short_m, WANTED_GAP_M - obstacles_gap_m(obstacle, &end));
        }
    }
    const struct motion motion = { *path, .delay_s = is_blocked ? UNBLOCKING_S : CLAIMING_S };

    return plane_distance_m(TRAFFIC_HERE, path->to) +
           COST_PER_EXPOSED_S * exposure_s(obstacles, motion, FORESIGHT_S) +
           COST_PER_METRE_SHORT * short_m + (is_blocked ? BLOCKED_COST_M : 0);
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

static struct motion flying_on(const struct obstacles *obstacles, const struct claim *held,
                               double speed_m_s)
{
    return (struct motion){ obstacles_span_of(obstacles, held), .speed_m_s = speed_m_s };
}

static struct motion braking(struct motion motion)
{
    motion.path.to = plane_moved(
        TRAFFIC_HERE, plane_bearing_rad(TRAFFIC_HERE, motion.path.to),
        fmin(STOPPING_S * motion.speed_m_s, plane_distance_m(TRAFFIC_HERE, motion.path.to)));
    return motion;
}

uint32_t descent_escape_find_drift(const struct obstacles *obstacles, const struct span *span)
{
    FOR_EACH_OBSTACLE (obstacle, obstacles) {
        if (obstacle->passage.is_adrift && obstacles_gap_m(obstacle, span) < MARGIN_BESIDE_M) {
            return obstacle->vehicle_id;
        }
    }
    return 0;
}

static bool may_fly_on(const struct obstacles *obstacles, const struct terrain_guard *terrain,
                       const struct span *path)
{
    const struct span start = { TRAFFIC_HERE, TRAFFIC_HERE, path->low_m, .high_m = INFINITY };

    FOR_EACH_OBSTACLE (obstacle, obstacles) {
        if (blocks_escape(obstacle, path, &start)) {
            return false;
        }
    }
    return landing_spots_is_free(&obstacles->stops, path->to) &&
           terrain_cost_m(obstacles, terrain, path) == 0 &&
           keeps_to_zones(obstacles, terrain->zones, path);
}

/* A vehicle that brakes is exposed only until it has stopped, and has got away again. */
struct geo_point descent_escape_find_ahead(const struct obstacles *obstacles,
                                           const struct terrain_guard *terrain,
                                           const struct claim *held, double speed_m_s,
                                           bool prefers_to_fly)
{
    struct motion motion = flying_on(obstacles, held, speed_m_s);
    double held_m = plane_distance_m(TRAFFIC_HERE, motion.path.to);
    double bearing_rad = plane_bearing_rad(TRAFFIC_HERE, motion.path.to);
    double away_s = speed_m_s / ACCELERATION_M_S2 + CLAIMING_S + STOPPING_S;
    double braking_s = exposure_s(obstacles, braking(motion), away_s);
    double least_s = exposure_s(obstacles, motion, FORESIGHT_S);
    struct geo_point best = held->head;

    for (size_t i = 0; i < COUNT_OF(DISTANCES_M) && held_m > TRAFFIC_ARRIVED_M; i++) {
        motion.path.to = plane_moved(TRAFFIC_HERE, bearing_rad, DISTANCES_M[i]);
        double further_s =
            DISTANCES_M[i] > held_m ? exposure_s(obstacles, motion, FORESIGHT_S) : INFINITY;
        if (further_s < least_s - SLIGHT_EXPOSURE_S &&
            may_fly_on(obstacles, terrain, &motion.path)) {
            least_s = further_s;
            best = plane_place(&obstacles->plane, motion.path.to);
        }
    }
    return least_s < braking_s + (prefers_to_fly ? SLIGHT_EXPOSURE_S : -SLIGHT_EXPOSURE_S)
               ? best
               : GEO_NOWHERE;
}

bool descent_escape_has_gone_wrong(const struct obstacles *obstacles, const struct claim *held,
                                   double speed_m_s)
{
    const struct motion motion = flying_on(obstacles, held, speed_m_s);

    return exposure_s(obstacles, motion, FORESIGHT_S) >
           2 * exposure_s(obstacles, braking(motion), FORESIGHT_S) + SLIGHT_EXPOSURE_S;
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
