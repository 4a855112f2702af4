#include "vehicle/orders/taken_pad.h"

#include "core/base/log.h"

enum { PERIOD_MS = 500, SEARCH_RADIUS_M = 40 };

/* A parked vehicle's GPS wanders, so it counts as in the way only when it surely is. */
static const double NEAR_PARKED_M = MARGIN_SEPARATION_M;
static const double NEAR_FALLEN_M = MARGIN_SEPARATION_M + 2 * MARGIN_OWN_POSITION_ERROR_M;

/* Where an aircraft's place is more doubtful than this, one spot is as good as the next. */
static const double MOST_DOUBT_M = 5;

static const double DECIDES_WITHIN_M = 30;
static const double MOVES_ASIDE_BELOW_M = FLEET_LOWEST_MEASURING_M;
static const double MOVES_ASIDE_AT_M = 10;
static const double ARRIVED_M = 1;

static const char REASON[] = "another vehicle lies where it was to land, so it landed nearby";

/* The aircraft on the ground, as offsets from the place where this vehicle was to land. */
struct grounded {
    struct plane plane;
    struct {
        struct geo_offset at;
        double doubt_m;
    } list[MESH_MAX_SLOTS];
    size_t count;
    bool is_in_the_way;
};

static void add(struct grounded *grounded, struct geo_point place, double doubt_m, double near_m)
{
    struct geo_offset at = plane_project(&grounded->plane, place);

    grounded->list[grounded->count].at = at;
    grounded->list[grounded->count++].doubt_m = doubt_m;
    grounded->is_in_the_way |= plane_distance_m(MANUAL_HERE, at) < near_m + doubt_m;
}

static void gather(const struct taken_pad *pad, struct geo_point target, struct grounded *grounded)
{
    const struct neighbours *neighbours = pad->neighbours;

    *grounded = (struct grounded){ .plane = plane_at(target) };
    for (int64_t id = 1; id < neighbours->config->mesh.schedule.slot_count; id++) {
        const struct neighbour *other = &neighbours->by_id[id];
        const struct heard_descent *heard = &neighbours->descents[id];
        struct geo_point rest = descents_resting_place(heard, neighbours->clock->now_ms);

        if (geo_is_fix(rest) && heard->heard_ms >= pad->landed_ms) {
            add(grounded, rest, fmin(heard->descent.error_m, MOST_DOUBT_M), NEAR_FALLEN_M);
        } else if (other->id && !other->is_flying && other->heard_ms >= pad->landed_ms) {
            add(grounded, other->position.point, 0, NEAR_PARKED_M);
        }
    }
}

/* In layers no claim guards the move, so its line avoids the places where others descend. */
static bool keeps_from_flier(const struct taken_pad *pad, const struct plane *plane,
                             const struct neighbour *other, struct geo_offset here,
                             struct geo_offset spot)
{
    const struct geo_point places[] = { other->pad, other->intent.target };
    bool is_shared = pad->orders->separation->is_shared;

    for (size_t i = 0; i < (is_shared ? 1 : 2); i++) {
        struct geo_offset at = plane_project(plane, places[i]);
        if (plane_distance_to_segment_m(at, is_shared ? spot : here, spot) <
            fmin(MARGIN_BESIDE_M, is_shared ? INFINITY : plane_distance_m(at, here))) {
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

/* Returns GEO_NOWHERE if there is no free ground. */
static struct geo_point find_spot(const struct taken_pad *pad, const struct grounded *grounded)
{
    const struct orders *orders = pad->orders;
    struct geo_offset here = orders->separation->is_shared
                                 ? MANUAL_HERE
                                 : plane_project(&grounded->plane, orders->autopilot->state.place);
    struct geo_point best = GEO_NOWHERE;
    double least_m = INFINITY;

    for (int north_m = -SEARCH_RADIUS_M; north_m <= SEARCH_RADIUS_M; north_m++) {
        for (int east_m = -SEARCH_RADIUS_M; east_m <= SEARCH_RADIUS_M; east_m++) {
            const struct geo_offset spot = { north_m, east_m };
            double cost_m = plane_distance_m(MANUAL_HERE, spot) + plane_distance_m(here, spot);
            if (cost_m < least_m && is_free(pad, grounded, here, spot) &&
                keeps_to_zones(&orders->geofence->zones, &grounded->plane, here, spot)) {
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
    double height_m = orders->autopilot->state.height_m;
    bool is_shared = orders->separation->is_shared;

    if (height_m < ORDERS_LOWEST_MOVE_M || (!is_shared && height_m >= MOVES_ASIDE_BELOW_M)) {
        return GEO_NOWHERE;
    }
    if (orders->control == CONTROL_RETURNING) {
        return is_shared ? GEO_NOWHERE : orders->autopilot->home;
    }
    return order->kind == ORDER_LAND && order->route_length > 0
               ? order->route[order->route_length - 1].point
               : GEO_NOWHERE;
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
    gather(pad, target, &grounded);
    pad->spot = grounded.is_in_the_way ? find_spot(pad, &grounded) : GEO_NOWHERE;
    if (!geo_is_fix(pad->spot)) {
        return;
    }
    log_warning("another vehicle lies where this vehicle was to land: landing nearby");
    if (orders->separation->is_shared) {
        orders_steer_to_land(orders, REASON, pad->spot);
    } else {
        pad->is_moving_aside = true;
        pad->height_m = autopilot->pad_height_m + fmax(autopilot->state.height_m, MOVES_ASIDE_AT_M);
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
