/* The other vehicles, as this one has heard them. */
#pragma once

#include "core/mesh/message.h"

struct neighbour {
    uint32_t id; /* 0 if it has never been heard */
    int64_t heard_ms;
    struct mesh_position position;
    struct geo_offset velocity_m_s;
    struct mesh_intent intent;
};

struct vehicle;

void neighbours_hear(struct vehicle *vehicle, const struct mesh_message *message);

/* For a loop from NULL to NULL. One that has been silent for longer than any return is left out. */
const struct neighbour *neighbours_next(const struct vehicle *vehicle,
                                        const struct neighbour *last);

#define FOR_EACH_NEIGHBOUR(each, vehicle)                                                          \
    for (const struct neighbour *(each) = NULL; ((each) = neighbours_next((vehicle), (each)));)
