#include "ground/fleet/receipts.h"

#include <string.h>

void receipts_add(struct receipts *receipts, uint32_t vehicle_id, uint32_t order_id)
{
    if (receipts->count < MESH_MAX_RECEIPTS) {
        receipts->list[receipts->count++] = (struct mesh_receipt){ vehicle_id, order_id };
    }
}

void receipts_move_to_beacon(struct receipts *receipts, struct mesh_beacon *beacon)
{
    memcpy(beacon->receipts, receipts->list, sizeof beacon->receipts);
    beacon->receipt_count = receipts->count;
    receipts->count = 0;
}
