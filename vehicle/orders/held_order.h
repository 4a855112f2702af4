/* Holds an order for work while the scripts are read again, so that a script that was edited just
 * before the order flies it. To the ground, this looks like a short delay on the radio. An order to
 * stop or to land is never held. */
#pragma once

#include "vehicle/orders/orders.h"
#include "vehicle/script/sync/script_reader.h"

struct held_order {
    const struct vehicle_clock *clock;
    const struct orders *orders;
    struct script_reader *reader;

    struct mesh_order order;
    bool is_held;
    int64_t until_ms;
};

/* `stamp_ms` is when the ground sent the order. Returns false if the caller must deal with the
 * order at once. */
bool held_order_keep(struct held_order *held, const struct mesh_order *order, int64_t stamp_ms);

/* Returns the order, once, when the scripts have been read or the disk has taken too long. Returns
 * NULL otherwise. */
const struct mesh_order *held_order_take(struct held_order *held);
