/* Finds the gaps that lost statuses leave in a vehicle's history, asks the vehicle to backfill them
 * from its black box, and publishes the samples that come back. */
#pragma once

#include "core/mesh/node.h"
#include "ground/record/publisher.h"

/* One or two lost statuses are not worth the air time of a backfill. */
enum { BACKFILL_SHORTEST_GAP_MS = 1000 };

struct backfill_gaps {
    const struct fleet_state *fleet;
    struct store *store;
    const struct publisher *publisher;

    size_t next_to_ask; /* An index into the fleet's vehicles. */
};

/* Call this before the status becomes the vehicle's latest. */
void backfill_gaps_hear(const struct backfill_gaps *backfill, struct fleet_vehicle *vehicle,
                        const struct mesh_status *status);

/* Adds a gap that is later than the vehicle's other gaps. */
void backfill_gaps_add(const struct backfill_gaps *backfill, struct fleet_vehicle *vehicle,
                       struct history_gap gap);

/* Asks each vehicle for its oldest gap, as far as the slot has room. */
void backfill_gaps_send_requests(struct backfill_gaps *backfill, struct mesh_node *node);
