/* Zones as the items of MAVLink's fence list, which have no tops. */
#pragma once

#include "core/geo/zones.h"
#include "core/mavlink/frame.h"

struct fence_items {
    struct mavlink_mission_item_int list[ZONES_MOST_CORNERS];
    size_t count;
};

struct fence_items fence_items_of(const struct zones *zones);

/* False unless they make whole, sound shapes. */
bool fence_items_to_zones(const struct fence_items *items, struct zones *zones);

/* MAV_MISSION_TYPE_FENCE for a step in the transfer of a fence, and otherwise 0. */
uint8_t mavlink_mission_type(const struct mavlink_message *message);
