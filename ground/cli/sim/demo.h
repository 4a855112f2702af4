/* Plays the control algorithm: asks for another few points whenever none are queued. */
#pragma once

#include "core/base/random.h"
#include "ground/cli/sim/sim_site.h"
#include "sql/db/db.h"

struct demo {
    const struct sim_site *site;
    size_t points_per_request;
    struct random random;
    struct db *fleet;
    int64_t look_again_ms;
    bool failing;
};

/* Call often. Trouble, such as a ground that is restarting, is tried again later. */
void demo_tend(struct demo *demo);
