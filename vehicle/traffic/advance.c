#include "vehicle/traffic/advance.h"

#include "core/flight/heights.h"
#include "vehicle/traffic/priority.h"

/* A claim this long lets the vehicle keep full speed while the next claim is being acknowledged. */
static const double LOOKAHEAD_M = 100;

static const double SMALLEST_EXTENSION_M = 2;

/* The vehicle counts as blocked when the opening ahead is shorter than this. */
static const double BLOCKED_WITHIN_M = 20;

/* A waiting vehicle stays this much further back, to leave the vehicle ahead a way out. */
static const double QUEUE_GAP_M = 14;

/* A goal that is nearer than this is flown to directly, without climbing to the crossing height. */
static const double SHORT_HOP_M = 3;

/* While climbing, the vehicle claims its leg and then starts along it, this far below the crossing
 * height. */
static const double CLAIMS_BELOW_M = 6;
static const double STARTS_BELOW_M = 2;

static const double DRIFT_M = 1;

/* A leg of work makes up for a wait of up to this long, as for a claim's acknowledgements. */
static const double PACE_BANKED_S = 2;

void advance_init(struct advance *advance, const struct vehicle_config *config,
                  const struct autopilot *autopilot, const struct course *course,
                  struct claims *claims)
{
    *advance = (struct advance){
        .config = config, .autopilot = autopilot, .course = course, .claims = claims
    };
}

void advance_begin_step(struct advance *advance)
{
    advance->was_requesting = advance->request_priority;
    advance->request_priority = advance->gives_way_to = 0;
}

static double present_height_m(const struct advance *advance)
{
    return autopilot_position(advance->autopilot).height_m;
}

/* A vehicle that is already above its crossing height does not descend to cross. */
static double crossing_m(const struct advance *advance)
{
    const struct leg *leg = &advance->course->leg;

    if (leg->is_set && leg->is_escape) {
        return leg->escape_height_m;
    }
    if (leg->is_set && leg->is_work) {
        return fmax(advance->course->goal.height_m, advance->course->setpoint.height_m);
    }
    return fmin(fmax(advance->course->crossing_m, advance->course->setpoint.height_m),
                fmin(heights_top_m(&advance->config->limits), advance->course->highest_m));
}

static bool needs_crossing_height(const struct advance *advance)
{
    const struct course *course = advance->course;
    bool is_short_hop =
        !course->leg.makes_way_for &&
        geo_distance_m(advance->autopilot->state.place, course->goal.place) < SHORT_HOP_M;

    return course->leg.is_set && course->goal.kind != GOAL_MANUAL && !is_short_hop;
}

bool advance_is_climbing(const struct advance *advance)
{
    return needs_crossing_height(advance) && isinf(advance->claims->held.high_m) &&
           present_height_m(advance) < crossing_m(advance) - CLAIMS_BELOW_M;
}

bool advance_is_descending(const struct advance *advance)
{
    return needs_crossing_height(advance) &&
           present_height_m(advance) > advance->course->highest_m + DRIFT_M / 2;
}

double advance_highest_m(const struct advance *advance)
{
    const struct autopilot *autopilot = advance->autopilot;
    double stops_at_m = present_height_m(advance) - autopilot->dialect->vertical_stopping_s *
                                                        fmin(autopilot->state.down_m_s, 0);
    double return_m = advance->config->pad_height_m +
                      autopilot->dialect->return_cone_slope *
                          (geo_distance_m(autopilot->state.place, autopilot->home) + DRIFT_M);

    return geo_distance_m(autopilot->state.place, autopilot->home) < TRAFFIC_OVER_PAD_M &&
                   return_m < heights_top_m(&advance->config->limits)
               ? fmax(fmax(stops_at_m, return_m), advance->course->setpoint.height_m) + DRIFT_M
               : INFINITY;
}

/* Returns a claim with the present head, and the heights that the vehicle needs now. */
static struct claim needed_heights(const struct advance *advance)
{
    const struct autopilot *autopilot = advance->autopilot;
    const struct course *course = advance->course;
    const struct claims *claims = advance->claims;
    enum goal_kind kind = course->goal.kind;
    double stops_at_m = present_height_m(advance) - autopilot->dialect->vertical_stopping_s *
                                                        fmax(autopilot->state.down_m_s, 0);
    struct claim claim = { claims->is_holding ? claims->held.head : autopilot->state.place,
                           floor(fmin(stops_at_m, course->setpoint.height_m) - DRIFT_M / 2),
                           INFINITY };
    bool is_at_goal =
        !course->leg.is_set && geo_distance_m(claim.head, course->goal.place) < DRIFT_M;

    if (autopilot_is_on_ground(autopilot) || autopilot->mode == FLIGHT_MODE_LAND ||
        kind == GOAL_MANUAL || (kind == GOAL_LANDING && is_at_goal)) {
        claim.low_m = TRAFFIC_BOTTOM_M;
    } else if (kind == GOAL_POINT && is_at_goal) {
        claim.low_m = fmin(claim.low_m, floor(course->goal.height_m - DRIFT_M));
    }
    if (needs_crossing_height(advance)) {
        claim.low_m = fmin(claim.low_m, floor(course->highest_m - DRIFT_M));
    }
    if ((kind == GOAL_NONE || kind == GOAL_LANDING) && !needs_crossing_height(advance)) {
        claim.high_m = advance_highest_m(advance);
    }
    return claim;
}

/* This vehicle, as the obstacle filters see it. */
struct claimant {
    struct span held;
    uint32_t priority;
    bool respects_requests; /* false while it is stepping aside */
};

static struct claimant claimant_of(const struct advance *advance, const struct obstacles *obstacles)
{
    const struct claims *claims = advance->claims;
    const struct leg *leg = &advance->course->leg;

    return (struct claimant){
        .held = claims->is_holding ? obstacles_span_of(obstacles, &claims->held)
                                   : (struct span){ .low_m = INFINITY },
        .priority = leg->is_set ? leg->priority : advance->course->priority,
        .respects_requests = !(leg->is_set && leg->makes_way_for),
    };
}

/* Every claim must be respected. A requested claim must be respected only if it has the higher
 * priority and this vehicle is not already across it, since going on then clears it soonest. */
static bool must_be_respected(const struct obstacle *obstacle, const void *context)
{
    const struct claimant *claimant = context;

    return obstacle->kind != OBSTACLE_REQUESTED ||
           (claimant->respects_requests && obstacle->priority > claimant->priority &&
            obstacles_gap_m(obstacle, &claimant->held) >= TRAFFIC_CLEARANCE_M);
}

static bool will_not_step_aside(const struct obstacle *obstacle, const void *context)
{
    return obstacle->kind != OBSTACLE_MOVING && obstacle->kind != OBSTACLE_HOVERING &&
           must_be_respected(obstacle, context);
}

/* The vehicle requests the line only if that would get it noticeably further. It starts requesting
 * when a hovering vehicle blocks it, and keeps requesting while that vehicle moves aside. */
static void note_blockage(struct advance *advance, const struct obstacles *obstacles,
                          struct span line, const struct claimant *claimant, struct opening opening)
{
    struct opening if_cleared =
        claims_find_opening(advance->claims, obstacles, line, will_not_step_aside, claimant);
    bool would_help =
        !if_cleared.obstacle || if_cleared.length_m >= opening.length_m + BLOCKED_WITHIN_M;
    double bearing_rad = plane_bearing_rad(TRAFFIC_HERE, line.to);

    if (opening.length_m < BLOCKED_WITHIN_M && !advance->gives_way_to) {
        advance->gives_way_to = opening.obstacle->vehicle_id;
    }
    if (would_help && (opening.obstacle->kind == OBSTACLE_HOVERING || advance->was_requesting)) {
        advance->requested = plane_place(
            &obstacles->plane, plane_moved(TRAFFIC_HERE, bearing_rad, if_cleared.length_m));
        advance->request_priority = claimant->priority;
    }
}

static void claim_heights(struct advance *advance, const struct obstacles *obstacles,
                          struct claim claim, int64_t cycle)
{
    struct claims *claims = advance->claims;
    struct claimant claimant = claimant_of(advance, obstacles);
    struct span line = obstacles_span_of(obstacles, &claim);

    /* A vehicle that is low over its pad cannot step aside, so the vehicles above it must. */
    if (claims->is_holding && claim.high_m > claims->held.high_m) {
        claimant.priority = priority_of(URGENCY_ESCAPE, 0, advance->config->id);
    }
    struct opening opening =
        claims_find_opening(claims, obstacles, line, must_be_respected, &claimant);
    if (opening.obstacle) {
        note_blockage(advance, obstacles, line, &claimant, opening);
    } else if (!claims->is_pending) {
        claims_announce(claims, claim, cycle);
    }
}

/* Over the pads, the first place to stop may be beyond the short claim that a weak radio allows. */
static double lookahead_m(const struct advance *advance, const struct obstacles *obstacles,
                          double bearing_rad, double held_m, double remaining_m)
{
    if (heights_has_return(&advance->config->limits, advance->config->id)) {
        return fmin(LOOKAHEAD_M, advance->course->longest_claim_m);
    }
    double next_stop_m = landing_spots_find(&obstacles->stops, bearing_rad,
                                            fmin(held_m + 2 * SMALLEST_EXTENSION_M, remaining_m),
                                            fmin(remaining_m, LANDING_SPOTS_REACH_M));
    bool is_at_head = held_m < SMALLEST_EXTENSION_M;
    double usual_m = fmin(LANDING_SPOTS_REACH_M, advance->course->longest_claim_m);

    return is_at_head ? fmax(usual_m, next_stop_m) : usual_m;
}

/* Manual control can stop the vehicle anywhere in its claim. */
static double stoppable_m(const struct advance *advance, const struct obstacles *obstacles,
                          double bearing_rad, double held_m, double open_m)
{
    if (open_m <= held_m || obstacles->stops.count == 0) {
        return open_m;
    }
    if (advance->course->goal.kind != GOAL_MANUAL) {
        return fmax(landing_spots_find(&obstacles->stops, bearing_rad, open_m, held_m), held_m);
    }
    double free_m = held_m;
    while (free_m < open_m &&
           landing_spots_is_free(&obstacles->stops,
                                 plane_moved(TRAFFIC_HERE, bearing_rad, free_m + 1))) {
        free_m++;
    }
    return fmin(free_m, open_m);
}

/* How far the vehicle goes in one radio cycle, at the speed of its work. */
static double pace_step_m(const struct advance *advance)
{
    return advance->course->goal.speed_m_s * (double)config_cycle_ms(advance->config) / 1000;
}

static double longest_pace_m(const struct advance *advance)
{
    return 2 * SMALLEST_EXTENSION_M + PACE_BANKED_S * advance->course->goal.speed_m_s;
}

/* The autopilot stops at the head of the claim, so the claim's growth sets the speed. The vehicle
 * hurries over ground on which it must not stop. */
static double paced_m(const struct advance *advance, const struct obstacles *obstacles,
                      double bearing_rad, double held_m, double open_m)
{
    double wanted_m = held_m + advance->pace_m;

    if (!advance->course->leg.is_work || open_m <= wanted_m + SMALLEST_EXTENSION_M) {
        return open_m;
    }
    double stop_m = stoppable_m(advance, obstacles, bearing_rad, held_m, wanted_m);
    return stop_m < held_m + SMALLEST_EXTENSION_M && advance->pace_m >= longest_pace_m(advance)
               ? open_m
               : stop_m;
}

static void claim_more_of_leg(struct advance *advance, const struct obstacles *obstacles,
                              int64_t cycle)
{
    struct claims *claims = advance->claims;
    const struct leg *leg = &advance->course->leg;
    const struct claimant claimant = claimant_of(advance, obstacles);
    struct claim claim = claims->held;
    struct span line = obstacles_span_of(obstacles, &claim);
    struct geo_offset end = plane_project(&obstacles->plane, leg->end);
    double held_m = plane_distance_m(TRAFFIC_HERE, line.to);
    double remaining_m = plane_distance_m(TRAFFIC_HERE, end);
    double bearing_rad = plane_bearing_rad(TRAFFIC_HERE, end);
    double ahead_m = lookahead_m(advance, obstacles, bearing_rad, held_m, remaining_m);

    line.to = plane_moved(TRAFFIC_HERE, bearing_rad, fmin(remaining_m, ahead_m));

    struct opening opening =
        claims_find_opening(claims, obstacles, line, must_be_respected, &claimant);
    if (opening.obstacle) {
        note_blockage(advance, obstacles, line, &claimant, opening);
        if (claimant.respects_requests && will_not_step_aside(opening.obstacle, &claimant)) {
            opening.length_m -= QUEUE_GAP_M;
        }
    }
    opening.length_m = stoppable_m(advance, obstacles, bearing_rad, held_m, opening.length_m);
    opening.length_m = paced_m(advance, obstacles, bearing_rad, held_m, opening.length_m);
    if (!opening.obstacle && remaining_m <= ahead_m &&
        opening.length_m > remaining_m - DRIFT_M / 2) {
        claim.head = leg->end;
    } else if (opening.length_m >= held_m + SMALLEST_EXTENSION_M) {
        claim.head = plane_place(&obstacles->plane,
                                 plane_moved(TRAFFIC_HERE, bearing_rad, opening.length_m));
    }
    if (!claims->is_pending && !geo_is_same(claim.head, claims->held.head)) {
        advance->pace_m = fmax(0, advance->pace_m - geo_distance_m(claims->held.head, claim.head));
        claims_announce(claims, claim, cycle);
    }
}

void advance_claim(struct advance *advance, const struct obstacles *obstacles, int64_t cycle)
{
    const struct leg *leg = &advance->course->leg;
    const struct claim *held = &advance->claims->held;
    struct claim needed = needed_heights(advance);
    bool lacks_heights = !advance->claims->is_holding || needed.low_m < held->low_m - DRIFT_M ||
                         (isinf(needed.high_m) && !isinf(held->high_m));

    advance->pace_m = leg->is_set && leg->is_work
                          ? fmin(advance->pace_m + pace_step_m(advance), longest_pace_m(advance))
                          : SMALLEST_EXTENSION_M;
    claims_narrow(advance->claims, needed.low_m, needed.high_m);
    advance->gives_way_to = leg->is_set ? leg->makes_way_for : 0;
    if (lacks_heights) {
        claim_heights(advance, obstacles, needed, cycle);
    } else if (leg->is_set && !advance_is_climbing(advance)) {
        claim_more_of_leg(advance, obstacles, cycle);
    }
}

struct setpoint advance_setpoint(const struct advance *advance)
{
    const struct course *course = advance->course;
    const struct claim *held = &advance->claims->held;
    const struct goal *goal = &course->goal;
    struct setpoint setpoint = course->setpoint;

    if (needs_crossing_height(advance) && isinf(held->high_m)) {
        setpoint.height_m =
            held->low_m <= course->highest_m ? crossing_m(advance) : setpoint.height_m;
    } else if (goal->kind == GOAL_POINT && !course->leg.is_set && isinf(held->high_m) &&
               held->low_m <= goal->height_m && geo_distance_m(held->head, goal->place) < DRIFT_M) {
        double step_m = goal->speed_m_s > 0 ? pace_step_m(advance) : INFINITY;
        setpoint.height_m =
            fmax(setpoint.height_m - step_m, fmin(goal->height_m, setpoint.height_m + step_m));
    }
    if (!needs_crossing_height(advance) ||
        (present_height_m(advance) >= crossing_m(advance) - STARTS_BELOW_M &&
         !advance_is_descending(advance))) {
        setpoint.place = held->head;
    }
    return setpoint;
}
