#include "vehicle/traffic/advance.h"

#include "core/flight/heights.h"
#include "vehicle/state.h"
#include "vehicle/traffic/priority.h"

/* Enough to keep up full speed while the next piece is being agreed. */
static const double LOOKAHEAD_M = 100;

static const double WORTH_ASKING_M = 2;
static const double HELD_UP_M = 20;

/* It waits this much further back, to leave the one that it waits for a way out. */
static const double QUEUING_M = 14;

static const double A_MERE_SHIFT_M = 3;

/* It asks for its leg this far below the crossing height, and sets off from this far. */
static const double ASKS_BELOW_M = 6;
static const double LEAVES_BELOW_M = 2;

static const double VERTICAL_STOP_S = 2.5;

/* RTL_CONE_SLOPE: near its pad, the autopilot climbs only this much for each metre of the way. */
static const double RETURN_CONE = 10;
static const double DRIFT_M = 1;

static double crossing_m(const struct vehicle *vehicle)
{
    return fmin(fmax(vehicle->steering.crossing_m, vehicle->steering.aim_m),
                heights_top_m(&vehicle->config.limits));
}

/* A leg that needs the crossing height. */
static bool has_far_to_go(const struct vehicle *vehicle)
{
    const struct steering *steering = &vehicle->steering;
    bool is_shift =
        !steering->leg.makes_way_for &&
        geo_distance_m(vehicle->autopilot.state.place, steering->goal.place) < A_MERE_SHIFT_M;

    return steering->leg.is_set && steering->goal.kind != GOAL_DRIVEN && !is_shift;
}

bool advance_is_climbing(const struct vehicle *vehicle)
{
    return has_far_to_go(vehicle) && isinf(vehicle->steering.claims.held.high_m) &&
           vehicle_position(vehicle).height_m < crossing_m(vehicle) - ASKS_BELOW_M;
}

double advance_highest_m(const struct vehicle *vehicle)
{
    const struct autopilot *autopilot = &vehicle->autopilot;
    double carried_m =
        vehicle_position(vehicle).height_m - VERTICAL_STOP_S * fmin(autopilot->state.down_m_s, 0);
    double cone_m =
        vehicle->config.pad_height_m +
        RETURN_CONE * (geo_distance_m(autopilot->state.place, autopilot->home) + DRIFT_M);

    return cone_m < heights_top_m(&vehicle->config.limits)
               ? fmax(fmax(carried_m, cone_m), vehicle->steering.aim_m) + DRIFT_M
               : INFINITY;
}

/* The heights that it needs, with the head that it has. */
static struct claim needed(const struct vehicle *vehicle)
{
    const struct steering *steering = &vehicle->steering;
    const struct flight_state *state = &vehicle->autopilot.state;
    enum goal_kind kind = steering->goal.kind;
    double carried_m =
        vehicle_position(vehicle).height_m - VERTICAL_STOP_S * fmax(state->down_m_s, 0);
    struct claim claim = { steering->claims.is_holding ? steering->claims.held.head : state->place,
                           floor(fmin(carried_m, steering->aim_m) - DRIFT_M / 2), INFINITY };
    bool is_there =
        !steering->leg.is_set && geo_distance_m(claim.head, steering->goal.place) < DRIFT_M;

    if (state->landed_state == MAV_LANDED_STATE_ON_GROUND || state->mode == COPTER_LAND ||
        kind == GOAL_DRIVEN || (kind == GOAL_LANDING && is_there)) {
        claim.low_m = SCENE_BOTTOM_M;
    } else if (kind == GOAL_POINT && is_there) {
        claim.low_m = fmin(claim.low_m, floor(steering->goal.height_m - DRIFT_M));
    }
    if ((kind == GOAL_NONE || kind == GOAL_LANDING) && !has_far_to_go(vehicle)) {
        claim.high_m = advance_highest_m(vehicle);
    }
    return claim;
}

struct asker {
    struct span held;
    uint32_t priority;
    bool heeds_wishes;
};

/* One that is across a wish already gets out of it soonest by going on. */
static bool is_binding(const struct obstacle *obstacle, const void *context)
{
    const struct asker *asker = context;

    return obstacle->kind != OBSTACLE_WISH ||
           (asker->heeds_wishes && obstacle->priority > asker->priority &&
            span_gap_m(&obstacle->span, &asker->held) >= SCENE_CLEARANCE_M);
}

static bool will_not_step_aside(const struct obstacle *obstacle, const void *context)
{
    return obstacle->kind != OBSTACLE_MOVING && obstacle->kind != OBSTACLE_STANDING &&
           is_binding(obstacle, context);
}

/* It pushes only if that gets it somewhere, and then goes on asking while the others step aside. */
static void say_what_holds_it_up(struct steering *steering, const struct scene *scene,
                                 struct span line, const struct asker *asker,
                                 struct opening opening)
{
    struct opening wished =
        claims_find_opening(&steering->claims, scene, line, will_not_step_aside, asker);
    bool is_worth_it = !wished.obstacle || wished.length_m >= opening.length_m + HELD_UP_M;
    double bearing_rad = plane_bearing_rad(SCENE_HERE, line.to);

    if (opening.length_m < HELD_UP_M && !steering->gives_way_to) {
        steering->gives_way_to = opening.obstacle->vehicle_id;
    }
    if (is_worth_it && (opening.obstacle->kind == OBSTACLE_STANDING || steering->was_wishing)) {
        steering->requested =
            plane_place(&scene->plane, plane_moved(SCENE_HERE, bearing_rad, wished.length_m));
        steering->request_priority = asker->priority;
    }
}

static struct asker describe_asker(const struct steering *steering, const struct scene *scene)
{
    const struct claims *claims = &steering->claims;
    const struct leg *leg = &steering->leg;

    return (struct asker){
        .held = claims->is_holding ? scene_span(scene, &claims->held)
                                   : (struct span){ .low_m = INFINITY },
        .priority = leg->is_set ? leg->priority : steering->priority,
        .heeds_wishes = !(leg->is_set && leg->makes_way_for),
    };
}

static void ask_for_heights(struct vehicle *vehicle, const struct scene *scene, struct claim claim)
{
    struct steering *steering = &vehicle->steering;
    const struct claims *claims = &steering->claims;
    struct asker asker = describe_asker(steering, scene);
    struct span line = scene_span(scene, &claim);

    /* Low over its pad it cannot step aside, so others must. */
    if (claims->is_holding && claim.high_m > claims->held.high_m) {
        asker.priority = priority_of(URGENCY_ESCAPE, 0, vehicle->config.id);
    }
    struct opening opening = claims_find_opening(claims, scene, line, is_binding, &asker);
    if (opening.obstacle) {
        say_what_holds_it_up(steering, scene, line, &asker, opening);
    } else if (!claims->is_wanting) {
        claims_want(vehicle, claim);
    }
}

static void ask_for_more_of_the_leg(struct vehicle *vehicle, const struct scene *scene)
{
    struct steering *steering = &vehicle->steering;
    const struct asker asker = describe_asker(steering, scene);
    struct claim claim = steering->claims.held;
    struct span line = scene_span(scene, &claim);
    struct geo_offset end = plane_project(&scene->plane, steering->leg.end);
    double held_m = plane_distance_m(SCENE_HERE, line.to);
    double left_m = plane_distance_m(SCENE_HERE, end);
    double bearing_rad = plane_bearing_rad(SCENE_HERE, end);

    line.to = plane_moved(SCENE_HERE, bearing_rad, fmin(left_m, LOOKAHEAD_M));

    struct opening opening =
        claims_find_opening(&steering->claims, scene, line, is_binding, &asker);
    if (opening.obstacle) {
        say_what_holds_it_up(steering, scene, line, &asker, opening);
        opening.length_m -=
            asker.heeds_wishes && will_not_step_aside(opening.obstacle, &asker) ? QUEUING_M : 0;
    }
    if (!opening.obstacle && left_m <= LOOKAHEAD_M) {
        claim.head = steering->leg.end;
    } else if (opening.length_m >= held_m + WORTH_ASKING_M) {
        claim.head =
            plane_place(&scene->plane, plane_moved(SCENE_HERE, bearing_rad, opening.length_m));
    }
    if (!steering->claims.is_wanting && !geo_is_same(claim.head, steering->claims.held.head)) {
        claims_want(vehicle, claim);
    }
}

void advance_claim(struct vehicle *vehicle, const struct scene *scene)
{
    struct steering *steering = &vehicle->steering;
    struct claim *held = &steering->claims.held;
    struct claim claim = needed(vehicle);
    bool needs_heights = !steering->claims.is_holding || claim.low_m < held->low_m - DRIFT_M ||
                         (isinf(claim.high_m) && !isinf(held->high_m));

    held->low_m = fmax(held->low_m, claim.low_m);
    held->high_m = fmin(held->high_m, claim.high_m);
    steering->gives_way_to = steering->leg.is_set ? steering->leg.makes_way_for : 0;
    if (needs_heights) {
        ask_for_heights(vehicle, scene, claim);
    } else if (steering->leg.is_set && !advance_is_climbing(vehicle)) {
        ask_for_more_of_the_leg(vehicle, scene);
    }
}

void advance_aim(struct vehicle *vehicle)
{
    struct steering *steering = &vehicle->steering;
    const struct claim *held = &steering->claims.held;
    const struct goal *goal = &steering->goal;

    if (has_far_to_go(vehicle) && isinf(held->high_m)) {
        steering->aim_m = crossing_m(vehicle);
    } else if (goal->kind == GOAL_POINT && !steering->leg.is_set && isinf(held->high_m) &&
               held->low_m <= goal->height_m && geo_distance_m(held->head, goal->place) < DRIFT_M) {
        steering->aim_m = goal->height_m;
    }
    if (!has_far_to_go(vehicle) ||
        vehicle_position(vehicle).height_m >= crossing_m(vehicle) - LEAVES_BELOW_M) {
        steering->aim = held->head;
    }
}
