/* The other vehicles, as this one has heard them. */
#pragma once

#include "core/mesh/message.h"

struct neighbour {
    uint32_t id; /* 0 if it has never been heard */
    int64_t heard_ms;
    struct mesh_position position;
    struct mesh_intent intent;
    struct mesh_traffic traffic;
};

struct vehicle;

void neighbours_hear(struct vehicle *vehicle, const struct mesh_status *status);

/* For one that fell silent while we were not listening. */
void neighbours_hear_of(struct vehicle *vehicle, const struct mesh_last_known *last_known);

/* For a loop from NULL to NULL. In layers, one that has been silent for longer than any return is
 * left out. */
const struct neighbour *neighbours_next(const struct vehicle *vehicle,
                                        const struct neighbour *last);

#define FOR_EACH_NEIGHBOUR(each, vehicle)                                                          \
    for (const struct neighbour *(each) = NULL; ((each) = neighbours_next((vehicle), (each)));)
