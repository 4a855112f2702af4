/* Tracks who has heard this vehicle. Every status says how old its sender's latest status from each
 * other vehicle is. From those ages, this vehicle knows which of its own statuses each neighbour
 * has seen. A status is identified by the number of the radio cycle in which it was sent. */
#pragma once

#include "vehicle/radio/neighbours.h"

/* A neighbour is not waited for once it has been silent, or has acknowledged nothing, this long. */
enum { ACKNOWLEDGEMENTS_TIMEOUT_MS = 5500 };

struct acknowledgement {
    int64_t heard_ms;
    int64_t heard_cycle;      /* of the neighbour's latest status that this vehicle has */
    int64_t acked_cycle;      /* of this vehicle's latest status that the neighbour has */
    int64_t waiting_since_ms; /* when acked_cycle last rose, or the neighbour's silence ended */
};

struct acknowledgements {
    const struct vehicle_config *config;
    const struct vehicle_clock *clock;
    const struct neighbours *neighbours;

    struct acknowledgement by_id[MESH_MAX_SLOTS];
    int64_t ground_acked_cycle; /* the ground has seen a status from this cycle or a later cycle */
    int64_t latest_ms;          /* of any acknowledgement; at first, when this program started */
    int64_t unbroken_since_ms;  /* when the present run of acknowledgements began; 0 before any */
};

void acknowledgements_init(struct acknowledgements *acks, const struct vehicle_config *config,
                           const struct vehicle_clock *clock, const struct neighbours *neighbours);

void acknowledgements_hear_status(struct acknowledgements *acks, const struct mesh_status *status);

/* Call when a beacon says that the ground hears this vehicle. */
void acknowledgements_hear_ground(struct acknowledgements *acks);

/* Fills in the status ages, which are this vehicle's acknowledgements to the others. */
void acknowledgements_describe(const struct acknowledgements *acks, struct mesh_status *status);

/* The functions below take `is_only_vehicle` from the swarm's order. A vehicle that is alone, and
 * has never heard a neighbour, needs no acknowledgements. */

/* How long ago anybody last acknowledged this vehicle. */
int64_t acknowledgements_missing_ms(const struct acknowledgements *acks, bool is_only_vehicle);

/* Whether this vehicle is heard, and has listened for long enough to know what the others are
 * doing. If not, a neighbour's silence may be a fault of this vehicle's own radio. */
bool acknowledgements_are_steady(const struct acknowledgements *acks, bool is_only_vehicle);

#define ACKNOWLEDGEMENTS_FROM_ALL UINT64_MAX

/* Whether every neighbour that is waited for has seen a status from `cycle` or a later cycle. Bit N
 * of `awaited` is for vehicle N. */
bool acknowledgements_cover(const struct acknowledgements *acks, int64_t cycle, uint64_t awaited,
                            bool is_only_vehicle);
