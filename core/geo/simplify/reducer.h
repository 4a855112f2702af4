/* Takes corners from a loop one at a time, the cheapest first. Every step gives ground to the
 * forbidden side and never takes any from it, and the loop never comes to cross itself. */
#pragma once

#include "core/geo/simplify/cost_queue.h"
#include "core/geo/simplify/untangle.h"

struct reducer {
    const struct worth *worth;
    bool is_fence;
    double top_m;
    size_t count;
    double loss_m2; /* the worth of all that the steps have given up */

    struct reducer_corner *corners;
    size_t first;
    struct cost_queue steps;
};

struct reducer reducer_start(const struct loop *loop, const struct zone *zone,
                             const struct worth *worth);
void reducer_release(struct reducer *reducer);

/* Returns false if no more corners can go. */
bool reducer_step(struct reducer *reducer);

/* Cuts off the cheapest stretch of the edge that has corner number `index` in it or at its end,
 * together with the pocket of allowed ground behind it. This closes a sliver. Returns false if no
 * straight cut does that. The loop must have at most REDUCER_MAX_CUT_CORNERS corners. */
enum { REDUCER_MAX_CUT_CORNERS = ZONES_MAX_CORNERS };
bool reducer_cut_off(struct reducer *reducer, size_t index);

/* `corners` needs room for `count`. */
void reducer_list(const struct reducer *reducer, struct geo_offset *corners);
