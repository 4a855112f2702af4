/* The demo of `bandada sim --demo`: watches the irradiance over the whole site. */
#pragma once

#include <stdint.h>

#include "sql/db/db.h"

struct demo {
    struct db *fleet;
    int64_t next_poll_ms;
    bool failing;
    bool is_requested;
};

/* Call often. It requests one watch, unless an earlier run has left a watch that is still flying.
 * A request that fails, for example while the ground starts, is tried again later. */
void demo_step(struct demo *demo);
