#include "vehicle/safety/envelope.h"

#include <math.h>

static const double SIDEWAYS_M = 2;
static const double UP_OR_DOWN_M = 1;
static const double OFF_THE_GROUND_M = 5;

static bool is_at(const struct mission_item *item, const struct mesh_waypoint *waypoint)
{
    return geo_distance_m(item->place, waypoint->point) <= SIDEWAYS_M &&
           (item->command == MAV_CMD_NAV_LAND ||
            fabs(item->height_m - waypoint->height_m) <= UP_OR_DOWN_M);
}

/* An item is at the route's next waypoint, or else still at the last one that was passed. */
static bool follow_route(const struct route *route, size_t *passed, const struct mission_item *item)
{
    if (*passed < route->length && is_at(item, &route->waypoints[*passed])) {
        ++*passed;
        return true;
    }
    return *passed > 0 && is_at(item, &route->waypoints[*passed - 1]);
}

static const char *judge_landing(const struct vehicle *vehicle, bool is_last_item,
                                 bool is_at_target)
{
    if (vehicle->order.kind != ORDER_LAND || !is_at_target) {
        return "a vehicle lands only at a land order's target";
    }
    return is_last_item ? NULL : "nothing follows a landing";
}

static const char *judge_height(const struct vehicle *vehicle, const struct mission_item *item)
{
    if (item->height_m > vehicle->config.limits.ceiling_m) {
        return "an item is above the ceiling";
    }
    if (item->height_m < vehicle->config.pad_height_m + OFF_THE_GROUND_M) {
        return "an item is less than 5 m above this vehicle's pad";
    }
    return item->command == MAV_CMD_NAV_TAKEOFF &&
                   fabs(item->height_m - vehicle_own_height_m(vehicle)) > UP_OR_DOWN_M
               ? "a takeoff is not at this vehicle's own height"
               : NULL;
}

const char *envelope_judge_mission(const struct vehicle *vehicle, const struct mission_item *items,
                                   size_t count)
{
    const struct mesh_order *order = &vehicle->order;
    const struct route *route = &vehicle->protocol.route;
    const struct flight_state *state = &vehicle->autopilot.state;
    bool is_straight_down = items[0].command == MAV_CMD_NAV_LAND &&
                            geo_distance_m(state->place, items[0].place) <= SIDEWAYS_M + 1;
    const char *fault = NULL;
    size_t passed = is_straight_down ? route->length : 0; /* how many of its waypoints */

    if (vehicle->config.limits.shares_heights) {
        return "where vehicles share heights, traffic.steer takes the place of a mission";
    }
    if (vehicle->has_result || order->kind == ORDER_WAIT) {
        return "a vehicle that waits, or has reported, stays where it is";
    }
    if (state->armed && state->mode == COPTER_AUTO) {
        return "leave AUTO before an upload, or each item is flown as it arrives";
    }
    if (items[0].command != MAV_CMD_NAV_TAKEOFF && !is_straight_down) {
        return "a mission begins with a takeoff, so that the climb is on the spot";
    }
    if (order->kind == ORDER_LAND && items[count - 1].command != MAV_CMD_NAV_LAND) {
        return "a land order's mission ends with a landing";
    }
    for (const struct mission_item *item = items; !fault && item < items + count; item++) {
        if (item->command != MAV_CMD_NAV_TAKEOFF && !follow_route(route, &passed, item)) {
            return "an item leaves the order's route";
        }
        fault = item->command == MAV_CMD_NAV_LAND
                    ? judge_landing(vehicle, item + 1 == items + count, passed == route->length)
                    : judge_height(vehicle, item);
    }
    return fault;
}

const char *envelope_judge_mode(const struct vehicle *vehicle, enum copter_mode mode)
{
    switch (mode) {
    case COPTER_GUIDED:
    case COPTER_BRAKE:
        return NULL;
    case COPTER_AUTO:
        if (vehicle->has_result) {
            return "a vehicle that has reported stays where it is";
        }
        return vehicle->protocol.stage == STAGE_REWOUND
                   ? NULL
                   : "upload and rewind before AUTO, or an old item is flown";
    case COPTER_LAND:
        if (vehicle->steering.goal.kind == GOAL_LANDING) {
            return steering_is_clear(vehicle) ? NULL : "LAND must wait for traffic.is_clear";
        }
        return vehicle->autopilot.state.landed_state == MAV_LANDED_STATE_ON_GROUND
                   ? NULL
                   : "LAND is only for calling off a take-off";
    default:
        return "the mode must be AUTO, GUIDED, BRAKE or LAND";
    }
}

const char *envelope_judge_arming(const struct vehicle *vehicle)
{
    const struct autopilot *autopilot = &vehicle->autopilot;

    if (vehicle->order.kind != ORDER_MEASURE && vehicle->order.kind != ORDER_MANUAL) {
        return "only a measure order arms";
    }
    if (vehicle->config.limits.shares_heights && vehicle->order.kind == ORDER_MEASURE &&
        !steering_is_clear(vehicle)) {
        return "arming must wait for traffic.steer and traffic.is_clear";
    }
    if (!(autopilot->state.battery_pct > vehicle->config.limits.reserve_pct)) {
        return "its battery is unknown, or down to the reserve";
    }
    if (vehicle->fence.hash && !fence_is_enforced(vehicle)) {
        return "the autopilot has not taken the fence";
    }
    return parameters_are_safe(&autopilot->parameters, autopilot->writer.self)
               ? NULL
               : "the autopilot's failsafes are not set: run bandada-vehicle check";
}

const char *envelope_judge_take_off(const struct vehicle *vehicle)
{
    return vehicle->steering.goal.kind == GOAL_POINT && steering_is_clear(vehicle)
               ? NULL
               : "a take-off must wait for traffic.steer and traffic.is_clear";
}
