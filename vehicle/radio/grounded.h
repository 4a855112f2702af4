/* The other aircraft that this vehicle knows to be on the ground, parked or fallen. */
#pragma once

#include "core/geo/plane.h"
#include "vehicle/radio/neighbours.h"

/* The aircraft are offsets from the place where this vehicle would land. */
struct grounded {
    struct plane plane;
    struct {
        struct geo_offset at;
        double doubt_m;
    } list[MESH_MAX_SLOTS];
    size_t count;
    bool is_in_the_way;
};

/* Leaves out an aircraft that has been silent since `landed_ms`, when this vehicle was last on the
 * ground itself, because that aircraft may have been carried away. */
void grounded_gather(struct grounded *grounded, const struct neighbours *neighbours,
                     struct geo_point target, int64_t landed_ms);
