#include "vehicle/safety/envelope.h"

#include <math.h>

#include "core/config/margins.h"
#include "core/flight/heights.h"
#include "core/flight/space.h"

/* How far a mission item may be from the waypoint that it stands for. */
static const double SIDEWAYS_M = 2;
static const double UP_OR_DOWN_M = MARGIN_HEIGHT_HOLDING_M / 2;

static const double LEAST_ABOVE_GROUND_M = 5;

/* The radio rounds a space's heights to centimetres. */
static const double ROUNDING_M = 0.01;

static const char MUST_STAY[] = "a vehicle that is waiting or has reported must not move";

static const char HAS_LEFT_ROUTE[] = "a vehicle that has moved in its space cannot fly a mission";

static bool is_at(const struct mission_item *item, const struct mesh_waypoint *waypoint)
{
    return geo_distance_m(item->place, waypoint->point) <= SIDEWAYS_M &&
           (item->command == MAV_CMD_NAV_LAND ||
            fabs(item->height_m - waypoint->height_m) <= UP_OR_DOWN_M);
}

/* An item must be at the route's next waypoint, or still at the waypoint that was passed last. */
static bool follow_route(const struct route *route, size_t *passed, const struct mission_item *item)
{
    if (*passed < route->length && is_at(item, &route->waypoints[*passed])) {
        ++*passed;
        return true;
    }
    return *passed > 0 && is_at(item, &route->waypoints[*passed - 1]);
}

static const char *judge_landing(enum order_kind kind, bool is_last_item, bool is_at_target)
{
    if (kind != ORDER_LAND || !is_at_target) {
        return "a vehicle may land only at a land order's target";
    }
    return is_last_item ? NULL : "a landing must be the last item";
}

/* The ground has cleared the order by a finer model than the vehicle's copy. So over terrain, this
 * refuses only a height that is wrong even if the lowest ground of the copy is beneath it. */
static bool is_too_low(const struct vehicle_config *config, struct geo_point place, double height_m)
{
    double ground_m = config->limits.has_terrain
                          ? config_ground_near(config, place, 0, height_m).low_m
                          : config->pad_height_m;

    return height_m < ground_m + LEAST_ABOVE_GROUND_M;
}

static const char *judge_height(const struct vehicle_config *config, struct geo_point here,
                                const struct mission_item *item)
{
    if (item->height_m > heights_ceiling_m(&config->limits)) {
        return "an item is above the ceiling";
    }
    if (is_too_low(config, item->command == MAV_CMD_NAV_TAKEOFF ? here : item->place,
                   item->height_m)) {
        return config->limits.has_terrain ? "an item is less than 5 m above the ground"
                                          : "an item is less than 5 m above this vehicle's pad";
    }
    return item->command == MAV_CMD_NAV_TAKEOFF &&
                   fabs(item->height_m - config_cruise_height_m(config)) > UP_OR_DOWN_M
               ? "a takeoff must be to this vehicle's own height"
               : NULL;
}

const char *envelope_judge_mission(const struct envelope *envelope,
                                   const struct cleared_flight *flight,
                                   const struct mission_item *items, size_t count)
{
    const struct autopilot *autopilot = envelope->autopilot;
    const struct route *route = &flight->route;
    enum order_kind kind = flight->order.kind;
    bool is_straight_down =
        items[0].command == MAV_CMD_NAV_LAND &&
        geo_distance_m(autopilot->state.place, items[0].place) <= SIDEWAYS_M + 1;
    const char *refusal = NULL;
    size_t passed = is_straight_down ? route->length : 0; /* waypoints of the route */

    if (envelope->separation->mission_refusal) {
        return envelope->separation->mission_refusal;
    }
    if (flight->has_result || kind == ORDER_WAIT) {
        return MUST_STAY;
    }
    if (flight->has_moved_in_space) {
        return HAS_LEFT_ROUTE;
    }
    if (autopilot->state.armed && autopilot->mode == FLIGHT_MODE_MISSION) {
        return "leave AUTO before an upload, or each item is flown as it arrives";
    }
    if (items[0].command != MAV_CMD_NAV_TAKEOFF && !is_straight_down) {
        return "a mission must begin with a takeoff, so that it climbs vertically";
    }
    if (kind == ORDER_LAND && items[count - 1].command != MAV_CMD_NAV_LAND) {
        return "a land order's mission must end with a landing";
    }
    for (const struct mission_item *item = items; !refusal && item < items + count; item++) {
        if (item->command != MAV_CMD_NAV_TAKEOFF && !follow_route(route, &passed, item)) {
            return "an item leaves the order's route";
        }
        refusal = item->command == MAV_CMD_NAV_LAND
                      ? judge_landing(kind, item + 1 == items + count, passed == route->length)
                      : judge_height(envelope->config, autopilot->state.place, item);
    }
    return refusal;
}

static const char *judge_land_mode(const struct envelope *envelope)
{
    const struct goal_progress progress = envelope->separation->progress(envelope->separation);

    if (progress.goal == GOAL_LANDING) {
        return progress.is_clear ? NULL : "LAND must wait for traffic.is_clear";
    }
    return autopilot_is_on_ground(envelope->autopilot) ? NULL
                                                       : "LAND is only for cancelling a take-off";
}

const char *envelope_judge_mode(const struct envelope *envelope,
                                const struct cleared_flight *flight, enum flight_mode mode)
{
    switch (mode) {
    case FLIGHT_MODE_GUIDED:
    case FLIGHT_MODE_HOLD:
        return NULL;
    case FLIGHT_MODE_MISSION:
        if (flight->has_result) {
            return "a vehicle that has reported must not move";
        }
        if (flight->has_moved_in_space) {
            return HAS_LEFT_ROUTE;
        }
        return flight->stage == STAGE_REWOUND
                   ? NULL
                   : "upload and rewind before AUTO, or an old item is flown";
    case FLIGHT_MODE_LAND:
        return judge_land_mode(envelope);
    default:
        return "the mode must be AUTO, GUIDED, BRAKE or LAND";
    }
}

const char *envelope_judge_goal(const struct envelope *envelope,
                                const struct cleared_flight *flight)
{
    const struct vehicle_config *config = envelope->config;
    const struct mesh_order *order = &flight->order;

    if (envelope->separation->goal_refusal) {
        return envelope->separation->goal_refusal;
    }
    if (order->kind == ORDER_LAND) {
        return NULL;
    }
    if (order->kind != ORDER_MEASURE || flight->has_result) {
        return MUST_STAY;
    }
    const struct mesh_waypoint *target = &order->route[order->route_length - 1];
    if (target->height_m <= heights_top_m(&config->limits) &&
        !is_too_low(config, target->point, target->height_m)) {
        return NULL;
    }
    return config->limits.has_terrain
               ? "the point is above shared-top, or less than 5 m above the ground"
               : "the point is above shared-top, or less than 5 m above the pad";
}

const char *envelope_judge_work(const struct cleared_flight *flight)
{
    return flight->order.kind == ORDER_MEASURE && !flight->has_result
               ? NULL
               : "only an order for work has a space";
}

/* The autopilot's own return climbs to the cruise height, or stays above it. */
static bool keeps_to_zones(const struct envelope *envelope, const struct mesh_waypoint *from,
                           const struct mesh_waypoint *to)
{
    double height_m =
        fmin(fmin(from->height_m, to->height_m), config_cruise_height_m(envelope->config));

    return !zones_find_near_line(&envelope->geofence->zones, from->point, to->point, height_m,
                                 ZONE_MARGIN_M - SPACE_SLACK_M);
}

const char *envelope_judge_move(const struct envelope *envelope,
                                const struct cleared_flight *flight,
                                const struct mesh_waypoint *from, const struct mesh_waypoint *to)
{
    const struct vehicle_config *config = envelope->config;
    const struct cleared_space space = space_of_order(&flight->order);

    if (space_distance_m(&space, to->point) > SPACE_SLACK_M) {
        return "is outside the order's space: see space.radius";
    }
    if (to->height_m < space.low_m - ROUNDING_M || to->height_m > space.high_m + ROUNDING_M) {
        return "is above or below the order's space: see space.low and high";
    }
    if (!space_contains_line(&space, from->point, to->point)) {
        return "is not in a straight line through the order's space";
    }
    if (to->height_m > heights_top_m(&config->limits) + ROUNDING_M ||
        is_too_low(config, to->point, to->height_m)) {
        return config->limits.has_terrain
                   ? "is above this vehicle's limit, or less than 5 m above the ground"
                   : "is above this vehicle's limit, or less than 5 m above its pad";
    }
    return keeps_to_zones(envelope, from, to) ? NULL
                                              : "leads too near the fence or a keep-out area";
}

const char *envelope_judge_arming(const struct envelope *envelope, enum order_kind kind)
{
    const struct autopilot *autopilot = envelope->autopilot;

    if (kind != ORDER_MEASURE && kind != ORDER_MANUAL) {
        return "only a measure order may arm";
    }
    if (kind == ORDER_MEASURE && !envelope->separation->may_launch(envelope->separation)) {
        return "arming must wait for traffic.steer and traffic.is_clear";
    }
    if (!(gauge_level_pct(&autopilot->gauge) > envelope->config->limits.reserve_pct)) {
        return "its battery is unknown, or down to the reserve";
    }
    if (envelope->geofence->hash && !geofence_is_enforced(envelope->geofence)) {
        return "the autopilot does not have the fence";
    }
    if (!planner_memory_is_enough(&autopilot->planner_memory)) {
        return "the autopilot has too little free memory to return round the zones";
    }
    if (!received_terrain_allows_take_off(envelope->terrain)) {
        return "it has not yet received and saved the site's terrain";
    }
    if (link_has_id_clash(&autopilot->link)) {
        return "another device has this computer's MAVLink system id: run bandada-vehicle check";
    }
    return parameters_are_safe(&autopilot->parameters)
               ? NULL
               : "the autopilot's failsafes are not set: run bandada-vehicle check";
}

const char *envelope_judge_take_off(const struct envelope *envelope)
{
    const struct goal_progress progress = envelope->separation->progress(envelope->separation);

    return progress.goal == GOAL_POINT && progress.is_clear
               ? NULL
               : "a take-off must wait for traffic.steer and traffic.is_clear";
}
