/* Notices when this vehicle comes down although no order has told it to, and describes the descent
 * for its status. The other vehicles then clear the space beneath it. */
#pragma once

#include "vehicle/orders/orders.h"
#include "vehicle/safety/drift.h"

/* The owner sets the pointers, and zeroes the other fields. */
struct descent_watch {
    const struct vehicle_clock *clock;
    const struct orders *orders;

    struct mesh_descent descent; /* its cause is DESCENT_NONE while all is well */
    struct drift drift;
    double level_m;     /* the height from which a loss of height is counted */
    int64_t bidden_ms;  /* when a descent was last expected */
    int64_t sinking_ms; /* when the aircraft was last losing height, and far below that level */
};

/* Call at every step, after the failsafes. */
void descent_watch_tend(struct descent_watch *watch);
