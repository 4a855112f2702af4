#include "vehicle/orders/taken_pad.h"

#include "core/base/log.h"
#include "vehicle/radio/grounded.h"
#include "vehicle/separation/terrain_guard.h"
#include "vehicle/traffic/acknowledgements.h"

enum { PERIOD_MS = 500, SEARCH_RADIUS_M = 40 };

static const double DECIDES_WITHIN_M = 30;
static const double MOVES_ASIDE_BELOW_M = FLEET_LOWEST_MEASURING_M;
static const double MOVES_ASIDE_AT_M = 10;
static const double ARRIVED_M = 1;

static const char REASON[] = "another vehicle lies where it was to land, so it landed nearby";

/* A vehicle that is in its last resort can get no claim, so it moves aside as one in layers does.
 */
static bool can_claim(const struct orders *orders)
{
    return orders->separation->is_shared && orders->control == CONTROL_OURS;
}

/* If no claim guards the move, its line avoids the places where others descend. */
static bool keeps_from_flier(const struct taken_pad *pad, const struct plane *plane,
                             const struct neighbour *other, struct geo_offset here,
                             struct geo_offset spot)
{
    const struct geo_point places[] = { other->pad, pad->orders->separation->is_shared
                                                        ? other->traffic.claim.head
                                                        : other->intent.target };
    bool is_claimed = can_claim(pad->orders);

    for (size_t i = 0; i < (is_claimed ? 1 : 2); i++) {
        struct geo_offset at = plane_project(plane, places[i]);
        if (plane_distance_to_segment_m(at, is_claimed ? spot : here, spot) <
            fmin(MARGIN_BESIDE_M, is_claimed ? INFINITY : plane_distance_m(at, here))) {
            return false;
        }
    }
    return true;
}

static bool is_free(const struct taken_pad *pad, const struct grounded *grounded,
                    struct geo_offset here, struct geo_offset spot)
{
    for (size_t i = 0; i < grounded->count; i++) {
        if (plane_distance_m(spot, grounded->list[i].at) <
            MARGIN_BESIDE_M + grounded->list[i].doubt_m) {
            return false;
        }
    }
    FOR_EACH_NEIGHBOUR (other, pad->neighbours) {
        if (plane_distance_m(spot, plane_project(&grounded->plane, other->pad)) < MARGIN_BESIDE_M ||
            (other->is_flying && !keeps_from_flier(pad, &grounded->plane, other, here, spot))) {
            return false;
        }
    }
    return true;
}

static bool keeps_to_zones(const struct zones *zones, const struct plane *plane,
                           struct geo_offset here, struct geo_offset spot)
{
    double bearing_rad = plane_bearing_rad(spot, here);

    for (int back_m = 0; back_m <= (int)plane_distance_m(spot, here); back_m += 2) {
        struct geo_point place = plane_place(plane, plane_moved(spot, bearing_rad, back_m));
        if (zones_edge_distance_m(zones, place, 0) <
            (back_m ? MARGIN_AUTOPILOT_FENCE_M : ZONE_MARGIN_M)) {
            return false;
        }
    }
    return true;
}

static double moving_height_m(const struct orders *orders)
{
    const struct autopilot *autopilot = orders->autopilot;
    double above_m = terrain_guard_above_ground_m(orders->config, autopilot);

    return autopilot->pad_height_m + (autopilot->state.height_m - above_m) +
           fmax(above_m, MOVES_ASIDE_AT_M);
}

static bool keeps_off_ground(const struct orders *orders, struct geo_point spot)
{
    const struct terrain_guard guard = { orders->config, orders->autopilot,
                                         &orders->geofence->zones };

    return terrain_guard_judge_escape(&guard, orders->autopilot->state.place, spot,
                                      moving_height_m(orders)) != ESCAPE_BARRED;
}

/* Returns GEO_NOWHERE if there is no free ground. */
static struct geo_point find_spot(const struct taken_pad *pad, const struct grounded *grounded)
{
    const struct orders *orders = pad->orders;
    struct geo_offset here = can_claim(orders)
                                 ? MANUAL_HERE
                                 : plane_project(&grounded->plane, orders->autopilot->state.place);
    struct geo_point best = GEO_NOWHERE;
    double least_m = INFINITY;

    for (int north_m = -SEARCH_RADIUS_M; north_m <= SEARCH_RADIUS_M; north_m++) {
        for (int east_m = -SEARCH_RADIUS_M; east_m <= SEARCH_RADIUS_M; east_m++) {
            const struct geo_offset spot = { north_m, east_m };
            double cost_m = plane_distance_m(MANUAL_HERE, spot) + plane_distance_m(here, spot);
            if (cost_m < least_m && is_free(pad, grounded, here, spot) &&
                keeps_to_zones(&orders->geofence->zones, &grounded->plane, here, spot) &&
                keeps_off_ground(orders, plane_place(&grounded->plane, spot))) {
                least_m = cost_m;
                best = plane_place(&grounded->plane, spot);
            }
        }
    }
    return best;
}

/* Returns GEO_NOWHERE unless this program is about to land the aircraft, and can still move it. */
static struct geo_point landing_place(const struct orders *orders)
{
    const struct mesh_order *order = &orders->order;
    const struct autopilot *autopilot = orders->autopilot;
    double height_m = terrain_guard_above_ground_m(orders->config, autopilot);
    bool is_shared = orders->separation->is_shared;
    /* With shared heights, others may cross as low as they measure. */
    double below_m = is_shared ? MOVES_ASIDE_AT_M : MOVES_ASIDE_BELOW_M;

    if (height_m < ORDERS_LOWEST_MOVE_M || (!can_claim(orders) && height_m >= below_m)) {
        return GEO_NOWHERE;
    }
    if (orders->control == CONTROL_RETURNING) {
        if (is_shared && autopilot->mode != FLIGHT_MODE_RETURN) {
            return autopilot->mode == FLIGHT_MODE_LAND ? autopilot->state.place : GEO_NOWHERE;
        }
        return autopilot->home;
    }
    return order->kind == ORDER_LAND && order->route_length > 0
               ? order->route[order->route_length - 1].point
               : GEO_NOWHERE;
}

/* A neighbour that has failed may land unheard. It keeps clear of this vehicle's pad, but it does
 * not know where the landing is aimed. */
static bool may_aim_be_taken(const struct taken_pad *pad)
{
    const struct orders *orders = pad->orders;

    FOR_EACH_NEIGHBOUR (other, pad->neighbours) {
        const struct mesh_traffic *traffic = &other->traffic;
        bool has_failed =
            traffic->state == TRAFFIC_UNCONTROLLED ||
            (traffic->state != TRAFFIC_PARKED &&
             pad->neighbours->clock->now_ms - other->heard_ms >= ACKNOWLEDGEMENTS_TIMEOUT_MS);
        if (has_failed && geo_distance_m(traffic->claim.head, orders->pad_aim) <
                              fmin(MARGIN_BESIDE_M,
                                   geo_distance_m(traffic->claim.head, orders->autopilot->home))) {
            return true;
        }
    }
    return false;
}

static void watch_landing(struct taken_pad *pad)
{
    struct orders *orders = pad->orders;
    const struct autopilot *autopilot = orders->autopilot;
    struct geo_point target = landing_place(orders);
    struct grounded grounded;

    if (!geo_is_fix(target) || geo_distance_m(autopilot->state.place, target) > DECIDES_WITHIN_M) {
        return;
    }
    grounded_gather(&grounded, pad->neighbours, target, pad->landed_ms);
    if (can_claim(orders) && orders_is_landing_at_aim(orders) &&
        (grounded.is_in_the_way || may_aim_be_taken(pad))) {
        orders_drop_aim(orders);
        return;
    }
    pad->spot = grounded.is_in_the_way ? find_spot(pad, &grounded) : GEO_NOWHERE;
    if (!geo_is_fix(pad->spot)) {
        return;
    }
    log_warning("another vehicle lies where this vehicle was to land: landing nearby");
    if (can_claim(orders)) {
        orders_steer_to_land(orders, REASON, pad->spot);
    } else {
        pad->is_moving_aside = true;
        pad->height_m = moving_height_m(orders);
        orders_suspend(orders);
    }
}

static void stop_moving(struct taken_pad *pad)
{
    pad->is_moving_aside = false;
    orders_end_suspension(pad->orders);
}

/* The landing is left to the autopilot, so it is announced as any landing in place is. */
static void move_aside(struct taken_pad *pad)
{
    struct autopilot *autopilot = pad->orders->autopilot;
    bool is_there = geo_distance_m(autopilot->state.place, pad->spot) < ARRIVED_M;

    if (is_there && autopilot->mode == FLIGHT_MODE_LAND) {
        orders_overrule(pad->orders, REASON, CONTROL_AUTOPILOT);
        stop_moving(pad);
    } else if (is_there && autopilot_has_stopped(autopilot)) {
        autopilot_request_mode_if_idle(autopilot, FLIGHT_MODE_LAND);
    } else {
        autopilot_request_mode_if_idle(autopilot, FLIGHT_MODE_GUIDED);
        autopilot_send_position(autopilot, pad->spot, pad->height_m);
    }
}

void taken_pad_tend(struct taken_pad *pad)
{
    int64_t now_ms = pad->neighbours->clock->now_ms;
    bool is_landed = autopilot_is_landed(pad->orders->autopilot);

    pad->landed_ms = is_landed ? now_ms : pad->landed_ms;
    if (is_landed || !orders_may_divert(pad->orders)) {
        if (pad->is_moving_aside) {
            stop_moving(pad);
        }
    } else if (now_ms >= pad->due_ms) {
        pad->due_ms = now_ms + PERIOD_MS;
        if (!pad->is_moving_aside) {
            watch_landing(pad);
        }
        if (pad->is_moving_aside) {
            move_aside(pad);
        }
    }
}
