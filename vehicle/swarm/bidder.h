/* One turn of the auction, with prices from protocols/bid.lua. */
#pragma once

#include "core/script/protocol_fallback.h"
#include "vehicle/swarm/tour.h"

/* Zeroed, it reads its script at the next turn. */
struct bidder {
    struct script_host *host;
    json_t *choice;
    json_t *bundle;
    int64_t read_again_ms;
    size_t next_lot;
    size_t next_to_improve;
};

/* Tidies the route, prices it anew, and takes one more point if it can. Whatever the script says,
 * the route stays within the battery. */
bool bidder_take_turn(struct bidder *bidder, const struct protocol_fallback *fallback,
                      struct tour *tour, int64_t now_ms, struct error *err);

void bidder_release(struct bidder *bidder);
