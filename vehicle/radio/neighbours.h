/* The latest that this vehicle has heard about each of the other vehicles. */
#pragma once

#include "vehicle/common/config.h"
#include "vehicle/radio/vehicle_clock.h"

struct neighbour {
    uint32_t id; /* 0 if this vehicle has never been heard */
    int64_t heard_ms;
    struct mesh_position position;
    struct mesh_intent intent;   /* in layers */
    struct mesh_traffic traffic; /* where heights are shared */
};

struct neighbours {
    const struct vehicle_config *config;
    const struct vehicle_clock *clock;

    struct neighbour by_id[MESH_MAX_SLOTS];
};

void neighbours_init(struct neighbours *neighbours, const struct vehicle_config *config,
                     const struct vehicle_clock *clock);

/* The status must be from another vehicle that has a slot. */
void neighbours_hear(struct neighbours *neighbours, const struct mesh_status *status);

/* The ground passes on the last known state of a silent vehicle, because this vehicle may not have
 * been listening when that vehicle last transmitted. */
void neighbours_hear_last_known(struct neighbours *neighbours,
                                const struct mesh_last_known *last_known);

/* Returns the first neighbour if `previous` is NULL, and NULL after the last. In layers, it skips a
 * neighbour that has been silent for longer than any return takes. */
const struct neighbour *neighbours_next(const struct neighbours *neighbours,
                                        const struct neighbour *previous);

#define FOR_EACH_NEIGHBOUR(each, neighbours)                                                       \
    for (const struct neighbour *(each) = NULL; ((each) = neighbours_next((neighbours), (each)));)
