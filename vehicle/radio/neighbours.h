/* The latest that this vehicle has heard about each of the other vehicles. */
#pragma once

#include "vehicle/common/config.h"
#include "vehicle/radio/descents.h"
#include "vehicle/radio/vehicle_clock.h"

static const int64_t NEIGHBOURS_FOREVER_MS = INT64_MAX;

struct neighbour {
    uint32_t id; /* 0 if this vehicle has never been heard */
    int64_t heard_ms;
    int64_t remember_ms; /* counted from heard_ms */
    bool is_flying;
    struct mesh_position position;
    struct geo_point pad;
    struct mesh_intent intent;   /* in layers */
    struct mesh_traffic traffic; /* where heights are shared */
    double longest_route_m;      /* for heights_returning_s, as things stood at heard_ms */
    bool is_guess;               /* only its pad is known, from a ground that has restarted */
};

struct neighbours {
    const struct vehicle_config *config;
    const struct vehicle_clock *clock;

    struct neighbour by_id[MESH_MAX_SLOTS];
    double own_route_m;
    struct heard_descent descents[MESH_MAX_SLOTS]; /* by id */
};

void neighbours_init(struct neighbours *neighbours, const struct vehicle_config *config,
                     const struct vehicle_clock *clock);

/* A neighbour may wait for this vehicle's return, so its own return depends on this length. */
void neighbours_note_own_route(struct neighbours *neighbours, double route_m);

/* The status must be from another vehicle that has a slot. The separation fills in what the status
 * lacks, finds the pad, and decides for how long the neighbour is remembered if it falls silent. */
void neighbours_hear(struct neighbours *neighbours, const struct mesh_status *status,
                     struct geo_point pad, int64_t remember_ms);

/* Call for every status of another vehicle, even if the status has no good position. */
void neighbours_hear_descent(struct neighbours *neighbours, const struct mesh_status *status);

/* The ground passes on the last known state of a silent vehicle, because this vehicle may not have
 * been listening when that vehicle last transmitted. */
void neighbours_hear_last_known(struct neighbours *neighbours,
                                const struct mesh_last_known *last_known);

/* Whether a silent vehicle may still be in the shared heights, at a place that nobody remembers. */
bool neighbours_may_be_anywhere(const struct neighbours *neighbours);

/* Returns the first neighbour if `previous` is NULL, and NULL after the last. It skips a
 * neighbour that has been silent for its remember_ms. */
const struct neighbour *neighbours_next(const struct neighbours *neighbours,
                                        const struct neighbour *previous);

#define FOR_EACH_NEIGHBOUR(each, neighbours)                                                       \
    for (const struct neighbour *(each) = NULL; ((each) = neighbours_next((neighbours), (each)));)
