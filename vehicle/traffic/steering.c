#include "vehicle/traffic/steering.h"

#include "core/flight/heights.h"
#include "core/flight/performance.h"
#include "vehicle/autopilot/commands.h"
#include "vehicle/state.h"
#include "vehicle/traffic/advance.h"
#include "vehicle/traffic/next_leg.h"
#include "vehicle/traffic/priority.h"

enum { LIFT_WITHIN_MS = 15000, SETTLING_MS = 2000 };

static const double TAKE_OFF_TO_M = 10;
static const double LIFTED_M = 3;
static const double AT_REST_M_S = 0.8;
static const double THERE_M = 1.5;
static const double SAME_PLACE_M = 0.1;
static const double DRIVEN_LEG_M = 2000;
static const double LOW_WITHIN_PCT = 35; /* of the reserve */

/* The autopilot stops in 23 m from 10 m/s. */
static const double STOPPING_S = 3;

static bool is_on_the_ground(const struct vehicle *vehicle)
{
    return vehicle->autopilot.state.landed_state == MAV_LANDED_STATE_ON_GROUND;
}

static bool is_at_rest_over(const struct vehicle *vehicle, struct geo_point place)
{
    const struct flight_state *state = &vehicle->autopilot.state;

    return hypot(state->north_m_s, state->east_m_s) < AT_REST_M_S &&
           geo_distance_m(state->place, place) < THERE_M;
}

static bool has_place(const struct goal *goal)
{
    return goal->kind == GOAL_POINT || goal->kind == GOAL_LANDING;
}

static bool has_claimed_goal(const struct steering *steering)
{
    return has_place(&steering->goal) && steering->claims.is_holding &&
           geo_distance_m(steering->claims.held.head, steering->goal.place) < SAME_PLACE_M;
}

void steering_set_goal(struct vehicle *vehicle, struct goal goal)
{
    struct steering *steering = &vehicle->steering;
    double cruise_m = vehicle_own_height_m(vehicle);

    steering->goal = goal;
    steering->must_stop = true;
    steering->approaching_ms = vehicle->now_ms;
    steering->goal_ms = vehicle_fleet_ms(vehicle);
    if (goal.kind == GOAL_POINT) {
        steering->crossing_m = flight_may_cross_low(&vehicle->fence.zones, cruise_m)
                                   ? goal.height_m
                                   : fmax(goal.height_m, cruise_m);
    } else if (goal.kind != GOAL_NONE || steering->crossing_m == 0) {
        steering->crossing_m = cruise_m;
    }
}

bool steering_is_clear(const struct vehicle *vehicle)
{
    const struct steering *steering = &vehicle->steering;
    const struct claims *claims = &steering->claims;

    if (!claims->is_holding || steering->must_stop || claims->held.low_m > SCENE_BOTTOM_M) {
        return false;
    }
    if (steering->goal.kind == GOAL_LANDING) {
        return vehicle->now_ms - steering->approaching_ms >= SETTLING_MS;
    }
    return steering->goal.kind != GOAL_NONE && isinf(claims->held.high_m);
}

void steering_take_off(struct vehicle *vehicle)
{
    vehicle->steering.lifting_until_ms = vehicle->now_ms + LIFT_WITHIN_MS;
    request_take_off(&vehicle->autopilot, (float)TAKE_OFF_TO_M);
}

static uint32_t priority_now(const struct vehicle *vehicle)
{
    const struct steering *steering = &vehicle->steering;
    bool is_low =
        vehicle->autopilot.state.battery_pct < vehicle->config.limits.reserve_pct + LOW_WITHIN_PCT;
    enum urgency urgency = URGENCY_WORK;

    if (steering->goal.kind == GOAL_LANDING) {
        urgency = is_low ? URGENCY_LOW_BATTERY : URGENCY_LANDING;
    }
    return has_place(&steering->goal) ? priority_of(urgency, steering->goal_ms, vehicle->config.id)
                                      : 0;
}

/* With no claim, as after a restart, it stops, and then takes where it is. */
static void recover(struct vehicle *vehicle)
{
    struct steering *steering = &vehicle->steering;
    struct autopilot *autopilot = &vehicle->autopilot;
    struct mesh_position here = vehicle_position(vehicle);

    if (steering->goal.kind != GOAL_DRIVEN && !is_on_the_ground(vehicle)) {
        request_mode_if_idle(autopilot, COPTER_BRAKE);
    }
    if (autopilot->state.mode == COPTER_BRAKE && is_at_rest_over(vehicle, here.point) &&
        fabs(autopilot->state.down_m_s) < AT_REST_M_S && geo_is_fix(autopilot->home)) {
        steering->aim_m = here.height_m;
        steering->claims =
            (struct claims){ .is_holding = true,
                             .held = { here.point, here.height_m, advance_highest_m(vehicle) } };
    }
}

/* False while it is still braking. */
static bool stop(struct vehicle *vehicle)
{
    struct steering *steering = &vehicle->steering;

    steering->claims.is_wanting = steering->leg.is_set = false;
    if (is_at_rest_over(vehicle, steering->aim)) {
        steering->claims.held.head = steering->aim;
        steering->must_stop = false;
    } else if (steering->goal.kind != GOAL_DRIVEN) {
        request_mode_if_idle(&vehicle->autopilot, COPTER_BRAKE);
    }
    return !steering->must_stop;
}

/* It is doing what it came for, and only a blind vehicle moves it. */
static bool is_busy(const struct vehicle *vehicle)
{
    const struct steering *steering = &vehicle->steering;
    const struct claim *held = &steering->claims.held;
    double lowest_m =
        steering->goal.kind == GOAL_LANDING ? SCENE_BOTTOM_M : steering->goal.height_m;

    return steering->goal.kind == GOAL_DRIVEN || is_on_the_ground(vehicle) ||
           (has_claimed_goal(steering) && held->low_m <= lowest_m);
}

static void make_way(struct vehicle *vehicle, const struct wayfarer *wayfarer,
                     const struct obstacle *threat)
{
    struct steering *steering = &vehicle->steering;
    struct geo_point refuge = ways_find_refuge(
        wayfarer, threat, has_place(&steering->goal) ? steering->goal.place : GEO_NOWHERE);
    uint32_t priority = threat->kind == OBSTACLE_WISH
                            ? priority_handed_on(threat->priority)
                            : priority_of(URGENCY_ESCAPE, 0, vehicle->config.id);

    steering->leg = (struct leg){ geo_is_fix(refuge), refuge, priority, threat->vehicle_id };
}

static void follow_driver(struct vehicle *vehicle)
{
    struct steering *steering = &vehicle->steering;
    struct geo_offset course = steering->course_m_s;
    struct geo_offset far =
        plane_moved(SCENE_HERE, plane_bearing_rad(SCENE_HERE, course), DRIVEN_LEG_M);

    steering->leg = (struct leg){ .is_set = plane_distance_m(SCENE_HERE, course) > 0,
                                  .end = geo_moved(steering->claims.held.head, far) };
}

static bool is_descending_to_land(const struct vehicle *vehicle)
{
    return vehicle->steering.goal.kind == GOAL_LANDING &&
           vehicle->autopilot.state.mode == COPTER_LAND && is_busy(vehicle);
}

static void choose_leg(struct vehicle *vehicle, const struct scene *scene)
{
    struct steering *steering = &vehicle->steering;
    const struct claim *held = &steering->claims.held;
    const struct wayfarer wayfarer = { scene, vehicle->fence.router, held->head,
                                       fmax(steering->crossing_m, steering->aim_m),
                                       is_busy(vehicle) ? UINT32_MAX : steering->priority };
    const struct obstacle *threat = ways_find_threat(&wayfarer, held);

    steering->leg.is_set = false;
    if (steering->goal.kind == GOAL_DRIVEN && threat) {
        manual_end(vehicle, "It must make way for a vehicle that has fallen silent.");
    } else if (steering->goal.kind == GOAL_DRIVEN) {
        follow_driver(vehicle);
    } else if (threat && !is_descending_to_land(vehicle)) {
        make_way(vehicle, &wayfarer, threat);
    } else if (has_place(&steering->goal) && !has_claimed_goal(steering)) {
        struct geo_point end = ways_towards(&wayfarer, steering->goal.place);
        steering->leg = (struct leg){ geo_is_fix(end), end, .priority = steering->priority };
    }
}

static void command(struct vehicle *vehicle)
{
    struct steering *steering = &vehicle->steering;
    struct autopilot *autopilot = &vehicle->autopilot;
    bool is_lifting = vehicle->now_ms < steering->lifting_until_ms &&
                      autopilot->state.height_m < LIFTED_M &&
                      autopilot->state.mode == COPTER_GUIDED;
    bool is_landing = steering->goal.kind == GOAL_LANDING && autopilot->state.mode == COPTER_LAND;

    if (is_lifting || steering->goal.kind == GOAL_DRIVEN ||
        (!steering->leg.is_set && (is_landing || steering->goal.kind == GOAL_NONE))) {
        return;
    }
    request_mode_if_idle(autopilot, COPTER_GUIDED);
    advance_aim(vehicle);
    autopilot_send_position(autopilot, steering->aim,
                            steering->aim_m - vehicle->config.pad_height_m);
}

/* What it was told counts only while it is being guided by that. */
static void follow_aim(struct vehicle *vehicle)
{
    struct steering *steering = &vehicle->steering;
    const struct autopilot *autopilot = &vehicle->autopilot;
    struct mesh_position here = vehicle_position(vehicle);
    bool is_guided = autopilot->state.mode == COPTER_GUIDED ||
                     (autopilot->request.state == REQUEST_PENDING && steering->leg.is_set);

    if (!is_guided || steering->goal.kind == GOAL_DRIVEN || is_on_the_ground(vehicle)) {
        steering->aim = here.point;
        steering->aim_m = here.height_m + (is_on_the_ground(vehicle) ? TAKE_OFF_TO_M : 0);
    }
}

void steering_think(struct vehicle *vehicle)
{
    struct steering *steering = &vehicle->steering;
    struct claims *claims = &steering->claims;
    const struct autopilot *autopilot = &vehicle->autopilot;
    bool would_take_off = steering->goal.kind == GOAL_POINT || steering->goal.kind == GOAL_DRIVEN;
    struct scene scene;

    steering->thought_ms = vehicle->now_ms;
    steering->priority = priority_now(vehicle);
    steering->was_wishing = steering->request_priority;
    steering->request_priority = steering->gives_way_to = 0;
    if (vehicle->control != CONTROL_OURS || (autopilot_is_landed(autopilot) && !would_take_off)) {
        *claims = (struct claims){ 0 };
        steering->must_stop = true;
        return;
    }
    if (!autopilot_is_followed(autopilot)) {
        steering->approaching_ms = vehicle->now_ms;
        return;
    }
    follow_aim(vehicle);
    if (!has_claimed_goal(steering) || !is_at_rest_over(vehicle, steering->goal.place)) {
        steering->approaching_ms = vehicle->now_ms;
    }
    if (autopilot->state.armed && !claims->is_holding) {
        recover(vehicle);
        return;
    }
    scene_draw(&scene, vehicle);
    steering->must_stop |= claims_are_contested(claims, &scene);
    if (steering->must_stop && !stop(vehicle)) {
        return;
    }
    claims_review(vehicle, &scene);
    if (!is_on_the_ground(vehicle) && !claims->is_wanting &&
        is_at_rest_over(vehicle, claims->held.head)) {
        choose_leg(vehicle, &scene);
    }
    if (!steering->must_stop) {
        advance_claim(vehicle, &scene);
    }
    if (!steering->must_stop && !is_on_the_ground(vehicle)) {
        command(vehicle);
    }
}

static struct claim stopping_claim(const struct vehicle *vehicle)
{
    const struct flight_state *state = &vehicle->autopilot.state;
    const struct geo_offset way = { STOPPING_S * state->north_m_s, STOPPING_S * state->east_m_s };

    return (struct claim){ geo_moved(state->place, way),
                           vehicle_position(vehicle).height_m -
                               STOPPING_S * fmax(state->down_m_s, 0),
                           INFINITY };
}

struct mesh_traffic steering_describe(const struct vehicle *vehicle)
{
    const struct steering *steering = &vehicle->steering;
    const struct claims *claims = &steering->claims;
    struct mesh_traffic traffic = {
        .is_present = true,
        .claim = claims->is_wanting ? claims->wanted : claims->held,
        .pad = vehicle->autopilot.home,
        .requested = steering->requested,
        .priority = steering->request_priority,
        .gives_way_to = steering->gives_way_to,
    };

    if (!claims->is_holding && vehicle->autopilot.state.armed) {
        traffic.state = TRAFFIC_UNCONTROLLED;
        traffic.claim = stopping_claim(vehicle);
    } else if (!claims->is_holding && !claims->is_wanting) {
        traffic.state = TRAFFIC_PARKED;
    } else if (!is_at_rest_over(vehicle, traffic.claim.head)) {
        traffic.state = TRAFFIC_MOVING;
    } else {
        traffic.state =
            is_busy(vehicle) || advance_is_climbing(vehicle) ? TRAFFIC_BUSY : TRAFFIC_HOVERING;
    }
    return traffic;
}
