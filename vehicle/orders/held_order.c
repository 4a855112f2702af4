#include "vehicle/orders/held_order.h"

/* Counted from when the order was sent, so that holding an order never makes it stale. */
enum { LONGEST_HOLD_MS = 500 };

/* After a stall of this program the order is dropped. The ground repeats an order that it wants. */
enum { LONGEST_OVERRUN_MS = 500 };

bool held_order_keep(struct held_order *held, const struct mesh_order *order, int64_t stamp_ms)
{
    int64_t age_ms = vehicle_clock_fleet_ms(held->clock) - stamp_ms;

    if (!orders_is_new(held->orders, order)) {
        return false;
    }
    if (held->is_held && order->order_id <= held->order.order_id) {
        return true;
    }
    held->is_held = orders_is_work(order) && age_ms < LONGEST_HOLD_MS;
    if (held->is_held) {
        held->order = *order;
        held->until_ms = held->clock->now_ms + LONGEST_HOLD_MS - (age_ms > 0 ? age_ms : 0);
        script_reader_request(held->reader);
    }
    return held->is_held;
}

const struct mesh_order *held_order_take(struct held_order *held)
{
    int64_t overrun_ms = held->clock->now_ms - held->until_ms;

    if (!held->is_held || (overrun_ms < 0 && !script_reader_is_done(held->reader))) {
        return NULL;
    }
    held->is_held = false;
    return overrun_ms < LONGEST_OVERRUN_MS ? &held->order : NULL;
}
