#include "vehicle/traffic/next_leg.h"

#include "core/base/memory.h"
#include "vehicle/autopilot/request.h"

/* The candidates for the end of a leg are at each of these distances, on each of these bearings. */
enum { BEARINGS = 16 };
static const double DETOURS_M[] = { 14, 28, 56, 112 };
static const double REFUGES_M[] = { 4, 8, 13.5, 20, 28, 40 };

/* A cost is a delay, expressed as the distance that could be flown in that time. */
static const double TURN_COST_M = 60;
static const double STEP_ASIDE_COST_M = 40; /* for another vehicle to step aside */
static const double WAITING_COST_M = 130;
static const double UNCONTROLLED_COST_M = 2000;
static const double TOO_MANY_PADS_COST_M = 4000; /* no wait would open such a leg */
static const double TAKEN_TURN_COST_M = 4000;    /* nor one to a turn where it must not stop */
static const double LEFT_TURN_COST_M = 5; /* so that two vehicles that meet both turn right */
static const double STILL_IN_THE_WAY_COST_M = 600;

/* Vehicles that are further away will probably have moved before this vehicle gets there. */
static const double FORESIGHT_M = 70;

/* The vehicle must move if it is nearer than this to an uncontrolled vehicle or a requested claim.
 */
static const double NEAR_UNCONTROLLED_M = MARGIN_BESIDE_M;
static const double NEAR_REQUESTED_M = TRAFFIC_CLEARANCE_M + 0.5;

static const double REFUGE_CLEARANCE_M = TRAFFIC_CLEARANCE_M + 1.5;
static const double AT_A_TURN_M = 1.5;

static struct geo_offset offset_of(const struct leg_search *search, struct geo_point place)
{
    return plane_project(&search->obstacles->plane, place);
}

static struct geo_point place_of(const struct leg_search *search, struct geo_offset spot)
{
    return plane_place(&search->obstacles->plane, spot);
}

static double cost_of_meeting(const struct leg_search *search, const struct obstacle *obstacle)
{
    bool has_higher_priority = obstacle->priority > search->priority;

    if (obstacle->kind == OBSTACLE_UNCONTROLLED) {
        return UNCONTROLLED_COST_M;
    }
    if (obstacle->kind == OBSTACLE_MOVING || obstacle->kind == OBSTACLE_REQUESTED ||
        plane_distance_m(TRAFFIC_HERE, obstacle->span.from) > FORESIGHT_M) {
        return 0;
    }
    return obstacle->kind == OBSTACLE_BUSY || has_higher_priority ? WAITING_COST_M
                                                                  : STEP_ASIDE_COST_M;
}

static double leg_cost_m(const struct leg_search *search, struct geo_offset from,
                         struct geo_offset to)
{
    const struct span path = { from, to, search->low_m, .high_m = INFINITY };
    const struct span start = { TRAFFIC_HERE, TRAFFIC_HERE, search->low_m, .high_m = INFINITY };
    double cost_m = plane_distance_m(from, to);

    if (!landing_spots_can_cross(&search->obstacles->stops, from, to)) {
        cost_m += TOO_MANY_PADS_COST_M;
    }
    FOR_EACH_OBSTACLE (obstacle, search->obstacles) {
        double meeting_m = cost_of_meeting(search, obstacle);
        cost_m += meeting_m > 0 && obstacles_block(obstacle, &path, &start, TRAFFIC_CLEARANCE_M)
                      ? meeting_m
                      : 0;
    }
    return cost_m;
}

static bool is_straight(const struct leg_search *search, struct geo_point from, struct geo_point to)
{
    struct route_size path =
        router_measure(search->router, router_nearest_allowed(search->router, from), to);

    return isfinite(path.length_m) && path.turn_count == 0;
}

static struct geo_point next_turn(const struct leg_search *search, struct geo_point goal)
{
    struct route_size path = router_measure(search->router, search->start, goal);
    struct geo_point turns[AUTOPILOT_MAX_ITEMS];

    if (isinf(path.length_m) || path.turn_count > COUNT_OF(turns)) {
        return GEO_NOWHERE;
    }
    router_list_turns(search->router, search->start, goal, turns);
    for (size_t i = 0; i < path.turn_count; i++) {
        if (geo_distance_m(search->start, turns[i]) > AT_A_TURN_M) {
            return turns[i];
        }
    }
    return goal;
}

/* The cost from a detour's end to the goal. The route round the zones is planned afresh from there,
 * because the detour may make a turn unnecessary. */
static double onward_cost_m(const struct leg_search *search, struct geo_offset via,
                            struct geo_point goal)
{
    struct leg_search there = *search;

    there.start = place_of(search, via);

    struct geo_point next = next_turn(&there, goal);
    if (!geo_is_fix(next)) {
        return INFINITY;
    }
    struct geo_offset turn = offset_of(search, next);
    bool is_turn_taken =
        !geo_is_same(next, goal) && !landing_spots_is_free(&search->obstacles->stops, turn);

    return leg_cost_m(search, via, turn) + router_measure(search->router, next, goal).length_m +
           (is_turn_taken ? TAKEN_TURN_COST_M : 0);
}

struct geo_point next_leg_towards(const struct leg_search *search, struct geo_point goal)
{
    struct geo_point best = next_turn(search, goal);

    if (!geo_is_fix(best)) {
        return best;
    }
    double ahead_rad = plane_bearing_rad(TRAFFIC_HERE, offset_of(search, best));
    double least_m = onward_cost_m(search, offset_of(search, search->start), goal);
    struct geo_offset end = offset_of(search, goal);

    if (least_m < plane_distance_m(TRAFFIC_HERE, end) + TURN_COST_M) {
        return best;
    }
    for (size_t i = 0; i < BEARINGS * COUNT_OF(DETOURS_M); i++) {
        double turn_rad = 2 * M_PI * (double)(i % BEARINGS) / BEARINGS;
        struct geo_offset via =
            plane_moved(TRAFFIC_HERE, ahead_rad + turn_rad, DETOURS_M[i / BEARINGS]);
        double cost_m = TURN_COST_M + (turn_rad > M_PI ? LEFT_TURN_COST_M : 0);
        cost_m += leg_cost_m(search, TRAFFIC_HERE, via);
        if (cost_m + plane_distance_m(via, end) >= least_m ||
            !landing_spots_is_free(&search->obstacles->stops, via) ||
            !is_straight(search, search->start, place_of(search, via)) ||
            !terrain_guard_allows_leg(search->terrain, search->start, place_of(search, via)) ||
            !terrain_guard_allows_leg(search->terrain, place_of(search, via), goal)) {
            continue;
        }
        cost_m += onward_cost_m(search, via, goal);
        if (cost_m < least_m) {
            least_m = cost_m;
            best = place_of(search, via);
        }
    }
    return best;
}

static bool must_be_avoided(const struct leg_search *search, const struct obstacle *obstacle)
{
    return obstacle->kind == OBSTACLE_UNCONTROLLED ||
           (obstacle->kind == OBSTACLE_REQUESTED && obstacle->priority > search->priority);
}

const struct obstacle *next_leg_find_threat(const struct leg_search *search,
                                            const struct claim *held)
{
    const struct span here = { TRAFFIC_HERE, TRAFFIC_HERE, held->low_m, .high_m = held->high_m };
    const struct obstacle *worst = NULL;

    FOR_EACH_OBSTACLE (obstacle, search->obstacles) {
        double gap_m =
            must_be_avoided(search, obstacle) ? obstacles_gap_m(obstacle, &here) : INFINITY;
        if (obstacle->kind == OBSTACLE_UNCONTROLLED && gap_m < NEAR_UNCONTROLLED_M) {
            return obstacle;
        }
        if (obstacle->kind == OBSTACLE_REQUESTED && gap_m < NEAR_REQUESTED_M &&
            (!worst || obstacle->priority > worst->priority)) {
            worst = obstacle;
        }
    }
    return worst;
}

/* The cost of still being in somebody's way at this spot. It falls with the distance from the
 * threat. So where no spot is clear, as in a narrow gap between zones, the vehicle backs away as
 * far as it can. */
static double in_the_way_cost_m(const struct leg_search *search, const struct obstacle *threat,
                                struct geo_offset spot)
{
    const struct span there = { spot, spot, search->low_m, .high_m = INFINITY };
    double cost_m = 0;

    FOR_EACH_OBSTACLE (obstacle, search->obstacles) {
        if (must_be_avoided(search, obstacle) &&
            obstacles_gap_m(obstacle, &there) < REFUGE_CLEARANCE_M) {
            cost_m += obstacle == threat
                          ? STILL_IN_THE_WAY_COST_M - 2 * plane_distance_m(spot, threat->span.from)
                          : WAITING_COST_M;
        }
    }
    return cost_m;
}

/* Whether the leg to this spot is blocked by a vehicle that will not move first. That includes the
 * vehicle for which this vehicle is stepping aside. */
static bool is_blocked(const struct leg_search *search, const struct obstacle *threat,
                       struct geo_offset spot)
{
    const struct span path = { TRAFFIC_HERE, spot, search->low_m, .high_m = INFINITY };
    const struct span start = { TRAFFIC_HERE, TRAFFIC_HERE, search->low_m, .high_m = INFINITY };

    FOR_EACH_OBSTACLE (obstacle, search->obstacles) {
        bool stays =
            obstacle->kind == OBSTACLE_UNCONTROLLED ||
            (obstacle->kind != OBSTACLE_REQUESTED &&
             (obstacle->vehicle_id == threat->vehicle_id || obstacle->priority > threat->priority));
        if (stays && obstacles_block(obstacle, &path, &start, TRAFFIC_CLEARANCE_M)) {
            return true;
        }
    }
    return false;
}

struct geo_point next_leg_find_refuge(const struct leg_search *search,
                                      const struct obstacle *threat, struct geo_point goal)
{
    double along_rad = plane_bearing_rad(threat->span.from, TRAFFIC_HERE);
    struct leg_search aside = *search;
    struct geo_point best = GEO_NOWHERE;
    double least_m = INFINITY;

    aside.priority = threat->kind == OBSTACLE_REQUESTED ? threat->priority - 1 : UINT32_MAX;
    for (size_t i = 0; i < BEARINGS * COUNT_OF(REFUGES_M); i++) {
        struct geo_offset spot =
            plane_moved(TRAFFIC_HERE, along_rad + 2 * M_PI * (double)(i % BEARINGS) / BEARINGS,
                        REFUGES_M[i / BEARINGS]);
        double cost_m =
            in_the_way_cost_m(search, threat, spot) + leg_cost_m(&aside, TRAFFIC_HERE, spot) +
            (geo_is_fix(goal) ? plane_distance_m(spot, offset_of(search, goal)) / 2 : 0);
        if (cost_m < least_m && landing_spots_is_free(&search->obstacles->stops, spot) &&
            !is_blocked(search, threat, spot) &&
            is_straight(search, search->start, place_of(search, spot)) &&
            terrain_guard_keeps_return(search->terrain, search->start, place_of(search, spot),
                                       -INFINITY)) {
            least_m = cost_m;
            best = place_of(search, spot);
        }
    }
    return best;
}
