#include "vehicle/sim/arducopter/navigation.h"

#include <math.h>

#include "vehicle/sim/arducopter/fence.h"

static const double WAYPOINT_RADIUS_M = 2;
static const double TAKEOFF_TOLERANCE_M = 0.3;
static const double FINAL_DESCENT_FROM_M = 10;
static const double FINAL_DESCENT_M_S = 0.5;
static const double LOW_THROTTLE_SINK_M_S = 2.5;
static const double BRAKING_M_S2 = 2.5;
static const double BACK_ON_LINE_S = 3;
enum { RETURN_PAUSE_MS = 5000 };

static const struct vector HOLD = { 0 };

/* A latitude and longitude of 0 mean the current position, and a height of 0 means the current
 * height. */
static struct vector target_of(const struct copter *copter,
                               const struct mavlink_mission_item_int *item)
{
    struct vector target = copter->sensors.estimate.position_m;

    if ((item->x || item->y) && item->command != MAV_CMD_NAV_TAKEOFF) {
        struct geo_offset offset =
            geo_between(copter->config.pad, mavlink_to_place(item->x, item->y));
        target.north = offset.north_m;
        target.east = offset.east_m;
    }
    if (item->z != 0 && item->command != MAV_CMD_NAV_LAND) {
        target.up = item->frame == MAV_FRAME_GLOBAL ? item->z - copter->config.pad_altitude_m
                                                    : item->z + copter->home_m.up;
    }
    return target;
}

void copter_navigation_begin_leg(struct copter *copter)
{
    copter->current_item = copter->current_item ? copter->current_item : 1;
    copter->leg = (struct leg){ 0 };
    if (copter->current_item < copter->item_count) {
        const struct mavlink_mission_item_int *item = &copter->items[copter->current_item];
        copter->leg = (struct leg){ .command = item->command, .target = target_of(copter, item) };
    }
}

/* RTL climbs from its stopping point if the aircraft is low and far from home, crosses at that
 * height, and lands where the aircraft was armed. */
void copter_navigation_begin_return(struct copter *copter)
{
    const struct vector velocity = copter->sensors.estimate.velocity_m_s;
    double stopping_s = hypot(velocity.north, velocity.east) / (2 * BRAKING_M_S2);
    double distance_m = airframe_level_distance_m(&copter->sensors.estimate, copter->home_m);
    double height_m = fmin(copter->parameters[RTL_ALT] / MAVLINK_CM_PER_M,
                           copter->parameters[RTL_CONE_SLOPE] * distance_m);

    copter->leg =
        (struct leg){ MAV_CMD_NAV_TAKEOFF, .target = copter->sensors.estimate.position_m };
    copter->leg.target.north += stopping_s * velocity.north;
    copter->leg.target.east += stopping_s * velocity.east;
    copter->leg.target.up = fmax(copter->leg.target.up, copter->home_m.up + height_m);
}

static void continue_return(struct copter *copter)
{
    bool turns = copter->turns_flown < copter->turn_count;
    struct geo_offset next =
        turns ? geo_between(copter->config.pad, copter->turns[copter->turns_flown++])
              : (struct geo_offset){ copter->home_m.north, copter->home_m.east };

    copter->leg.command = turns ? MAV_CMD_NAV_WAYPOINT : MAV_CMD_NAV_LAND;
    copter->leg.target.north = next.north_m;
    copter->leg.target.east = next.east_m;
}

static void head_home(struct copter *copter)
{
    if (copter_fence_plan_return(copter)) {
        continue_return(copter);
    } else {
        copter->leg =
            (struct leg){ MAV_CMD_NAV_LOITER_UNLIM, .target = copter->sensors.estimate.position_m };
    }
}

void copter_navigation_replan_return(struct copter *copter)
{
    if (copter->mode == COPTER_RTL && copter->leg.command != MAV_CMD_NAV_TAKEOFF &&
        !copter->leg.descending) {
        copter->leg.has_line = false;
        head_home(copter);
    }
}

static void finish_leg(struct copter *copter)
{
    if (copter->mode == COPTER_RTL) {
        (copter->leg.command == MAV_CMD_NAV_TAKEOFF ? head_home : continue_return)(copter);
        return;
    }
    mavlink_send(&copter->writer, &(struct mavlink_message){
                                      .id = MAVLINK_MISSION_ITEM_REACHED,
                                      .as.mission_item_reached.seq = copter->current_item,
                                  });
    if (copter->current_item + 1 < copter->item_count) {
        copter->current_item++;
        copter_navigation_begin_leg(copter);
    } else {
        copter->leg.command = MAV_CMD_NAV_LOITER_UNLIM;
    }
}

static bool leg_is_flown(const struct copter *copter)
{
    const struct leg *leg = &copter->leg;

    if (leg->command == MAV_CMD_NAV_TAKEOFF) {
        return copter->sensors.estimate.position_m.up >= leg->target.up - TAKEOFF_TOLERANCE_M &&
               (copter->mode != COPTER_RTL ||
                airframe_level_distance_m(&copter->sensors.estimate, leg->target) <=
                    WAYPOINT_RADIUS_M);
    }
    return leg->command == MAV_CMD_NAV_WAYPOINT &&
           airframe_distance_m(&copter->sensors.estimate, leg->target) <= WAYPOINT_RADIUS_M;
}

static struct vector descend_over(const struct copter *copter, struct vector spot)
{
    const struct airframe *airframe = &copter->sensors.estimate;

    spot.up = airframe->position_m.up;

    struct vector velocity = airframe_velocity_towards(airframe, spot);
    velocity.up = spot.up - copter->home_m.up > FINAL_DESCENT_FROM_M ? -AIRFRAME_DESCENT_M_S
                                                                     : -FINAL_DESCENT_M_S;
    return velocity;
}

static struct vector land(const struct copter *copter)
{
    struct vector velocity = descend_over(copter, copter->sensors.estimate.position_m);

    velocity.up = copter->now_ms < copter->land_pause_until_ms ? 0 : velocity.up;
    return copter->lands_adrift ? airframe_drifting_velocity(&copter->airframe, velocity.up)
                                : velocity;
}

/* A turn carries the aircraft off the next leg's line, and ArduCopter steers back onto that line.
 */
static struct vector follow_leg(const struct airframe *airframe, const struct leg *leg)
{
    struct vector velocity = airframe_velocity_towards(airframe, leg->target);
    double north_m = leg->target.north - leg->from.north;
    double east_m = leg->target.east - leg->from.east;
    double length_m = hypot(north_m, east_m);

    if (leg->has_line && length_m > WAYPOINT_RADIUS_M) {
        double right_m = ((airframe->position_m.east - leg->from.east) * north_m -
                          (airframe->position_m.north - leg->from.north) * east_m) /
                         length_m;
        velocity.north += right_m / BACK_ON_LINE_S * east_m / length_m;
        velocity.east -= right_m / BACK_ON_LINE_S * north_m / length_m;
    }
    return velocity;
}

static struct vector fly_mission(struct copter *copter)
{
    const struct airframe *airframe = &copter->sensors.estimate;
    struct leg *leg = &copter->leg;

    if (leg_is_flown(copter)) {
        const struct leg flown = *leg;
        finish_leg(copter);
        /* RTL's way home begins at its stopping point, which the aircraft may overshoot. */
        leg->has_line = flown.command == MAV_CMD_NAV_WAYPOINT || copter->mode == COPTER_RTL;
        leg->from = flown.target;
    }
    if (leg->command == MAV_CMD_NAV_LAND &&
        airframe_level_distance_m(airframe, leg->target) <= WAYPOINT_RADIUS_M) {
        int64_t pause_ms = copter->mode == COPTER_RTL ? RETURN_PAUSE_MS : 0;
        leg->descend_ms = leg->descend_ms ? leg->descend_ms : copter->now_ms + pause_ms;
        leg->descending = copter->now_ms >= leg->descend_ms;
    }
    if (leg->descending) {
        return descend_over(copter, leg->target);
    }
    return leg->command ? follow_leg(airframe, leg) : HOLD;
}

static struct vector follow_guidance(const struct copter *copter)
{
    const struct guidance *guidance = &copter->guidance;
    struct vector above = copter->sensors.estimate.position_m;

    if (guidance->is_taking_off) {
        above.up = guidance->takeoff_to_m;
        return airframe_velocity_towards(&copter->sensors.estimate, above);
    }
    if (guidance->has_position) {
        return airframe_velocity_towards(&copter->sensors.estimate, guidance->position_m);
    }
    return copter->now_ms < guidance->until_ms ? guidance->velocity_m_s : HOLD;
}

struct vector copter_navigation_wanted_velocity(struct copter *copter)
{
    switch (copter->mode) {
    case COPTER_AUTO:
    case COPTER_RTL:
        return fly_mission(copter);
    case COPTER_GUIDED:
        return follow_guidance(copter);
    case COPTER_LAND:
        return land(copter);
    case COPTER_STABILIZE:
    case COPTER_LOITER:
        /* These modes follow the throttle stick, and the simulator has no pilot to hold it up. */
        return (struct vector){ .up = -LOW_THROTTLE_SINK_M_S };
    default:
        return HOLD;
    }
}
