/* Keeps the vehicle from landing on another aircraft that lies on its pad, or wherever else it was
 * told to land. It lands on the nearest free ground instead.
 *
 * With shared heights, it steers there. In layers, and in a last resort, it first descends in its
 * own column to below the other vehicles' heights, and then moves aside. */
#pragma once

#include "vehicle/orders/orders.h"

/* The owner sets the pointers, and zeroes the other fields. */
struct taken_pad {
    const struct neighbours *neighbours;
    struct orders *orders;

    int64_t landed_ms; /* an aircraft that has been silent since then may have been carried away */
    int64_t due_ms;
    bool is_moving_aside; /* without a claim */
    struct geo_point spot;
    double height_m;
};

/* Call at every step, after the failsafes. While `is_moving_aside`, nothing else may fly it. */
void taken_pad_tend(struct taken_pad *pad);
