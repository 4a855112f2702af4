/* The receipts that wait for the next beacon. A zeroed struct has none. */
#pragma once

#include "core/mesh/message.h"

struct receipts {
    struct mesh_receipt list[MESH_MAX_RECEIPTS];
    size_t count;
};

/* Acknowledges a result. If the beacon is full, the vehicle repeats its result and gets the receipt
 * then. */
void receipts_add(struct receipts *receipts, uint32_t vehicle_id, uint32_t order_id);

void receipts_move_to_beacon(struct receipts *receipts, struct mesh_beacon *beacon);
