/* Keeps a vehicle under manual control clear of its flying neighbours, in layers. The functions
 * implement the members of struct separation that have similar names. */
#pragma once

#include "vehicle/separation/surroundings.h"

bool layers_manual_is_spot_clear(const struct surroundings *around, const struct neighbour *other,
                                 struct geo_offset spot);
void layers_manual_bound_height(const struct surroundings *around, const struct neighbour *other,
                                struct height_bound *floor, struct height_bound *ceiling);
