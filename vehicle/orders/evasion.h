/* In layers, keeps the vehicle from under a neighbour that is coming down unbidden. With shared
 * heights, steering does that (traffic/obstacles.h).
 *
 * The vehicle's order is suspended meanwhile. A vehicle on its pad stays there. A vehicle that can
 * stop short of the neighbour's column does so, and any other flies out of the column. When the
 * column is gone, the vehicle flies back to where it left its route, and the order starts again. So
 * the order's clearance stays valid, and none of this needs the ground. */
#pragma once

#include "vehicle/orders/orders.h"

enum evasion_stage { EVASION_NONE, EVASION_WAITING, EVASION_ASIDE };

/* The owner sets the pointers, and zeroes the other fields. */
struct evasion {
    const struct neighbours *neighbours;
    struct orders *orders;

    enum evasion_stage stage;
    struct geo_point blocked_from; /* this stretch of the route must be clear before it goes on */
    struct geo_point blocked_to;
    double blocked_low_m;
    struct geo_point origin; /* where it left its route */
    struct geo_point refuge;
    double height_m;
    int64_t due_ms;
};

/* Call at every step, after the failsafes have noticed who has control. */
void evasion_tend(struct evasion *evasion);
