/* Sharing out a mission's points with no word from the ground. Each vehicle holds a route of
 * points, and tells the others its price for each. It takes a point that nobody holds, or that it
 * can offer for less; and it drops one as soon as it hears a lower price. It then gives itself the
 * orders that the ground would have given. */
#pragma once

#include "vehicle/swarm/bidder.h"
#include "vehicle/swarm/points.h"

struct swarm {
    bool is_enlisted;
    struct mesh_order order; /* that enlisted it */
    struct lots lots;        /* kept after it has left, to pass on what is measured */
    struct bidder bidder;
    size_t next_to_say;
    int64_t useful_ms;  /* when its battery was last no bar to helping */
    int64_t arrived_ms; /* at the point that it is measuring */
    int64_t parked_ms;  /* when it was last on the ground */
    double launch_pct;  /* these two are of the start of this flight */
    int64_t launch_ms;
};

struct vehicle;

void swarm_enlist(struct vehicle *vehicle, const struct mesh_order *order);
void swarm_leave(struct vehicle *vehicle);
void swarm_dismiss(struct vehicle *vehicle);

/* Whether it may fly on without the ground. */
bool swarm_may_go_on(const struct vehicle *vehicle);

void swarm_hear_call(struct vehicle *vehicle, const struct mesh_auction_part *part);
void swarm_hear_bids(struct vehicle *vehicle, uint32_t sender_id, const struct mesh_bids *bids);

/* Once a cycle, before it speaks. */
void swarm_think(struct vehicle *vehicle);

/* Adds to its status as many bids as the slot has room for. */
void swarm_describe(struct vehicle *vehicle, struct mesh_message *status);
