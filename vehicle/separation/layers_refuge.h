/* In layers, judges a vehicle's place against the columns of neighbours that are coming down
 * unbidden (radio/descents.h), and finds a place outside them. Offsets are from the vehicle. */
#pragma once

#include "vehicle/separation/surroundings.h"

/* The columns that reach down through this vehicle's height. Only the first few neighbours count if
 * very many come down at once. */
struct threats {
    struct descent_column columns[4 * DESCENT_MAX_COLUMNS];
    size_t count;
};

/* `low_m` is the lowest height that the vehicle is about to use. */
void layers_refuge_find_threats(const struct neighbours *neighbours, struct geo_point here,
                                double low_m, struct threats *threats);

/* By how much the line misses the nearest column, beyond the distance that two aircraft must keep.
 * It is negative if the line is too near. */
double layers_refuge_room_m(const struct threats *threats, struct geo_offset from,
                            struct geo_offset to);

/* Returns the best place to fly to, level and in a straight line, for a vehicle that would come to
 * rest at `stop`. The line keeps clear of the zones and of the other vehicles. The result is `stop`
 * if no place is better. `chosen` is the previous result, which is kept unless it is much worse. */
struct geo_offset layers_refuge_find(const struct surroundings *around,
                                     const struct threats *threats, struct geo_offset stop,
                                     struct geo_offset chosen);
