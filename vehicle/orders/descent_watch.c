#include "vehicle/orders/descent_watch.h"

#include <math.h>

/* A gust moves a healthy aircraft by a metre or so, and a barometer drifts far more slowly. */
static const double SINKING_M_S = 0.3;
static const double SUNK_M = 2.5;

/* A pilot can descend at 2.5 m/s, which leaves no time to make sure. */
static const double SUNK_BY_PILOT_M = 0.3;

/* A descent is expected this near to the pad, or to the order's target. */
static const double OVER_PAD_M = 2.5;
static const double OVER_TARGET_M = 5;

/* A pilot may turn at any moment, so a pilot's column is wider. */
static const double PILOT_ERROR_M = 5;

/* An aircraft takes a few seconds to stop descending. A descent that has paused may go on. */
enum { BRAKING_MS = 3000, LEVEL_FOR_MS = 10000 };

/* While the estimator bridges a fault, the aircraft still holds its place. */
static bool is_adrift(const struct autopilot *autopilot)
{
    const struct estimator_state *estimator = &autopilot->state.estimator;

    return autopilot_has_lost_position(autopilot) &&
           (!estimator->has_position || position_trust_has_failed(estimator));
}

/* The other vehicles keep out of the column over a pad in any case. */
static bool is_over_its_pad(const struct autopilot *autopilot)
{
    return geo_distance_m(autopilot->state.place, autopilot->home) < OVER_PAD_M;
}

static bool is_descent_expected(const struct orders *orders)
{
    const struct autopilot *autopilot = orders->autopilot;
    const struct mesh_order *order = &orders->order;
    struct mesh_position here = autopilot_position(autopilot);

    if (orders->control != CONTROL_OURS) {
        return is_over_its_pad(autopilot) ||
               (autopilot->mode == FLIGHT_MODE_RETURN && !geo_is_fix(autopilot->home));
    }
    if (order->kind == ORDER_MANUAL || protocol_is_descending_in_space(orders->protocol) ||
        orders->separation->progress(orders->separation).descends_to_cross) {
        return true;
    }
    if (order->route_length == 0) {
        return false;
    }
    const struct mesh_waypoint *target = &order->route[order->route_length - 1];
    return geo_distance_m(here.point, target->point) < OVER_TARGET_M
               ? order->kind == ORDER_LAND || here.height_m > target->height_m
               : !orders->separation->is_shared &&
                     here.height_m > config_cruise_height_m(orders->config);
}

static bool is_sinking(struct descent_watch *watch)
{
    const struct autopilot *autopilot = watch->orders->autopilot;
    double height_m = autopilot_position(autopilot).height_m;
    double sunk_m = watch->orders->control == CONTROL_PILOT ? SUNK_BY_PILOT_M : SUNK_M;
    int64_t now_ms = watch->clock->now_ms;

    if (is_descent_expected(watch->orders) || !watch->bidden_ms) {
        watch->bidden_ms = now_ms;
    }
    bool is_braking = now_ms - watch->bidden_ms < BRAKING_MS;
    if (is_braking || autopilot->state.down_m_s < SINKING_M_S) {
        watch->level_m = height_m;
    } else if (height_m < watch->level_m - sunk_m || now_ms - watch->sinking_ms < LEVEL_FOR_MS) {
        watch->sinking_ms = now_ms;
    }
    return watch->sinking_ms && now_ms - watch->sinking_ms < LEVEL_FOR_MS;
}

/* A landing that began adrift stays adrift, even if the position comes back. */
static enum descent_cause find_cause(struct descent_watch *watch)
{
    const struct orders *orders = watch->orders;
    const struct autopilot *autopilot = orders->autopilot;
    bool is_land_mode = autopilot->mode == FLIGHT_MODE_LAND;

    if (!autopilot->state.armed || autopilot_is_on_ground(autopilot)) {
        watch->bidden_ms = watch->sinking_ms = 0;
        return DESCENT_NONE;
    }
    bool has_sunk = is_sinking(watch);
    if (is_adrift(autopilot) || (is_land_mode && watch->descent.cause == DESCENT_ADRIFT)) {
        return DESCENT_ADRIFT;
    }
    if (is_land_mode && orders->control != CONTROL_OURS && !is_over_its_pad(autopilot)) {
        return DESCENT_LANDING;
    }
    if (!has_sunk) {
        return DESCENT_NONE;
    }
    return orders->control == CONTROL_PILOT ? DESCENT_PILOT : DESCENT_SINKING;
}

static void describe(struct descent_watch *watch)
{
    const struct autopilot *autopilot = watch->orders->autopilot;
    const struct flight_state *state = &autopilot->state;
    double stopping_s = autopilot->dialect->stopping_s;

    /* Without the autopilot nothing is known, and the neighbours go by the last description. */
    if (!link_is_heard(&autopilot->link)) {
        watch->descent.cause = DESCENT_NONE;
        return;
    }
    /* The description lasts until the motors stop, so that the ground learns where it ended. */
    if (watch->descent.cause != DESCENT_NONE && state->armed && autopilot_is_on_ground(autopilot)) {
        return;
    }
    enum descent_cause cause = find_cause(watch);
    if (cause == DESCENT_ADRIFT) {
        drift_follow(&watch->drift, state, watch->clock->now_ms);
        watch->descent = drift_describe(&watch->drift);
    } else {
        drift_note_good_position(&watch->drift, state,
                                 autopilot_message_age_ms(autopilot, MAVLINK_EKF_STATUS_REPORT),
                                 watch->clock->now_ms);
        watch->descent = (struct mesh_descent){
            cause,
            state->place,
            { stopping_s * state->north_m_s, stopping_s * state->east_m_s },
            .error_m = cause == DESCENT_PILOT ? PILOT_ERROR_M : 0,
        };
    }
    if (!geo_is_fix(watch->descent.place)) {
        watch->descent.cause = DESCENT_NONE;
    }
}

/* If the position comes back, a failsafe such as the fence's could turn the landing into a return.
 * That return would start wherever the wind has taken the aircraft, and nobody would expect it. */
void descent_watch_tend(struct descent_watch *watch)
{
    struct autopilot *autopilot = watch->orders->autopilot;

    describe(watch);
    autopilot_forbid_return(autopilot, watch->descent.cause == DESCENT_ADRIFT &&
                                           autopilot->mode == FLIGHT_MODE_LAND);
}
