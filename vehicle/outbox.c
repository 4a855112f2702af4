#include "vehicle/outbox.h"

#include <assert.h>

bool outbox_is_full(const struct outbox *outbox)
{
    return outbox->count == OUTBOX_CAPACITY;
}

void outbox_add(struct outbox *outbox, const struct mesh_message *result)
{
    assert(!outbox_is_full(outbox));
    outbox->results[outbox->count++] = *result;
}

static bool has_receipt(const struct mesh_beacon *beacon, uint32_t vehicle_id,
                        const struct mesh_message *result)
{
    uint32_t order_id =
        result->kind == MESH_MEASUREMENT ? result->measurement.order_id : result->failure.order_id;

    for (size_t i = 0; i < beacon->receipt_count; i++) {
        const struct mesh_receipt *receipt = &beacon->receipts[i];
        if (receipt->vehicle_id == vehicle_id && receipt->order_id == order_id) {
            return true;
        }
    }
    return false;
}

void outbox_take_receipts(struct outbox *outbox, const struct mesh_beacon *beacon,
                          uint32_t vehicle_id)
{
    size_t kept = 0;

    for (size_t i = 0; i < outbox->count; i++) {
        if (!has_receipt(beacon, vehicle_id, &outbox->results[i])) {
            outbox->results[kept++] = outbox->results[i];
        }
    }
    outbox->count = kept;
}
