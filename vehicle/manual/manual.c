#include "vehicle/manual/manual.h"

#include "vehicle/manual/limits.h"

enum {
    SEND_PERIOD_MS = 100,
    KEY_IS_OLD_AFTER_MS = 1000,
    ARM_WITHIN_MS = 10000,
    LIFT_WITHIN_MS = 30000
};

static const double DESCENT_M_S = 1.5;
static const double FINAL_DESCENT_M_S = 0.5;
static const double FINAL_DESCENT_FROM_M = 10;

void manual_begin(struct manual *manual)
{
    manual->reach = manual->autopilot->state.place;
}

void manual_end(struct manual *manual)
{
    manual->manoeuvre = MANOEUVRE_NONE;
    manual->demand = (struct manual_demand){ 0 };
}

static void begin_manoeuvre(struct manual *manual, enum manoeuvre manoeuvre)
{
    manual->manoeuvre = manoeuvre;
    manual->manoeuvre_began_ms = manual->clock->now_ms;
    manual->next_send_ms = 0;
}

void manual_set_demand(struct manual *manual, struct manual_demand demand)
{
    if (manual->manoeuvre == MANOEUVRE_LANDING &&
        (demand.forward || demand.right || demand.up > 0)) {
        begin_manoeuvre(manual, MANOEUVRE_NONE);
    }
    manual->demand = demand;
    manual->next_send_ms = 0;
}

static bool is_taking_off(const struct manual *manual)
{
    return manual->manoeuvre != MANOEUVRE_NONE && manual->manoeuvre != MANOEUVRE_LANDING;
}

void manual_take_off(struct manual *manual)
{
    bool is_late = manual->clock->now_ms - manual->input->taken_event_ms > KEY_IS_OLD_AFTER_MS;
    const char *refusal = is_late ? "manual.lua was busy when the key was pressed"
                                  : envelope_judge_arming(manual->envelope, ORDER_MANUAL);

    if (!autopilot_is_on_ground(manual->autopilot) || is_taking_off(manual)) {
        return;
    }
    if (refusal) {
        observer_alert(&manual->config->observer, "The vehicle cannot take off: %s.", refusal);
        return;
    }
    observer_alert(&manual->config->observer, "Taking off.");
    begin_manoeuvre(manual, MANOEUVRE_ENTERING_GUIDED);
    autopilot_request_mode(manual->autopilot, FLIGHT_MODE_GUIDED);
}

void manual_land(struct manual *manual)
{
    autopilot_cancel_request(manual->autopilot);
    observer_alert(&manual->config->observer, "Landing.");
    begin_manoeuvre(manual, MANOEUVRE_LANDING);
}

static void cancel_take_off(struct manual *manual, const char *reason)
{
    struct autopilot *autopilot = manual->autopilot;
    const char *complaint = autopilot->request.complaint;

    observer_alert(&manual->config->observer, "The take-off is cancelled: %s.",
                   *complaint ? complaint : reason);
    autopilot_cancel_request(autopilot);
    begin_manoeuvre(manual, autopilot_is_on_ground(autopilot) ? MANOEUVRE_LANDING : MANOEUVRE_NONE);
}

/* The motors must not start long after the key was pressed, or with nobody at the controls. */
static void tend_take_off(struct manual *manual)
{
    struct autopilot *autopilot = manual->autopilot;
    bool is_lifting = manual->manoeuvre == MANOEUVRE_LIFTING;
    bool is_clear = manual->separation->may_launch(manual->separation);
    bool is_step_done = autopilot->request.state == REQUEST_DONE;
    /* The lift, for one, may have changed since the key was pressed. */
    const char *refusal = manual->manoeuvre == MANOEUVRE_ENTERING_GUIDED
                              ? envelope_judge_arming(manual->envelope, ORDER_MANUAL)
                              : NULL;

    if (!manual->input->is_fresh && !is_lifting) {
        cancel_take_off(manual, "the controller has fallen silent");
    } else if (refusal) {
        cancel_take_off(manual, refusal);
    } else if (manual->clock->now_ms - manual->manoeuvre_began_ms >
               (is_lifting ? LIFT_WITHIN_MS : ARM_WITHIN_MS)) {
        cancel_take_off(manual, is_clear ? "the autopilot did not respond in time"
                                         : "another vehicle is over its pad");
    } else if (is_lifting && autopilot->state.height_m > LIMITS_LOWEST_M - 0.5) {
        autopilot_cancel_request(autopilot);
        begin_manoeuvre(manual, MANOEUVRE_NONE);
    } else if (manual->manoeuvre == MANOEUVRE_ENTERING_GUIDED && is_step_done && is_clear) {
        manual->manoeuvre = MANOEUVRE_ARMING;
        autopilot_request_arming(autopilot);
    } else if (manual->manoeuvre == MANOEUVRE_ARMING && is_step_done) {
        manual->manoeuvre = MANOEUVRE_LIFTING;
        autopilot_request_take_off(autopilot, LIMITS_LOWEST_M);
    }
}

static double least_above_ground_m(const struct manual *manual)
{
    const struct mesh_position here = autopilot_position(manual->autopilot);

    return manual->config->limits.has_terrain
               ? here.height_m -
                     config_ground_near(manual->config, here.point, 0, here.height_m).high_m
               : manual->autopilot->state.height_m;
}

static struct velocity demanded_velocity(const struct manual *manual)
{
    const struct flight_state *state = &manual->autopilot->state;
    const struct manual_demand *demand = &manual->demand;

    if (manual->manoeuvre == MANOEUVRE_LANDING) {
        return (struct velocity){ .up_m_s = least_above_ground_m(manual) > FINAL_DESCENT_FROM_M
                                                ? -DESCENT_M_S
                                                : -FINAL_DESCENT_M_S };
    }
    return (struct velocity){
        { demand->forward * cos(state->yaw_rad) - demand->right * sin(state->yaw_rad),
          demand->forward * sin(state->yaw_rad) + demand->right * cos(state->yaw_rad) },
        demand->up
    };
}

static void send_velocity(struct manual *manual)
{
    const struct surroundings surroundings = {
        .config = manual->config,
        .autopilot = manual->autopilot,
        .zones = &manual->geofence->zones,
        .router = manual->geofence->router,
        .neighbours = manual->neighbours,
        .here = autopilot_position(manual->autopilot),
        .reach = manual->reach,
        .is_landing = manual->manoeuvre == MANOEUVRE_LANDING,
    };
    const char *limit = NULL;
    struct velocity velocity =
        manual->separation->limit_manual(manual->separation, demanded_velocity(manual), &limit);

    velocity = limits_apply(manual->separation, &surroundings, velocity, &limit);
    if (limit && limit != manual->limit) {
        observer_alert(&manual->config->observer, "Held back by %s.", limit);
    }
    manual->limit = limit;
    manual->reach =
        limits_reach(manual->autopilot, velocity, ground_contact_neighbour_delay_s(manual->ground));
    manual->next_send_ms = manual->clock->now_ms + SEND_PERIOD_MS;
    autopilot_send_velocity(manual->autopilot, velocity, geo_radians(manual->demand.turn));
}

/* The limits cannot be judged from an old position, and the autopilot may still be listening. */
static void stop(struct manual *manual)
{
    manual->next_send_ms = manual->clock->now_ms + SEND_PERIOD_MS;
    autopilot_send_velocity(manual->autopilot, (struct velocity){ 0 }, 0);
}

static void fly(struct manual *manual)
{
    if (!manual->input->is_fresh) {
        if (manual->manoeuvre == MANOEUVRE_LANDING) {
            observer_alert(&manual->config->observer,
                           "The landing is cancelled: the controller has fallen silent.");
        }
        manual->demand = (struct manual_demand){ 0 };
        manual->manoeuvre = MANOEUVRE_NONE;
    }
    autopilot_request_mode_if_idle(manual->autopilot, FLIGHT_MODE_GUIDED);
    if (manual->clock->now_ms < manual->next_send_ms || !autopilot_is_ready(manual->autopilot)) {
        return;
    }
    if (autopilot_has_fresh_position(manual->autopilot)) {
        send_velocity(manual);
    } else {
        stop(manual);
    }
}

static void stay_down(struct manual *manual)
{
    manual->manoeuvre = MANOEUVRE_NONE;
    if (manual->autopilot->state.armed) {
        autopilot_request_mode_if_idle(manual->autopilot, FLIGHT_MODE_LAND); /* to disarm */
    }
}

void manual_tend(struct manual *manual)
{
    if (is_taking_off(manual)) {
        tend_take_off(manual);
    } else if (autopilot_is_on_ground(manual->autopilot)) {
        stay_down(manual);
    } else {
        fly(manual);
    }
}
