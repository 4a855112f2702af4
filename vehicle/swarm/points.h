/* The points of a call, who holds each, and the route of those that this vehicle holds. */
#pragma once

#include "core/mesh/swarm.h"

/* More than a battery is good for. */
enum { LOTS_LONGEST_ROUTE = 128 };

struct lot {
    struct auction_point point; /* its id is 0 until it has been heard */
    bool is_done;
    uint32_t holder_id;
    uint16_t price;
    int64_t taken_ms; /* by us */
};

/* Zeroed, it has no call. */
struct lots {
    uint32_t own_id;
    uint32_t auction_id;
    struct lot *list;
    size_t count;
    size_t known_count;
    int64_t heard_ms[MESH_MAX_SLOTS]; /* when each vehicle last bid in this call */

    uint16_t route[LOTS_LONGEST_ROUTE];
    size_t route_length;
    bool is_committed; /* to the first of those */
};

void lots_open(struct lots *lots, uint32_t own_id, uint32_t auction_id, size_t count);
void lots_release(struct lots *lots);

void lots_hear(struct lots *lots, uint32_t sender_id, const struct mesh_bids *bids, int64_t now_ms);

/* From `first` on, in about so many bytes. */
struct mesh_bids lots_describe(const struct lots *lots, size_t first, int64_t bytes);

/* Known, and not done. */
bool lot_is_open(const struct lot *lot);

/* By a vehicle that is still bidding. */
bool lots_is_held(const struct lots *lots, const struct lot *lot, int64_t now_ms);

bool lots_are_all_done(const struct lots *lots);

/* `at` is a place in the route. */
void lots_take(struct lots *lots, size_t index, size_t at, int64_t now_ms);
void lots_drop(struct lots *lots, size_t at);
void lots_close(struct lots *lots, size_t index);
