/* The terrain's part of the limits on manual control. No autopilot knows the terrain, so each limit
 * leaves room for the aircraft to fly on at its last velocity after this computer has died. */
#pragma once

#include "vehicle/separation/surroundings.h"

/* Whether the vehicle is high enough to move sideways at all. */
bool terrain_limits_is_clear_of_ground(const struct surroundings *around);

/* Returns what forbids this level velocity, or NULL. */
const char *terrain_limits_find_obstacle(const struct surroundings *around,
                                         struct geo_offset velocity_m_s);

/* Tightens the floor and the ceiling for the ground on the way to a stop from this velocity. */
void terrain_limits_bound_height(const struct surroundings *around, struct geo_offset velocity_m_s,
                                 struct height_bound *floor, struct height_bound *ceiling);
