#include "vehicle/traffic/claims.h"

/* These gaps are smaller than the clearance that a new claim needs. A neighbour that drifts a
 * little as it hovers then does not cancel a claim that was valid when it was announced. */
static const double PENDING_CLEARANCE_M = TRAFFIC_CLEARANCE_M - MARGIN_TRACKING_ERROR_M;
static const double HELD_CLEARANCE_M = MARGIN_BESIDE_M;

static const double PRECISION_M = 0.25;

/* Returns `start`, filled with the space that the vehicle occupies, or NULL if it holds no claim. A
 * hovering vehicle wanders round the head of its claim. If the head did not count as occupied, it
 * would often be the nearer to an obstacle, and would block every claim to a way out. */
static const struct span *occupied(const struct claims *claims, const struct obstacles *obstacles,
                                   struct span *start)
{
    if (!claims->is_holding) {
        return NULL;
    }
    *start = obstacles_span_of(obstacles, &claims->held);
    if (plane_distance_m(TRAFFIC_HERE, start->to) >= TRAFFIC_ARRIVED_M) {
        start->to = TRAFFIC_HERE;
    }
    return start;
}

static bool is_waived(const struct obstacles *obstacles, const struct obstacle *obstacle)
{
    return obstacles->is_escaping && obstacle->passage.is_adrift;
}

static bool is_blocked(const struct claims *claims, const struct obstacles *obstacles,
                       const struct claim *claim, double clearance_m)
{
    const struct span path = obstacles_span_of(obstacles, claim);
    const struct span *start = occupied(claims, obstacles, &(struct span){ 0 });

    FOR_EACH_OBSTACLE (obstacle, obstacles) {
        if (obstacle->kind != OBSTACLE_REQUESTED && !is_waived(obstacles, obstacle) &&
            obstacles_block(obstacle, &path, start, clearance_m)) {
            return true;
        }
    }
    return false;
}

static bool blocks_within(const struct span *start, const struct obstacle *obstacle,
                          struct span line, double bearing_rad, double length_m)
{
    line.to = plane_moved(TRAFFIC_HERE, bearing_rad, length_m);
    return obstacles_block(obstacle, &line, start, TRAFFIC_CLEARANCE_M);
}

/* Each obstacle that blocks the line shortens it, to a length that is found by bisection. */
struct opening claims_find_opening(const struct claims *claims, const struct obstacles *obstacles,
                                   struct span line, obstacle_filter *counts, const void *context)
{
    struct opening opening = { plane_distance_m(TRAFFIC_HERE, line.to), NULL };
    double bearing_rad = plane_bearing_rad(TRAFFIC_HERE, line.to);
    const struct span *start = occupied(claims, obstacles, &(struct span){ 0 });

    FOR_EACH_OBSTACLE (obstacle, obstacles) {
        if (!obstacles_block(obstacle, &line, start, TRAFFIC_CLEARANCE_M) ||
            is_waived(obstacles, obstacle) || !counts(obstacle, context)) {
            continue;
        }
        if (blocks_within(start, obstacle, line, bearing_rad, 0)) {
            return (struct opening){ -1, obstacle };
        }
        double open_m = 0;
        for (double blocked_m = opening.length_m; blocked_m - open_m > PRECISION_M;) {
            double middle_m = (open_m + blocked_m) / 2;
            if (blocks_within(start, obstacle, line, bearing_rad, middle_m)) {
                blocked_m = middle_m;
            } else {
                open_m = middle_m;
            }
        }
        opening = (struct opening){ open_m, obstacle };
        line.to = plane_moved(TRAFFIC_HERE, bearing_rad, open_m);
    }
    return opening;
}

void claims_announce(struct claims *claims, struct claim claim, int64_t cycle)
{
    claims->is_pending = true;
    claims->pending = claim;
    claims->pending_cycle = cycle;
}

void claims_withdraw_pending(struct claims *claims)
{
    claims->is_pending = false;
}

void claims_review(struct claims *claims, const struct obstacles *obstacles, bool is_acknowledged)
{
    if (!claims->is_pending) {
        return;
    }
    if (is_blocked(claims, obstacles, &claims->pending, PENDING_CLEARANCE_M)) {
        claims_withdraw_pending(claims);
    } else if (is_acknowledged) {
        *claims = (struct claims){ .is_holding = true, .held = claims->pending };
    }
}

void claims_assume(struct claims *claims, struct claim claim)
{
    *claims = (struct claims){ .is_holding = true, .held = claim };
}

void claims_shorten(struct claims *claims, struct geo_point head)
{
    claims->held.head = head;
}

void claims_narrow(struct claims *claims, double low_m, double high_m)
{
    claims->held.low_m = fmax(claims->held.low_m, low_m);
    claims->held.high_m = fmin(claims->held.high_m, high_m);
}

void claims_give_up_all(struct claims *claims)
{
    *claims = (struct claims){ 0 };
}

bool claims_are_contested(const struct claims *claims, const struct obstacles *obstacles)
{
    return claims->is_holding && is_blocked(claims, obstacles, &claims->held, HELD_CLEARANCE_M);
}
