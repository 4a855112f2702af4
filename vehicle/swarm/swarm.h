/* Shares out a mission's points among the vehicles, by an auction that needs no auctioneer.
 *
 * The ground only broadcasts the points. Each vehicle plans a route through some of them, and
 * announces its price for each. Once a cycle it may add a point that has no bid, or that it can do
 * for less (bidder.h). It drops a point as soon as it hears a lower price (auction.h). When the
 * first point of its route has gone unchallenged for a while, the vehicle gives itself a measure
 * order for that point, just as the ground would have done.
 *
 * The vehicle is in the swarm for as long as `is_in_swarm` is set in struct orders. So it leaves
 * the swarm whenever one of its orders fails or is overruled. */
#pragma once

#include "vehicle/orders/orders.h"
#include "vehicle/radio/ground_contact.h"
#include "vehicle/swarm/bidder.h"

/* The owner sets the pointers in the first group, and zeroes the other fields. */
struct swarm {
    const struct vehicle_config *config;
    const struct vehicle_clock *clock;
    const struct autopilot *autopilot;
    const struct geofence *geofence;
    const struct separation *separation;
    const struct ground_contact *ground;
    const struct outbox *outbox;
    const struct result_queue *results;
    struct protocol_fallback *fallback;
    struct flown_scripts *flown_scripts;
    const struct protocol *protocol;
    struct orders *orders;

    struct mesh_order order; /* the ground's swarm order, without its route */
    struct auction auction;  /* kept after leaving, to tell the others which points are measured */
    struct bidder bidder;
    int64_t useful_ms;    /* the last moment at which the battery was no reason to go home */
    int64_t arrived_ms;   /* at the point that is being measured */
    int64_t on_ground_ms; /* when the aircraft was last on the ground */
};

/* Forgets the auction and frees its memory. Call it when another order replaces the swarm's. */
void swarm_release(struct swarm *swarm);

/* Starts a swarm order that orders_accept has accepted. The vehicle waits until it wins a point. */
void swarm_join(struct swarm *swarm, const struct mesh_order *order);

/* Whether the vehicle may fly on without the ground for now. */
bool swarm_is_autonomous(const struct swarm *swarm);

void swarm_hear_auction(struct swarm *swarm, const struct mesh_auction_part *part);
void swarm_hear_bids(struct swarm *swarm, uint32_t sender_id, const struct mesh_bids *bids);

/* Bids, and gives the vehicle its next order or sends it home. Call once a radio cycle. */
void swarm_step(struct swarm *swarm);

/* Adds as many bids to the status as the rest of the node's slot has room for. */
void swarm_describe(struct swarm *swarm, const struct mesh_node *node, struct mesh_message *status);
