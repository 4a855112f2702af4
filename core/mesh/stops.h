/* The stops that the ground has not been able to deliver. The beacon lists them, and vehicles
 * repeat the list in their statuses, so that it reaches a vehicle that cannot hear the ground. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum stop_kind { STOP_HOLD, STOP_RECALL, STOP_LAND, STOP_KIND_COUNT };

struct mesh_stops {
    int64_t beacon_ms; /* the stamp of the beacon that had this list; 0 if there is no list */
    uint64_t vehicles[STOP_KIND_COUNT]; /* bit N is set for vehicle N */
};

static inline bool stops_are_empty(const struct mesh_stops *stops)
{
    return !(stops->vehicles[STOP_HOLD] | stops->vehicles[STOP_RECALL] |
             stops->vehicles[STOP_LAND]);
}
