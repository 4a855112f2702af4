#include "vehicle/traffic/next_leg.h"

#include "core/base/memory.h"
#include "vehicle/autopilot/link.h"

enum { BEARINGS = 16 };

static const double DETOURS_M[] = { 14, 28, 56, 112 };
static const double REFUGES_M[] = { 4, 8, 13.5, 20, 28, 40 };

/* Costs are in the metres that could be flown in the time. */
static const double TURN_COST_M = 60;
static const double PUSHING_COST_M = 40;
static const double WAITING_COST_M = 130;
static const double HOPELESS_COST_M = 2000;
static const double LEFT_COST_M = 5; /* so that two that meet both turn right */
static const double UNSHELTERED_COST_M = 600;

/* Those further off will have moved by the time that it comes. */
static const double FORESIGHT_M = 70;

static const double NEAR_A_BLIND_ONE_M = 10;
static const double ON_A_WISH_M = SCENE_CLEARANCE_M + 0.5;
static const double SHELTER_M = SCENE_CLEARANCE_M + 1.5;
static const double AT_A_TURN_M = 1.5;

static struct geo_offset offset_of(const struct wayfarer *wayfarer, struct geo_point place)
{
    return plane_project(&wayfarer->scene->plane, place);
}

static struct geo_point place_of(const struct wayfarer *wayfarer, struct geo_offset spot)
{
    return plane_place(&wayfarer->scene->plane, spot);
}

static double cost_of_meeting(const struct wayfarer *wayfarer, const struct obstacle *obstacle)
{
    bool outranks = obstacle->priority > wayfarer->priority;

    if (obstacle->kind == OBSTACLE_BLIND) {
        return HOPELESS_COST_M;
    }
    if (obstacle->kind == OBSTACLE_MOVING || obstacle->kind == OBSTACLE_WISH ||
        plane_distance_m(SCENE_HERE, obstacle->span.from) > FORESIGHT_M) {
        return 0;
    }
    return obstacle->kind == OBSTACLE_BUSY || outranks ? WAITING_COST_M : PUSHING_COST_M;
}

static double leg_cost_m(const struct wayfarer *wayfarer, struct geo_offset from,
                         struct geo_offset to)
{
    const struct span way = { from, to, wayfarer->low_m, INFINITY };
    const struct span start = { SCENE_HERE, SCENE_HERE, wayfarer->low_m, INFINITY };
    double cost_m = plane_distance_m(from, to);

    FOR_EACH_OBSTACLE (obstacle, wayfarer->scene) {
        double meeting_m = cost_of_meeting(wayfarer, obstacle);
        cost_m += meeting_m > 0 && obstacle_bars(obstacle, &way, &start, SCENE_CLEARANCE_M)
                      ? meeting_m
                      : 0;
    }
    return cost_m;
}

static bool is_straight(const struct wayfarer *wayfarer, struct geo_point from, struct geo_point to)
{
    struct way way = router_measure(wayfarer->router, router_way_out(wayfarer->router, from), to);

    return isfinite(way.length_m) && way.turn_count == 0;
}

static struct geo_point next_turn(const struct wayfarer *wayfarer, struct geo_point goal)
{
    struct way way = router_measure(wayfarer->router, wayfarer->start, goal);
    struct geo_point turns[AUTOPILOT_MAX_ITEMS];

    if (isinf(way.length_m) || way.turn_count > COUNT_OF(turns)) {
        return GEO_NOWHERE;
    }
    router_list_turns(wayfarer->router, wayfarer->start, goal, turns);
    for (size_t i = 0; i < way.turn_count; i++) {
        if (geo_distance_m(wayfarer->start, turns[i]) > AT_A_TURN_M) {
            return turns[i];
        }
    }
    return goal;
}

/* Where a turn round the zones is taken, the way on from the detour may leave it out. */
static double onward_cost_m(const struct wayfarer *wayfarer, struct geo_offset via,
                            struct geo_point goal)
{
    struct wayfarer there = *wayfarer;

    there.start = place_of(wayfarer, via);

    struct geo_point next = next_turn(&there, goal);
    return geo_is_fix(next) ? leg_cost_m(wayfarer, via, offset_of(wayfarer, next)) +
                                  router_measure(wayfarer->router, next, goal).length_m
                            : INFINITY;
}

struct geo_point ways_towards(const struct wayfarer *wayfarer, struct geo_point goal)
{
    struct geo_point best = next_turn(wayfarer, goal);

    if (!geo_is_fix(best)) {
        return best;
    }
    double ahead_rad = plane_bearing_rad(SCENE_HERE, offset_of(wayfarer, best));
    double least_m = onward_cost_m(wayfarer, offset_of(wayfarer, wayfarer->start), goal);
    struct geo_offset end = offset_of(wayfarer, goal);

    if (least_m < plane_distance_m(SCENE_HERE, end) + TURN_COST_M) {
        return best;
    }
    for (size_t i = 0; i < BEARINGS * COUNT_OF(DETOURS_M); i++) {
        double turn_rad = 2 * M_PI * (double)(i % BEARINGS) / BEARINGS;
        struct geo_offset via =
            plane_moved(SCENE_HERE, ahead_rad + turn_rad, DETOURS_M[i / BEARINGS]);
        double cost_m = TURN_COST_M + (turn_rad > M_PI ? LEFT_COST_M : 0);
        cost_m += leg_cost_m(wayfarer, SCENE_HERE, via);
        if (cost_m + plane_distance_m(via, end) >= least_m ||
            !is_straight(wayfarer, wayfarer->start, place_of(wayfarer, via))) {
            continue;
        }
        cost_m += onward_cost_m(wayfarer, via, goal);
        if (cost_m < least_m) {
            least_m = cost_m;
            best = place_of(wayfarer, via);
        }
    }
    return best;
}

static bool must_be_left(const struct wayfarer *wayfarer, const struct obstacle *obstacle)
{
    return obstacle->kind == OBSTACLE_BLIND ||
           (obstacle->kind == OBSTACLE_WISH && obstacle->priority > wayfarer->priority);
}

const struct obstacle *ways_find_threat(const struct wayfarer *wayfarer, const struct claim *held)
{
    const struct span here = { SCENE_HERE, SCENE_HERE, held->low_m, held->high_m };
    const struct obstacle *worst = NULL;

    FOR_EACH_OBSTACLE (obstacle, wayfarer->scene) {
        double gap_m =
            must_be_left(wayfarer, obstacle) ? span_gap_m(&obstacle->span, &here) : INFINITY;
        if (obstacle->kind == OBSTACLE_BLIND && gap_m < NEAR_A_BLIND_ONE_M) {
            return obstacle;
        }
        if (obstacle->kind == OBSTACLE_WISH && gap_m < ON_A_WISH_M &&
            (!worst || obstacle->priority > worst->priority)) {
            worst = obstacle;
        }
    }
    return worst;
}

/* Where there is no shelter, as in a narrow way between zones, it backs off as far as it can. */
static double exposure_m(const struct wayfarer *wayfarer, const struct obstacle *threat,
                         struct geo_offset spot)
{
    const struct span there = { spot, spot, wayfarer->low_m, INFINITY };
    double cost_m = 0;

    FOR_EACH_OBSTACLE (obstacle, wayfarer->scene) {
        if (must_be_left(wayfarer, obstacle) && span_gap_m(&obstacle->span, &there) < SHELTER_M) {
            cost_m += obstacle == threat
                          ? UNSHELTERED_COST_M - 2 * plane_distance_m(spot, threat->span.from)
                          : WAITING_COST_M;
        }
    }
    return cost_m;
}

/* It must not be led past the one that it makes way for, which will not move first. */
static bool runs_into(const struct wayfarer *wayfarer, const struct obstacle *threat,
                      struct geo_offset spot)
{
    const struct span way = { SCENE_HERE, spot, wayfarer->low_m, INFINITY };
    const struct span start = span_start(way);

    FOR_EACH_OBSTACLE (obstacle, wayfarer->scene) {
        bool stays =
            obstacle->kind == OBSTACLE_BLIND ||
            (obstacle->kind != OBSTACLE_WISH &&
             (obstacle->vehicle_id == threat->vehicle_id || obstacle->priority > threat->priority));
        if (stays && obstacle_bars(obstacle, &way, &start, SCENE_CLEARANCE_M)) {
            return true;
        }
    }
    return false;
}

struct geo_point ways_find_refuge(const struct wayfarer *wayfarer, const struct obstacle *threat,
                                  struct geo_point goal)
{
    double along_rad = plane_bearing_rad(threat->span.from, SCENE_HERE);
    struct wayfarer pushed = *wayfarer;
    struct geo_point best = GEO_NOWHERE;
    double least_m = INFINITY;

    pushed.priority = threat->kind == OBSTACLE_WISH ? threat->priority - 1 : UINT32_MAX;
    for (size_t i = 0; i < BEARINGS * COUNT_OF(REFUGES_M); i++) {
        struct geo_offset spot =
            plane_moved(SCENE_HERE, along_rad + 2 * M_PI * (double)(i % BEARINGS) / BEARINGS,
                        REFUGES_M[i / BEARINGS]);
        double cost_m =
            exposure_m(wayfarer, threat, spot) + leg_cost_m(&pushed, SCENE_HERE, spot) +
            (geo_is_fix(goal) ? plane_distance_m(spot, offset_of(wayfarer, goal)) / 2 : 0);
        if (cost_m < least_m && !runs_into(wayfarer, threat, spot) &&
            is_straight(wayfarer, wayfarer->start, place_of(wayfarer, spot))) {
            least_m = cost_m;
            best = place_of(wayfarer, spot);
        }
    }
    return best;
}
