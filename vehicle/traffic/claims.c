#include "vehicle/traffic/claims.h"

#include "vehicle/state.h"

/* Less than the clearance, so that a neighbour's hovering does not take back what was fair. */
static const double GRANTED_M = 10.5;
static const double CONTESTED_M = 8;

static const double PRECISION_M = 0.25;

static bool bars(const struct claims *claims, const struct obstacle *obstacle,
                 const struct span *way, double clearance_m)
{
    const struct span start = { SCENE_HERE, SCENE_HERE, claims->held.low_m, claims->held.high_m };

    return obstacle_bars(obstacle, way, claims->is_holding ? &start : NULL, clearance_m);
}

static bool is_barred(const struct claims *claims, const struct scene *scene,
                      const struct claim *claim, double clearance_m)
{
    const struct span way = scene_span(scene, claim);

    FOR_EACH_OBSTACLE (obstacle, scene) {
        if (obstacle->kind != OBSTACLE_WISH && bars(claims, obstacle, &way, clearance_m)) {
            return true;
        }
    }
    return false;
}

static bool bars_up_to(const struct claims *claims, const struct obstacle *obstacle,
                       struct span line, double bearing_rad, double length_m)
{
    line.to = plane_moved(SCENE_HERE, bearing_rad, length_m);
    return bars(claims, obstacle, &line, SCENE_CLEARANCE_M);
}

struct opening claims_find_opening(const struct claims *claims, const struct scene *scene,
                                   struct span line, obstacle_filter *counts, const void *context)
{
    struct opening opening = { plane_distance_m(SCENE_HERE, line.to), NULL };
    double bearing_rad = plane_bearing_rad(SCENE_HERE, line.to);

    FOR_EACH_OBSTACLE (obstacle, scene) {
        if (!bars(claims, obstacle, &line, SCENE_CLEARANCE_M) || !counts(obstacle, context)) {
            continue;
        }
        if (bars_up_to(claims, obstacle, line, bearing_rad, 0)) {
            return (struct opening){ -1, obstacle };
        }
        double open_m = 0;
        for (double barred_m = opening.length_m; barred_m - open_m > PRECISION_M;) {
            double middle_m = (open_m + barred_m) / 2;
            if (bars_up_to(claims, obstacle, line, bearing_rad, middle_m)) {
                barred_m = middle_m;
            } else {
                open_m = middle_m;
            }
        }
        opening = (struct opening){ open_m, obstacle };
        line.to = plane_moved(SCENE_HERE, bearing_rad, open_m);
    }
    return opening;
}

void claims_want(struct vehicle *vehicle, struct claim wanted)
{
    struct claims *claims = &vehicle->steering.claims;

    claims->is_wanting = true;
    claims->wanted = wanted;
    claims->wanted_cycle = company_cycle(vehicle, vehicle_fleet_ms(vehicle));
    /* Out of turn, a status without it may have gone in this cycle. */
    claims->wanted_cycle += !vehicle->is_speaking;
}

void claims_review(struct vehicle *vehicle, const struct scene *scene)
{
    struct claims *claims = &vehicle->steering.claims;

    if (claims->is_wanting && is_barred(claims, scene, &claims->wanted, GRANTED_M)) {
        claims->is_wanting = false;
    } else if (claims->is_wanting && company_has_seen(vehicle, claims->wanted_cycle)) {
        *claims = (struct claims){ .is_holding = true, .held = claims->wanted };
    }
}

bool claims_are_contested(const struct claims *claims, const struct scene *scene)
{
    return claims->is_holding && is_barred(claims, scene, &claims->held, CONTESTED_M);
}
