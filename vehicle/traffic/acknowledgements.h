/* Who hears us. Each status says how old the latest is that its sender has from every other
 * vehicle, so we know which of ours each neighbour has seen. */
#pragma once

#include "core/mesh/message.h"

/* One that has not been heard, or has not heard us, for this long is not waited for. */
enum { COMPANY_PATIENCE_MS = 5500 };

struct companion {
    int64_t heard_ms;
    int64_t heard_cycle; /* of its latest status that we have */
    int64_t acked_cycle; /* of our latest that it has */
    int64_t awaited_ms;  /* when that last rose, or it came back from a silence */
};

struct company {
    struct companion companions[MESH_MAX_SLOTS]; /* by id */
    int64_t ground_cycle; /* the ground has seen a status of ours from then or later */
    int64_t answered_ms;  /* when any node last showed that it hears us; or else our start */
    int64_t since_ms;     /* since when that has gone on; 0 before it first did */
};

struct vehicle;

int64_t company_cycle(const struct vehicle *vehicle, int64_t fleet_ms);

void company_hear(struct vehicle *vehicle, const struct mesh_status *status);
void company_hear_ground(struct vehicle *vehicle); /* which says that it hears us */
void company_describe(const struct vehicle *vehicle, int64_t cycle, struct mesh_traffic *traffic);

/* Whether we are heard, and have listened for long enough to know what the others are doing. If
 * not, their silence may be our own radio's. */
bool company_is_present(const struct vehicle *vehicle);

/* For how long nobody has heard us; 0 for a swarm of one. */
int64_t company_missed_ms(const struct vehicle *vehicle);

/* Whether all that are waited for have seen a status of ours from this cycle or a later one. */
bool company_has_seen(const struct vehicle *vehicle, int64_t cycle);
