/* The demo of `bandada sim --demo`: requests a few random points whenever no mission is queued. */
#pragma once

#include "core/base/random.h"
#include "ground/sim_setup/sim_site.h"
#include "sql/db/db.h"

struct demo {
    const struct sim_site *site;
    size_t points_per_request;
    struct random random;
    struct db *fleet;
    int64_t next_poll_ms;
    bool failing;
};

/* Call often. A request that fails, for example while the ground restarts, is tried again later. */
void demo_step(struct demo *demo);
