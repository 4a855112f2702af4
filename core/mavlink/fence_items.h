/* Converts between zones and the items of MAVLink's fence list. A fence item has no top height. */
#pragma once

#include "core/geo/zones.h"
#include "core/mavlink/frame.h"

struct fence_items {
    struct mavlink_mission_item_int list[ZONES_MAX_CORNERS];
    size_t count;
};

struct fence_items fence_items_of(const struct zones *zones);

/* Returns false unless the items make complete, valid shapes. */
bool fence_items_to_zones(const struct fence_items *items, struct zones *zones);

/* The mission_type of a message that is part of an upload or a download. For any other message it
 * is MAV_MISSION_TYPE_MISSION. */
uint8_t mavlink_mission_type(const struct mavlink_message *message);
