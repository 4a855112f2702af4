/* Takes this vehicle's turns in the auction, with prices from protocols/bid.lua. */
#pragma once

#include "core/script/protocol_fallback.h"
#include "vehicle/swarm/tour.h"

/* Zeroed, it reads its script at the next turn. */
struct bidder {
    struct script_host *host;
    json_t *choice; /* the version of the script that the fallback chose */
    json_t *bundle;
    size_t next_to_try;
    size_t next_to_improve;
};

/* Improves the route, adds at most one point to it, and prices all of its points again. Whatever
 * the script returns, the route stays within the battery. Fails if the script fails. */
bool bidder_take_turn(struct bidder *bidder, const struct protocol_fallback *fallback,
                      struct tour *tour, int64_t now_ms, struct error *err);

void bidder_release(struct bidder *bidder);
