#include "vehicle/separation/layers.h"

#include "core/base/memory.h"
#include "core/flight/heights.h"
#include "core/flight/space.h"
#include "vehicle/separation/layers_manual.h"
#include "vehicle/separation/layers_path.h"

/* No return takes this long, so a vehicle that has been silent for longer has landed. */
enum { FORGOTTEN_AFTER_MS = 6 * 60000 };

struct layers {
    struct separation separation; /* first, so that a pointer to it also points to the whole */
    const struct vehicle_config *config;
    const struct autopilot *autopilot;
    struct neighbours *neighbours;
};

static struct mesh_intent intent_in(const struct flight_limits *limits,
                                    const struct mesh_status *status, const struct neighbour *known)
{
    struct mesh_intent intent = status->intent;

    /* A flying vehicle leaves out its intent when its slot has no room. */
    if (intent.state == INTENT_NONE && !status->landed) {
        intent = known->intent;
        intent.state = INTENT_UNCONTROLLED;
    }
    if (intent.state == INTENT_NONE || !geo_is_fix(intent.pad)) {
        intent =
            (struct mesh_intent){ intent.state, status->position.point, status->position.point,
                                  status->position.height_m,
                                  .return_height_m = heights_layer_m(limits, status->vehicle_id) };
    }
    return intent;
}

/* A status with a traffic part is from a vehicle that is set up for shared heights. */
static bool hear_status(struct separation *separation, const struct mesh_status *status,
                        int64_t stamp_ms)
{
    struct neighbours *neighbours = ((struct layers *)separation)->neighbours;
    struct mesh_status repaired = *status;

    (void)stamp_ms;
    if (status->traffic.is_present || !mesh_status_is_located(status)) {
        return false;
    }
    repaired.intent =
        intent_in(&neighbours->config->limits, status, &neighbours->by_id[status->vehicle_id]);
    neighbours_hear(neighbours, &repaired, repaired.intent.pad, FORGOTTEN_AFTER_MS);
    return true;
}

/* A status has no room for a whole path, so one line with a wider radius stands for it. The extra
 * metre is for the rounding on the radio. */
static void describe_space(const struct mesh_order *order, struct mesh_intent *intent)
{
    const struct cleared_space space =
        space_with_margin(&order->work.space, intent->target, intent->target_height_m);
    struct cleared_space line = { { intent->target, intent->target }, .count = 2 };
    double aside_m = 0;

    for (size_t i = 0; i < space.count; i++) {
        if (geo_distance_m(intent->target, space.places[i]) >
            geo_distance_m(intent->target, line.places[1])) {
            line.places[1] = space.places[i];
        }
    }
    for (size_t i = 0; i < space.count; i++) {
        aside_m = fmax(aside_m, space_distance_m(&line, space.places[i]));
    }
    intent->space_end = line.places[1];
    intent->space_radius_m = ceil(space.radius_m + aside_m) + 1;
    intent->space_top_m = ceil(space.high_m);
    intent->target_height_m = floor(space.low_m);
}

static void describe(const struct separation *separation, const struct activity *activity,
                     struct mesh_status *status)
{
    const struct layers *layers = (const struct layers *)separation;
    const struct mesh_order *order = activity->order;
    bool has_route = activity->is_protocol_running && order->route_length > 0;
    struct mesh_intent intent = { INTENT_GOING, status->position.point, layers->autopilot->home,
                                  status->position.height_m,
                                  .return_height_m = config_cruise_height_m(layers->config) };

    if (order->kind == ORDER_MANUAL) {
        intent.target = activity->manual_reach;
    } else if (has_route) {
        const struct mesh_waypoint *last = &order->route[order->route_length - 1];
        intent.target = last->point;
        intent.target_height_m =
            order->kind == ORDER_LAND
                ? config_ground_near(layers->config, last->point, 0, last->height_m).low_m
                : last->height_m;
        if (!work_space_is_point(&order->work.space)) {
            describe_space(order, &intent);
        }
    } else {
        intent.state = status->still ? INTENT_HOLDING : INTENT_UNCONTROLLED;
    }
    if (!has_route && status->landed) {
        intent.state = INTENT_NONE;
    }
    status->intent = intent;
}

/* Layers need no steering and no agreement between vehicles, so the other answers are constant. */

static void do_nothing(struct separation *separation)
{
    (void)separation;
}

static bool always(const struct separation *separation)
{
    (void)separation;
    return true;
}

static bool never(const struct separation *separation)
{
    (void)separation;
    return false;
}

static void ignore_goal(struct separation *separation, struct goal goal)
{
    (void)separation;
    (void)goal;
}

static struct goal_progress no_progress(const struct separation *separation)
{
    (void)separation;
    return (struct goal_progress){ .goal = GOAL_NONE };
}

static enum steering_outcome leave_to_autopilot(struct separation *separation,
                                                struct steering_turn turn)
{
    (void)separation;
    (void)turn;
    return STEERING_CONTINUES;
}

static struct velocity keep_velocity(struct separation *separation, struct velocity velocity,
                                     const char **limit)
{
    (void)separation;
    (void)limit;
    return velocity;
}

static enum fleet_contact needs_no_contact(const struct separation *separation,
                                           bool is_only_vehicle)
{
    (void)separation;
    (void)is_only_vehicle;
    return FLEET_CONTACT_GOOD;
}

static void return_at_once(struct separation *separation, struct autopilot *autopilot)
{
    (void)separation;
    autopilot_request_mode_if_idle(autopilot, FLIGHT_MODE_RETURN);
}

static const struct separation LAYERS = {
    .goal_refusal = "traffic.steer works only where heights are shared",
    .hear_status = hear_status,
    .note_heard_by_ground = do_nothing,
    .note_new_zones = do_nothing,
    .describe = describe,
    .may_send_results = always,
    .set_goal = ignore_goal,
    .progress = no_progress,
    .follow_path = layers_path_follow,
    .steer = leave_to_autopilot,
    .may_launch = always,
    .take_off = do_nothing,
    .limit_manual = keep_velocity,
    .is_manual_spot_clear = layers_manual_is_spot_clear,
    .bound_manual_height = layers_manual_bound_height,
    .can_steer_home = never,
    .fleet_contact = needs_no_contact,
    .must_stop_waiting = never,
    .would_land_in_place = never,
    .fly_last_resort = return_at_once,
};

struct separation *layers_new_on_board(const struct vehicle_config *config,
                                       const struct autopilot *autopilot,
                                       struct neighbours *neighbours)
{
    struct layers *layers = memory_new(1, sizeof *layers);

    *layers = (struct layers){ LAYERS, config, autopilot, neighbours };
    return &layers->separation;
}
