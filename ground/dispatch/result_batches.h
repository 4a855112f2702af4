/* Puts each vehicle's batch of results together from its pieces, stores it, and gives the receipt.
 * A batch may arrive again, whole or cut differently, after a restart of either side. Storing a
 * result twice changes nothing, so no state here has to outlast the ground. */
#pragma once

#include "core/mesh/node.h"
#include "core/results/transfer.h"
#include "ground/dispatch/order_results.h"

struct batch_inbox {
    struct batch_receiver receiver;
    bool is_storing;
    bool is_stored;
    bool is_owed_receipt;
};

struct result_batches {
    const struct order_results *results;

    struct batch_inbox inboxes[MESH_MAX_SLOTS]; /* By vehicle id. */
    uint32_t next_to_answer;
};

void result_batches_take_piece(struct result_batches *batches, struct fleet_vehicle *vehicle,
                               const struct mesh_result_piece *piece);

/* Sends as many of the owed receipts as fit in the ground's slot. The others wait. */
void result_batches_send_receipts(struct result_batches *batches, struct mesh_node *node);
