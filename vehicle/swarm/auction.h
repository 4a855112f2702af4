/* This vehicle's view of the auction: the points that the ground has put up, who has the best bid
 * for each, and the route through the points that this vehicle is winning. The lowest price wins,
 * and the lower vehicle id breaks a tie. */
#pragma once

#include "core/mesh/swarm.h"

/* More points than one battery can visit. */
enum { AUCTION_LONGEST_ROUTE = 128 };

struct auction_entry {
    struct auction_point point; /* its id is 0 until the ground's description has been heard */
    bool is_done;
    uint32_t winner_id; /* the vehicle with the best bid so far, or 0 */
    uint16_t price;     /* that vehicle's bid */
    int64_t taken_ms;   /* when this vehicle added the point to its route */
};

/* Zeroed, there is no auction. An `index` is into `entries`, and a `stop` is into `route`. */
struct auction {
    uint32_t own_id;
    uint32_t id;
    struct auction_entry *entries;
    size_t count;
    size_t known_count;               /* of the entries whose points have been heard */
    int64_t heard_ms[MESH_MAX_SLOTS]; /* when each vehicle last bid in this auction */

    uint16_t route[AUCTION_LONGEST_ROUTE]; /* indexes, in the order of flying */
    size_t route_length;
    bool is_committed; /* the vehicle is flying to the first stop, which cannot be outbid */

    size_t next_to_announce; /* the index at which the next status's bids begin */
};

/* Replaces any earlier auction. The points follow through auction_learn_point. */
void auction_open(struct auction *auction, uint32_t own_id, uint32_t id, size_t count);
void auction_release(struct auction *auction);
void auction_learn_point(struct auction *auction, size_t index, const struct auction_point *point);

/* Takes in another vehicle's bids. This vehicle drops every point for which it is outbid. */
void auction_hear_bids(struct auction *auction, uint32_t sender_id, const struct mesh_bids *bids,
                       int64_t now_ms);

/* A status has room for only a range of the points. This describes the next range, in about `bytes`
 * bytes. Call auction_note_announced if the description is sent. */
struct mesh_bids auction_describe(const struct auction *auction, int64_t bytes);
void auction_note_announced(struct auction *auction, const struct mesh_bids *bids);

/* Whether the point is known, and has not been measured. */
bool auction_is_open(const struct auction_entry *entry);

/* Whether the point's best bid is from a vehicle that is still bidding. */
bool auction_has_winner(const struct auction *auction, const struct auction_entry *entry,
                        int64_t now_ms);

bool auction_is_finished(const struct auction *auction);

/* Returns NULL past the end of the route. */
const struct auction_entry *auction_stop(const struct auction *auction, size_t stop);

/* These change this vehicle's route and its bids. */
void auction_take(struct auction *auction, size_t index, size_t stop, int64_t now_ms);
void auction_drop(struct auction *auction, size_t stop);
void auction_reverse(struct auction *auction, size_t first_stop, size_t last_stop);
void auction_set_price(struct auction *auction, size_t stop, uint16_t price);

/* Commits to the first stop. `price` is PRICE_FLYING or PRICE_MEASURING, which beat any bid. */
void auction_commit(struct auction *auction, uint16_t price);

/* Marks a point as measured, and drops it from the route. */
void auction_close(struct auction *auction, size_t index);
