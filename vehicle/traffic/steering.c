#include "vehicle/traffic/steering.h"

#include "core/flight/performance.h"
#include "vehicle/radio/grounded.h"
#include "vehicle/separation/terrain_legs.h"
#include "vehicle/traffic/descent_escape.h"
#include "vehicle/traffic/next_leg.h"
#include "vehicle/traffic/priority.h"

enum { LIFT_WITHIN_MS = 15000, SETTLE_BEFORE_LANDING_MS = 2000, STUCK_AFTER_MS = 60000 };

static const double TAKE_OFF_TO_M = 10;
static const double LIFTED_M = 3;
static const double LOWEST_ESCAPE_M = 5; /* above the ground */
static const double AT_REST_M_S = 0.8;
static const double SAME_PLACE_M = 0.1;

/* A landing is urgent when the battery is less than this far above the reserve. */
static const double LOW_BATTERY_MARGIN_PCT = 35;

/* Under manual control the vehicle flies claimed legs too, so it must stop to change direction. */
static const double MANUAL_LEG_M = 2000;
static const double MANUAL_SAME_DIRECTION_RAD = 0.26;
static const double MANUAL_SHORT_OF_HEAD_M = 1;

/* This is added to the time for which the autopilot keeps flying the last velocity. */
static const double MANUAL_SPARE_S = 0.5;

void steering_init(struct steering *steering, const struct vehicle_config *config,
                   const struct vehicle_clock *clock, struct autopilot *autopilot,
                   const struct neighbours *neighbours, const struct geofence *geofence,
                   const struct acknowledgements *acks)
{
    *steering = (struct steering){ .config = config,
                                   .clock = clock,
                                   .autopilot = autopilot,
                                   .neighbours = neighbours,
                                   .geofence = geofence,
                                   .acks = acks,
                                   .terrain = { config, autopilot, &geofence->zones },
                                   .course.highest_m = INFINITY };
    advance_init(&steering->advance, config, autopilot, &steering->course, &steering->claims);
}

static bool is_at_rest_over(const struct steering *steering, struct geo_point place)
{
    const struct flight_state *state = &steering->autopilot->state;

    return hypot(state->north_m_s, state->east_m_s) < AT_REST_M_S &&
           geo_distance_m(state->place, place) < TRAFFIC_ARRIVED_M;
}

static bool has_place(const struct goal *goal)
{
    return goal->kind == GOAL_POINT || goal->kind == GOAL_LANDING;
}

static bool is_manual(const struct steering *steering)
{
    return steering->course.goal.kind == GOAL_MANUAL;
}

static bool has_claimed_goal(const struct steering *steering)
{
    const struct goal *goal = &steering->course.goal;

    return has_place(goal) && steering->claims.is_holding &&
           geo_distance_m(steering->claims.held.head, goal->place) < SAME_PLACE_M;
}

static bool is_escaping(const struct steering *steering)
{
    return steering->course.leg.is_set && steering->course.leg.is_escape;
}

void steering_set_goal(struct steering *steering, struct goal goal)
{
    struct course *course = &steering->course;
    double cruise_m = config_cruise_height_m(steering->config);

    course->goal = goal;
    steering->has_begun_landing = false;
    steering->must_stop |= !is_escaping(steering) || goal.kind == GOAL_MANUAL;
    steering->last_en_route_ms = steering->last_unblocked_ms = steering->clock->now_ms;
    steering->left_line_at = GEO_NOWHERE;
    /* Priority rises with the age of the whole order, not with that of a corner of its path. */
    if (goal.speed_m_s == 0 || !steering->goal_set_ms) {
        steering->goal_set_ms = vehicle_clock_fleet_ms(steering->clock);
    }
    if (goal.kind == GOAL_POINT) {
        course->crossing_m = flight_may_cross_low(&steering->geofence->zones, cruise_m)
                                 ? goal.height_m
                                 : fmax(goal.height_m, cruise_m);
    } else if (goal.kind != GOAL_NONE || course->crossing_m == 0) {
        course->crossing_m = cruise_m;
    }
}

bool steering_has_arrived(const struct steering *steering)
{
    const struct goal *goal = &steering->course.goal;
    const struct leg *leg = &steering->course.leg;
    const struct autopilot *autopilot = steering->autopilot;

    return !steering->must_stop && !(leg->is_set && leg->makes_way_for) &&
           has_claimed_goal(steering) && is_at_rest_over(steering, goal->place) &&
           fabs(autopilot_position(autopilot).height_m - goal->height_m) <
               GUIDED_PATH_ARRIVED_HEIGHT_M &&
           fabs(autopilot->state.down_m_s) < AT_REST_M_S;
}

bool steering_is_stuck(const struct steering *steering)
{
    return steering->clock->now_ms - steering->last_unblocked_ms >= STUCK_AFTER_MS;
}

void steering_note_new_zones(struct steering *steering)
{
    steering->must_stop |= steering->course.leg.is_set;
}

static bool holds_column(const struct steering *steering)
{
    const struct claims *claims = &steering->claims;
    enum goal_kind goal = steering->course.goal.kind;

    if (!claims->is_holding || steering->must_stop || claims->held.low_m > TRAFFIC_BOTTOM_M) {
        return false;
    }
    if (goal == GOAL_LANDING) {
        return steering->clock->now_ms - steering->last_en_route_ms >= SETTLE_BEFORE_LANDING_MS;
    }
    return goal != GOAL_NONE && isinf(claims->held.high_m);
}

struct goal_progress steering_progress(const struct steering *steering)
{
    return (struct goal_progress){ steering->course.goal.kind, holds_column(steering),
                                   steering->last_en_route_ms, steering->course.crossing_m,
                                   advance_is_descending(&steering->advance) };
}

void steering_take_off(struct steering *steering)
{
    steering->lifting_until_ms = steering->clock->now_ms + LIFT_WITHIN_MS;
    autopilot_request_take_off(steering->autopilot, (float)TAKE_OFF_TO_M);
}

static uint32_t present_priority(const struct steering *steering)
{
    const struct goal *goal = &steering->course.goal;
    bool is_battery_low = gauge_level_pct(&steering->autopilot->gauge) <
                          steering->config->limits.reserve_pct + LOW_BATTERY_MARGIN_PCT;
    enum urgency urgency = URGENCY_WORK;

    if (goal->kind == GOAL_LANDING) {
        urgency = is_battery_low ? URGENCY_LOW_BATTERY : URGENCY_LANDING;
    }
    return has_place(goal) ? priority_of(urgency, steering->goal_set_ms, steering->config->id) : 0;
}

/* After a restart in the air the vehicle has no claim. It stops, and then claims where it is. */
static void recover_claim(struct steering *steering)
{
    struct autopilot *autopilot = steering->autopilot;
    struct mesh_position here = autopilot_position(autopilot);

    if (!is_manual(steering) && !autopilot_is_on_ground(autopilot)) {
        autopilot_request_mode_if_idle(autopilot, FLIGHT_MODE_HOLD);
    }
    if (autopilot->mode == FLIGHT_MODE_HOLD && is_at_rest_over(steering, here.point) &&
        fabs(autopilot->state.down_m_s) < AT_REST_M_S && geo_is_fix(autopilot->home)) {
        steering->course.setpoint.height_m = here.height_m;
        claims_assume(&steering->claims, (struct claim){ here.point, here.height_m,
                                                         advance_highest_m(&steering->advance) });
    }
}

/* Where it is, unless it must not stop there. The head of its claim is always a place to stop. */
static struct geo_point first_stop(const struct steering *steering,
                                   const struct obstacles *obstacles)
{
    struct geo_offset head = plane_project(&obstacles->plane, steering->claims.held.head);
    double bearing_rad = plane_bearing_rad(TRAFFIC_HERE, head);
    double stop_m =
        landing_spots_find(&obstacles->stops, bearing_rad, 0, plane_distance_m(TRAFFIC_HERE, head));

    if (!steering->claims.is_holding || stop_m == 0) {
        return steering->course.setpoint.place;
    }
    return isnan(stop_m)
               ? steering->claims.held.head
               : plane_place(&obstacles->plane, plane_moved(TRAFFIC_HERE, bearing_rad, stop_m));
}

/* Abandons the leg and brakes. Returns true once the vehicle is at rest. */
static bool stop(struct steering *steering, const struct obstacles *obstacles)
{
    struct course *course = &steering->course;

    claims_withdraw_pending(&steering->claims);
    course->leg.is_set = false;
    if (is_at_rest_over(steering, course->setpoint.place)) {
        claims_shorten(&steering->claims, first_stop(steering, obstacles));
        /* If the way to that place is closed too, it must find another way from where it is. */
        if (claims_are_contested(&steering->claims, obstacles)) {
            claims_shorten(&steering->claims, course->setpoint.place);
        }
        steering->must_stop = false;
    } else if (!is_manual(steering)) {
        autopilot_request_mode_if_idle(steering->autopilot, FLIGHT_MODE_HOLD);
    }
    return !steering->must_stop;
}

/* A busy vehicle is on the ground, measuring, landing or under manual control. It steps aside only
 * for an uncontrolled vehicle. */
static bool is_busy(const struct steering *steering)
{
    const struct goal *goal = &steering->course.goal;
    double lowest_m = goal->kind == GOAL_LANDING ? TRAFFIC_BOTTOM_M : goal->height_m;

    return is_manual(steering) || autopilot_is_on_ground(steering->autopilot) ||
           (has_claimed_goal(steering) && steering->claims.held.low_m <= lowest_m);
}

static bool is_in_land_mode_for_goal(const struct steering *steering)
{
    return steering->course.goal.kind == GOAL_LANDING &&
           steering->autopilot->mode == FLIGHT_MODE_LAND;
}

static struct leg leg_aside(const struct steering *steering, const struct leg_search *search,
                            const struct obstacle *threat)
{
    const struct goal *goal = &steering->course.goal;
    struct geo_point refuge =
        next_leg_find_refuge(search, threat, has_place(goal) ? goal->place : GEO_NOWHERE);
    uint32_t priority = threat->kind == OBSTACLE_REQUESTED
                            ? priority_inherited(threat->priority)
                            : priority_of(URGENCY_ESCAPE, 0, steering->config->id);

    return (struct leg){ geo_is_fix(refuge), refuge, priority,
                         .makes_way_for = threat->vehicle_id };
}

static double lowest_escape_m(const struct steering *steering)
{
    const struct vehicle_config *config = steering->config;
    double ground_m = autopilot_position(steering->autopilot).height_m -
                      terrain_guard_above_ground_m(config, steering->autopilot);

    return config->limits.has_terrain
               ? ground_m + FLEET_LOWEST_MEASURING_M
               : fmax(FLEET_LOWEST_MEASURING_M, config->pad_height_m + LOWEST_ESCAPE_M);
}

static struct leg escape_leg(const struct steering *steering, struct geo_point end,
                             uint32_t threat_id, double height_m)
{
    return (struct leg){ geo_is_fix(end),
                         end,
                         priority_of(URGENCY_ESCAPE, 0, steering->config->id),
                         threat_id,
                         .is_escape = true,
                         .escape_height_m = height_m };
}

static struct leg leg_from_under(const struct steering *steering, const struct obstacles *obstacles,
                                 const struct obstacle *threat)
{
    double height_m = fmax(steering->course.setpoint.height_m, lowest_escape_m(steering));
    struct geo_point end = descent_escape_find(obstacles, &steering->terrain, height_m);

    return escape_leg(steering, end, threat->vehicle_id, height_m);
}

static struct leg manual_leg(const struct steering *steering)
{
    double bearing_rad = plane_bearing_rad(TRAFFIC_HERE, steering->manual_m_s);
    struct geo_offset far = plane_moved(TRAFFIC_HERE, bearing_rad, MANUAL_LEG_M);

    return (struct leg){ .is_set = plane_distance_m(TRAFFIC_HERE, steering->manual_m_s) > 0,
                         .end = geo_moved(steering->claims.held.head, far) };
}

/* A vehicle that has stepped aside from a straight leg goes back to where it left the line. That
 * place becomes an ordinary goal, which may be approached round the zones and the other vehicles.
 */
static void return_to_line(struct steering *steering)
{
    struct course *course = &steering->course;
    bool has_left = geo_distance_m(steering->claims.held.head, steering->left_line_at) > 1 ||
                    course->setpoint.height_m > course->goal.height_m + TRAFFIC_ARRIVED_M;

    if (course->goal.is_straight && geo_is_fix(steering->left_line_at) && has_left) {
        course->goal =
            (struct goal){ GOAL_POINT, steering->left_line_at, .height_m = course->goal.height_m };
    }
    steering->left_line_at = GEO_NOWHERE;
}

static struct leg leg_to_goal(const struct steering *steering, const struct leg_search *search)
{
    const struct course *course = &steering->course;
    struct geo_point end =
        course->goal.is_straight
            ? course->goal.place
            : next_leg_towards(search, terrain_legs_choose_target(&steering->terrain, search->start,
                                                                  &course->goal));

    return (struct leg){ geo_is_fix(end), end, .priority = course->priority,
                         .is_work = course->goal.is_straight };
}

/* The ground has cleared the heights of a leg of work. An escape and manual control have limits of
 * their own. */
static void fit_heights_to_leg(struct steering *steering)
{
    struct course *course = &steering->course;
    const struct leg *leg = &course->leg;

    course->highest_m = INFINITY;
    if (leg->is_set && !leg->is_work && !leg->is_escape && !is_manual(steering)) {
        const struct band band =
            terrain_legs_band(&steering->terrain, steering->claims.held.head, leg->end);

        course->crossing_m = fmax(course->crossing_m, band.floor_m);
        course->highest_m = band.top_m;
    }
}

/* Returns false if the vehicle must step aside but cannot, because it is under manual control. */
static bool choose_leg(struct steering *steering, const struct obstacles *obstacles)
{
    struct course *course = &steering->course;
    const struct claim *held = &steering->claims.held;
    const struct leg_search search = { obstacles,
                                       steering->geofence->router,
                                       held->head,
                                       fmax(course->crossing_m, course->setpoint.height_m),
                                       is_busy(steering) ? UINT32_MAX : course->priority,
                                       &steering->terrain };
    const struct obstacle *threat = next_leg_find_threat(&search, held);
    bool is_descending_to_land = is_in_land_mode_for_goal(steering) && is_busy(steering);

    course->leg.is_set = false;
    if (is_manual(steering) && threat) {
        return false;
    }
    if (!threat) {
        return_to_line(steering);
    } else if (!geo_is_fix(steering->left_line_at)) {
        steering->left_line_at = held->head;
    }
    if (is_manual(steering)) {
        course->leg = manual_leg(steering);
    } else if (threat && threat->is_descent) {
        course->leg = leg_from_under(steering, obstacles, threat);
    } else if (threat && !is_descending_to_land) {
        course->leg = leg_aside(steering, &search, threat);
    } else if (has_place(&course->goal) && !has_claimed_goal(steering)) {
        course->leg = leg_to_goal(steering, &search);
    }
    fit_heights_to_leg(steering);
    return true;
}

static void send_setpoint(struct steering *steering)
{
    struct course *course = &steering->course;
    struct autopilot *autopilot = steering->autopilot;
    bool is_lifting = steering->clock->now_ms < steering->lifting_until_ms &&
                      autopilot->state.height_m < LIFTED_M && autopilot->mode == FLIGHT_MODE_GUIDED;
    /* It does not hover in the braking mode, in which a lost transmitter starts a return. */
    bool has_nowhere_to_go =
        !course->leg.is_set &&
        (is_in_land_mode_for_goal(steering) ||
         (course->goal.kind == GOAL_NONE && autopilot->mode != FLIGHT_MODE_HOLD &&
          geo_distance_m(autopilot->state.place, steering->claims.held.head) < TRAFFIC_ARRIVED_M));

    if (is_lifting || is_manual(steering) || has_nowhere_to_go) {
        return;
    }
    if (steering->has_begun_landing && !course->leg.is_set && holds_column(steering)) {
        autopilot_request_mode_if_idle(autopilot, FLIGHT_MODE_LAND);
        return;
    }
    autopilot_request_mode_if_idle(autopilot, FLIGHT_MODE_GUIDED);
    course->setpoint = advance_setpoint(&steering->advance);
    autopilot_send_position(autopilot, course->setpoint.place, course->setpoint.height_m);
}

/* While the autopilot is not flying to the setpoint, the setpoint follows the aircraft. */
static void reset_unused_setpoint(struct steering *steering)
{
    const struct autopilot *autopilot = steering->autopilot;
    struct mesh_position here = autopilot_position(autopilot);
    bool is_on_ground = autopilot_is_on_ground(autopilot);
    bool is_guided = autopilot->mode == FLIGHT_MODE_GUIDED ||
                     (autopilot_has_pending_request(autopilot) && steering->course.leg.is_set);

    if (!is_guided || is_manual(steering) || is_on_ground) {
        steering->course.setpoint =
            (struct setpoint){ here.point, here.height_m + (is_on_ground ? TAKE_OFF_TO_M : 0) };
    }
}

/* Outside the vehicle's slot, this cycle's status may have been sent already. */
static int64_t next_status_cycle(const struct steering *steering, bool is_in_slot)
{
    int64_t cycle = vehicle_clock_fleet_ms(steering->clock) / config_cycle_ms(steering->config);

    return is_in_slot ? cycle : cycle + 1;
}

/* A vehicle that has only just taken off, or has nearly landed, would have to climb into a descent
 * before it could move aside. */
static bool must_stay_down(struct steering *steering, const struct obstacles *obstacles)
{
    const struct span column = { TRAFFIC_HERE, TRAFFIC_HERE, TRAFFIC_BOTTOM_M, .high_m = INFINITY };
    const struct flight_state *state = &steering->autopilot->state;
    bool is_lifting =
        steering->clock->now_ms < steering->lifting_until_ms && state->height_m < LIFTED_M;
    bool is_nearly_down =
        is_in_land_mode_for_goal(steering) &&
        terrain_guard_above_ground_m(steering->config, steering->autopilot) < LOWEST_ESCAPE_M;

    if (state->armed && (is_lifting || is_nearly_down)) {
        FOR_EACH_OBSTACLE (obstacle, obstacles) {
            steering->stays_down |=
                obstacle->is_descent && obstacles_gap_m(obstacle, &column) < TRAFFIC_CLEARANCE_M;
        }
    }
    return steering->stays_down;
}

/* No ordinary leg is flown among the columns of a drift, because other traffic may slow it down.
 * The vehicle stops and chooses an escape, unless its own line is the better escape. */
static void review_leg_near_drift(struct steering *steering, const struct obstacles *obstacles)
{
    const struct flight_state *state = &steering->autopilot->state;
    struct course *course = &steering->course;
    const struct claim *held = &steering->claims.held;
    const struct span claimed = obstacles_span_of(obstacles, held);
    const struct span here = { TRAFFIC_HERE, TRAFFIC_HERE, held->low_m, .high_m = held->high_m };
    uint32_t adrift_id = descent_escape_find_drift(obstacles, &claimed);
    double speed_m_s = hypot(state->north_m_s, state->east_m_s);

    if (!adrift_id || !course->leg.is_set || steering->must_stop) {
        return;
    }
    bool is_committed = is_escaping(steering) || descent_escape_find_drift(obstacles, &here);

    if (is_escaping(steering) && !course->leg.is_flying_on) {
        steering->must_stop = descent_escape_has_gone_wrong(obstacles, held, speed_m_s);
        return;
    }
    if (is_escaping(steering) && steering->claims.is_pending) {
        return;
    }
    struct geo_point end = !is_manual(steering) && speed_m_s > AT_REST_M_S
                               ? descent_escape_find_ahead(obstacles, &steering->terrain, held,
                                                           speed_m_s, is_committed)
                               : GEO_NOWHERE;

    if (geo_is_fix(end)) {
        claims_withdraw_pending(&steering->claims);
        course->leg = escape_leg(steering, end, adrift_id, course->setpoint.height_m);
        course->leg.is_flying_on = true;
    } else {
        steering->must_stop = is_committed;
    }
}

/* A vehicle needs less room to land at home than to stop elsewhere. It must be able to reach any
 * such place that taken_pad.h does not move it away from. */
static void allow_stop_at_home(const struct steering *steering, struct obstacles *obstacles)
{
    const struct goal *goal = &steering->course.goal;
    struct grounded grounded;

    if (obstacles->stops.count > 0 && goal->kind == GOAL_LANDING &&
        geo_distance_m(goal->place, steering->autopilot->home) <=
            MARGIN_PAD_WANDER_M + MARGIN_PAD_SLACK_M) {
        grounded_gather(&grounded, steering->neighbours, goal->place, steering->landed_ms);
        obstacles->stops.has_own = !grounded.is_in_the_way;
        obstacles->stops.own = plane_project(&obstacles->plane, goal->place);
    }
}

static enum steering_outcome claim_and_fly(struct steering *steering, struct steering_turn turn)
{
    struct claims *claims = &steering->claims;
    bool is_flying = !autopilot_is_on_ground(steering->autopilot);
    struct obstacles obstacles;

    obstacles_gather(&obstacles, steering->neighbours, steering->autopilot->state.place,
                     steering->geofence->router != NULL);
    allow_stop_at_home(steering, &obstacles);
    if (must_stay_down(steering, &obstacles)) {
        autopilot_request_mode_if_idle(steering->autopilot, FLIGHT_MODE_LAND);
        return STEERING_CONTINUES;
    }
    bool may_claim = !neighbours_may_be_anywhere(steering->neighbours);

    review_leg_near_drift(steering, &obstacles);
    obstacles.is_escaping = is_escaping(steering);
    steering->must_stop |= claims_are_contested(claims, &obstacles) ||
                           (!may_claim && (claims->is_pending || steering->course.leg.is_set));
    if (steering->must_stop && !stop(steering, &obstacles)) {
        return STEERING_CONTINUES;
    }
    uint64_t awaited =
        is_escaping(steering) ? descent_escape_others(&obstacles) : ACKNOWLEDGEMENTS_FROM_ALL;

    claims_review(claims, &obstacles,
                  acknowledgements_cover(steering->acks, claims->pending_cycle, awaited,
                                         turn.is_only_vehicle));

    bool needs_leg = may_claim && is_flying && !claims->is_pending &&
                     is_at_rest_over(steering, claims->held.head);
    if (needs_leg && !choose_leg(steering, &obstacles)) {
        return STEERING_MUST_END_MANUAL;
    }
    obstacles.is_escaping = is_escaping(steering);
    if (may_claim) {
        advance_claim(&steering->advance, &obstacles, next_status_cycle(steering, turn.is_in_slot));
    }
    /* The time allowed for starting a landing must not run out while the column is unsafe. */
    if (!may_claim ||
        steering->neighbours->descents[steering->advance.gives_way_to].descent.cause !=
            DESCENT_NONE) {
        steering->last_en_route_ms = steering->clock->now_ms;
    }
    if (is_flying) {
        send_setpoint(steering);
    }
    return STEERING_CONTINUES;
}

enum steering_outcome steering_step(struct steering *steering, struct steering_turn turn)
{
    const struct autopilot *autopilot = steering->autopilot;
    const struct goal *goal = &steering->course.goal;
    bool would_take_off = goal->kind == GOAL_POINT || goal->kind == GOAL_MANUAL;

    steering->course.priority = present_priority(steering);
    steering->course.longest_claim_m = turn.longest_claim_m;
    steering->stays_down &= autopilot->state.armed;
    steering->landed_ms =
        autopilot_is_landed(autopilot) ? steering->clock->now_ms : steering->landed_ms;
    advance_begin_step(&steering->advance);
    if (turn.control != CONTROL_OURS || (autopilot_is_landed(autopilot) && !would_take_off)) {
        claims_give_up_all(&steering->claims);
        steering->must_stop = true;
        return STEERING_CONTINUES;
    }
    if (!autopilot_has_fresh_position(autopilot)) {
        steering->last_en_route_ms = steering->clock->now_ms;
        return STEERING_CONTINUES;
    }
    steering->has_begun_landing |= is_in_land_mode_for_goal(steering);
    reset_unused_setpoint(steering);
    if (!has_claimed_goal(steering) || !is_at_rest_over(steering, goal->place)) {
        steering->last_en_route_ms = steering->clock->now_ms;
    }
    if (has_claimed_goal(steering) || !is_at_rest_over(steering, steering->claims.held.head)) {
        steering->last_unblocked_ms = steering->clock->now_ms;
    }
    if (autopilot->state.armed && !steering->claims.is_holding) {
        recover_claim(steering);
        return STEERING_CONTINUES;
    }
    return claim_and_fly(steering, turn);
}

/* The highest speed from which the vehicle stops within `room_m`, even if this program dies. */
static double stoppable_speed_m_s(const struct dialect *dialect, double room_m)
{
    double delay_m_s = dialect->braking_m_s2 * (dialect->velocity_timeout_s + MANUAL_SPARE_S);

    return sqrt(delay_m_s * delay_m_s + 2 * dialect->braking_m_s2 * fmax(room_m, 0)) - delay_m_s;
}

struct velocity steering_limit_manual(struct steering *steering, struct velocity velocity,
                                      const char **limit)
{
    const struct leg *leg = &steering->course.leg;
    struct geo_point here = steering->autopilot->state.place;
    double speed_m_s = plane_distance_m(TRAFFIC_HERE, velocity.level_m_s);
    double turn_rad = plane_bearing_rad(TRAFFIC_HERE, velocity.level_m_s) -
                      plane_bearing_rad(TRAFFIC_HERE, geo_between(here, leg->end));

    steering->manual_m_s = velocity.level_m_s;
    steering->must_stop |= leg->is_set && (speed_m_s == 0 || fabs(remainder(turn_rad, 2 * M_PI)) >
                                                                 MANUAL_SAME_DIRECTION_RAD);
    if (steering->advance.gives_way_to) {
        *limit = "another vehicle";
    }
    if (!holds_column(steering)) {
        return (struct velocity){ 0 };
    }
    struct geo_offset ahead = geo_between(here, steering->claims.held.head);
    double room_m =
        leg->is_set ? plane_distance_m(TRAFFIC_HERE, ahead) - MANUAL_SHORT_OF_HEAD_M : 0;

    velocity.level_m_s =
        plane_moved(TRAFFIC_HERE, plane_bearing_rad(TRAFFIC_HERE, ahead),
                    fmin(speed_m_s, stoppable_speed_m_s(steering->autopilot->dialect, room_m)));
    return velocity;
}

/* A flying vehicle with no claim announces the space that it would need in order to stop. */
static struct claim stopping_claim(const struct autopilot *autopilot)
{
    const struct flight_state *state = &autopilot->state;
    double stopping_s = autopilot->dialect->stopping_s;
    const struct geo_offset path = { stopping_s * state->north_m_s, stopping_s * state->east_m_s };
    double low_m = autopilot_position(autopilot).height_m - stopping_s * fmax(state->down_m_s, 0);

    return (struct claim){ geo_moved(state->place, path), low_m, INFINITY };
}

struct mesh_traffic steering_describe(const struct steering *steering)
{
    const struct claims *claims = &steering->claims;
    const struct advance *advance = &steering->advance;
    struct mesh_traffic traffic = {
        .is_present = true,
        .claim = claims->is_pending ? claims->pending : claims->held,
        .pad = steering->autopilot->home,
        .requested = advance->requested,
        .priority = advance->request_priority,
        .gives_way_to = advance->gives_way_to,
    };

    if (!claims->is_holding && steering->autopilot->state.armed) {
        traffic.state = TRAFFIC_UNCONTROLLED;
        traffic.claim = stopping_claim(steering->autopilot);
    } else if (!claims->is_holding && !claims->is_pending) {
        traffic.state = TRAFFIC_PARKED;
    } else if (!is_at_rest_over(steering, traffic.claim.head)) {
        traffic.state = TRAFFIC_MOVING;
    } else {
        traffic.state =
            is_busy(steering) || advance_is_climbing(advance) ? TRAFFIC_BUSY : TRAFFIC_HOVERING;
    }
    return traffic;
}
