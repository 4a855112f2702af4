#include "core/mavlink/fence_items.h"

#include "core/mavlink/flight_state.h"

static enum mav_command command_for(const struct zone *zone)
{
    if (zone->radius_m > 0) {
        return zone->is_fence ? MAV_CMD_NAV_FENCE_CIRCLE_INCLUSION
                              : MAV_CMD_NAV_FENCE_CIRCLE_EXCLUSION;
    }
    return zone->is_fence ? MAV_CMD_NAV_FENCE_POLYGON_VERTEX_INCLUSION
                          : MAV_CMD_NAV_FENCE_POLYGON_VERTEX_EXCLUSION;
}

static void add_zone(struct fence_items *items, const struct zones *zones, const struct zone *zone)
{
    for (size_t i = 0; i < zone->corner_count; i++, items->count++) {
        struct geo_point corner = zones->places[zone->first_corner + i];
        items->list[items->count] = (struct mavlink_mission_item_int){
            .seq = (uint16_t)items->count,
            .command = command_for(zone),
            .param1 = zone->radius_m > 0 ? (float)zone->radius_m : (float)zone->corner_count,
            .x = mavlink_from_degrees(corner.latitude_deg),
            .y = mavlink_from_degrees(corner.longitude_deg),
            .mission_type = MAV_MISSION_TYPE_FENCE,
        };
    }
}

struct fence_items fence_items_of(const struct zones *zones)
{
    struct fence_items items = { 0 };

    FOR_EACH_ZONE (zone, zones) {
        add_zone(&items, zones, zone);
    }
    return items;
}

bool fence_items_to_zones(const struct fence_items *items, struct zones *zones)
{
    struct geo_point corners[ZONES_MAX_CORNERS];
    struct error err;

    *zones = (struct zones){ 0 };
    for (size_t i = 0; i < items->count; i++) {
        corners[i] = mavlink_to_place(items->list[i].x, items->list[i].y);
    }
    for (size_t first = 0; first < items->count;) {
        const struct mavlink_mission_item_int *item = &items->list[first];
        bool is_circle = item->command >= MAV_CMD_NAV_FENCE_CIRCLE_INCLUSION;
        double corner_count = is_circle ? 1 : item->param1;
        if (!(corner_count >= 1 && corner_count <= (double)(items->count - first))) {
            return false;
        }
        const struct zone zone = {
            .is_fence = item->command == MAV_CMD_NAV_FENCE_POLYGON_VERTEX_INCLUSION ||
                        item->command == MAV_CMD_NAV_FENCE_CIRCLE_INCLUSION,
            .radius_m = is_circle ? item->param1 : 0,
            .top_m = INFINITY,
            .corner_count = (size_t)corner_count,
        };
        if (!zones_add(zones, zone, corners + first, &err)) {
            return false;
        }
        first += zone.corner_count;
    }
    return true;
}

uint8_t mavlink_mission_type(const struct mavlink_message *message)
{
    switch (message->id) {
    case MAVLINK_MISSION_COUNT:
        return message->as.mission_count.mission_type;
    case MAVLINK_MISSION_REQUEST:
    case MAVLINK_MISSION_REQUEST_INT:
        return message->as.mission_request.mission_type;
    case MAVLINK_MISSION_ITEM_INT:
        return message->as.mission_item_int.mission_type;
    case MAVLINK_MISSION_ACK:
        return message->as.mission_ack.mission_type;
    default:
        return MAV_MISSION_TYPE_MISSION;
    }
}
