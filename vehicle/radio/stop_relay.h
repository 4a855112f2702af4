/* Keeps the newest list of stops that this vehicle has heard, from the ground or from a neighbour,
 * and passes it on. Lists are ordered by the stamps of the beacons that they came from. The
 * ground's clock outlasts a restart, so no list can replace a later one. */
#pragma once

#include "vehicle/common/config.h"
#include "vehicle/radio/vehicle_clock.h"

struct stop_relay {
    const struct vehicle_config *config;
    const struct vehicle_clock *clock;

    struct mesh_stops newest;
    int64_t ordered_ms;   /* the stamp of the ground's latest order to this vehicle */
    bool owes_correction; /* a neighbour repeats stops that have since been withdrawn */
};

void stop_relay_init(struct stop_relay *relay, const struct vehicle_config *config,
                     const struct vehicle_clock *clock);

void stop_relay_hear(struct stop_relay *relay, const struct mesh_stops *stops);

/* An order for work overrides every list from before the order. */
void stop_relay_hear_order(struct stop_relay *relay, const struct mesh_order *order,
                           int64_t stamp_ms);

/* Whether the ground's latest word to this vehicle is a stop of this kind. */
bool stop_relay_asks(const struct stop_relay *relay, enum stop_kind kind);

/* The list for the next status, which is zeroed if there is nothing to pass on. */
struct mesh_stops stop_relay_take_list(struct stop_relay *relay);
