/* The ground's part in a swarm mission. It broadcasts the mission's points as an auction, and
 * follows the vehicles' bids. The vehicles decide among themselves who flies where. */
#pragma once

#include "core/mesh/node.h"
#include "ground/assign/sharing.h"

/* What the vehicles have said about an auction point. */
struct swarm_auction_entry {
    uint32_t bidder_id; /* The vehicle that last said that it has the winning bid, or 0. */
    bool is_reported_measured;
};

struct swarm_auction {
    const struct fleet_state *fleet;
    struct journal *journal;
    const struct active_missions *missions;
    const struct sharing *sharing;

    uint32_t id;
    int64_t mission_id;                  /* 0 when no auction is open. */
    struct auction_point *points;        /* In request order. */
    struct swarm_auction_entry *entries; /* One for each point. */
    size_t count;
    size_t next_to_send;
    uint64_t barred_vehicles;  /* The terrain keeps these from one of the open points or more. */
    uint64_t announced_barred; /* An event of this mission has named these. */
    int64_t review_ms;
    int64_t activity_ms; /* When a vehicle last had a winning bid, or a result came. */
};

/* Opens, renews or closes the auction, so that it matches the swarm mission's points. */
void swarm_auction_review(struct swarm_auction *auction);

/* Whether the mission may have vehicles in the swarm. That holds for one mission at a time. */
bool swarm_auction_is_for(const struct swarm_auction *auction, int64_t mission_id);

/* Any member may win any point, so over terrain each member must be able to reach them all. The
 * first says whether a vehicle may join, and the second whether a member must leave. */
bool swarm_auction_admits(const struct swarm_auction *auction, const struct fleet_vehicle *vehicle);
bool swarm_auction_bars(const struct swarm_auction *auction, const struct fleet_vehicle *vehicle);

/* Takes in the bids of the vehicle's latest status. */
void swarm_auction_hear(struct swarm_auction *auction, struct fleet_vehicle *vehicle);

/* Call this for each new measurement. */
void swarm_auction_note_result(struct swarm_auction *auction, int64_t mission_id);

/* Fills the rest of the slot with points while any vehicle lacks some. Otherwise sends one part. */
void swarm_auction_send(struct swarm_auction *auction, struct mesh_node *node);

/* Returns a new list of the ids of the open points that the vehicle has won, up to `limit`. */
json_t *swarm_auction_won_points(const struct swarm_auction *auction,
                                 const struct fleet_vehicle *vehicle, size_t limit);

/* Closes the auction, and frees its points. */
void swarm_auction_close(struct swarm_auction *auction);
