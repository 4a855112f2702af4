#include "vehicle/sim/arducopter/fence.h"

enum { FENCE_OF_SHAPES = 1 << 2, PLANNER_DIJKSTRA = 2 };

static struct geo_point place_of(const struct copter *copter, struct vector position_m)
{
    return geo_moved(copter->config.pad, (struct geo_offset){ position_m.north, position_m.east });
}

static bool is_enabled(const struct copter *copter)
{
    return copter->parameters[FENCE_ENABLE] == 1 &&
           ((int)copter->parameters[FENCE_TYPE] & FENCE_OF_SHAPES) && copter->fence.zones.count > 0;
}

static enum mav_mission_result store(struct copter *copter)
{
    struct copter_fence *fence = &copter->fence;
    struct zones zones;

    if (!fence_items_to_zones(&fence->arriving, &zones)) {
        return MAV_MISSION_ERROR;
    }
    router_free(fence->router);
    fence->zones = zones;
    /* ArduCopter keeps its margin at a corner, but accepts any straight line that does not touch an
     * edge. */
    fence->router =
        router_with_margins(&zones, 0, (struct margins){ 0.1, copter->parameters[OA_MARGIN_MAX] });
    return MAV_MISSION_ACCEPTED;
}

static void acknowledge(struct copter *copter, struct mavlink_address to,
                        enum mav_mission_result result)
{
    const struct mavlink_mission_ack ack = { to.system, to.component, result,
                                             MAV_MISSION_TYPE_FENCE };

    copter->fence.expected_count = 0;
    mavlink_send(&copter->writer,
                 &(struct mavlink_message){ MAVLINK_MISSION_ACK, .as.mission_ack = ack });
}

bool copter_fence_receive(struct copter *copter, const struct mavlink_message *message)
{
    struct fence_items *arriving = &copter->fence.arriving;
    struct mavlink_address sender = message->sender;
    size_t *expected = &copter->fence.expected_count;
    bool is_stored = false;

    if (message->id == MAVLINK_MISSION_COUNT) {
        arriving->count = 0;
        *expected = message->as.mission_count.count;
    } else if (message->id == MAVLINK_MISSION_ITEM_INT && arriving->count < *expected &&
               message->as.mission_item_int.seq == arriving->count) {
        arriving->list[arriving->count++] = message->as.mission_item_int;
    } else {
        return false;
    }
    if (*expected > ZONES_MAX_CORNERS) {
        acknowledge(copter, sender, MAV_MISSION_NO_SPACE);
    } else if (arriving->count == *expected) {
        enum mav_mission_result result = store(copter);
        acknowledge(copter, sender, result);
        is_stored = result == MAV_MISSION_ACCEPTED;
    } else {
        const struct mavlink_mission_request request = { (uint16_t)arriving->count, sender.system,
                                                         sender.component, MAV_MISSION_TYPE_FENCE };
        mavlink_send(&copter->writer, &(struct mavlink_message){ MAVLINK_MISSION_REQUEST,
                                                                 .as.mission_request = request });
    }
    return is_stored;
}

bool copter_fence_is_breached(const struct copter *copter)
{
    return is_enabled(copter) &&
           zones_edge_distance_m(&copter->fence.zones,
                                 place_of(copter, copter->sensors.estimate.position_m), 0) < 0;
}

bool copter_fence_plan_return(struct copter *copter)
{
    bool avoids = is_enabled(copter) && copter->parameters[OA_TYPE] == PLANNER_DIJKSTRA;
    struct router *router = avoids ? copter->fence.router : NULL;
    struct geo_point here = place_of(copter, copter->sensors.estimate.position_m);
    struct geo_point home = place_of(copter, copter->home_m);
    struct route_size route = router_measure(router, here, home);

    copter->turns_flown = 0;
    copter->turn_count = route.turn_count;
    router_list_turns(router, here, home, copter->turns);
    return !isinf(route.length_m) && !(avoids && copter_fence_is_breached(copter));
}
