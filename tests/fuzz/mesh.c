/* Checks the mesh's reader, with and without an authentication tag. Whatever it accepts must be in
 * range, and must be fit to send again. */
#include <assert.h>
#include <sodium.h>
#include <string.h>

#include "core/equipment/report.h"
#include "core/mesh/node.h"
#include "core/results/transfer.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

enum { TAG_FIELD_HEADER = 0x79, TAG_BYTES = 8 };

/* What the ground puts together from several messages. results.c checks the readers of the wholes.
 */
struct parts {
    struct batch_receiver receiver;
    struct equipment_report report;
};

static void collect(struct parts *parts, const struct mesh_message *message)
{
    if (message->kind == MESH_RESULT_PIECE) {
        batch_receiver_take(&parts->receiver, &message->result_piece);
    } else if (message->kind == MESH_STATUS) {
        equipment_report_add(&parts->report, &message->status.equipment);
        if (message->status.result_piece.length) {
            batch_receiver_take(&parts->receiver, &message->status.result_piece);
        }
    }
    assert(parts->receiver.batch.length <= MESH_MAX_BATCH);
    assert(memchr(parts->report.text, 0, sizeof parts->report.text));
}

static void receive(struct mesh_node *node, struct parts *parts, const uint8_t *datagram,
                    size_t length)
{
    struct mesh_message message;
    uint8_t again[MESH_MAX_DATAGRAM];

    if (mesh_receive(node, 0, datagram, length, &message)) {
        assert(message.kind != MESH_STATUS || geo_is_valid(message.status.position.point));
        assert(message.kind != MESH_ORDER || message.order.route_length <= MESH_MAX_ROUTE);
        collect(parts, &message);
        assert(mesh_decode(again, mesh_encode(&message, again), &message));
    }
}

/* The input is a series of datagrams, each after a length byte, so that fragments can be
 * reassembled. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    const struct mesh_config config = { TDMA_DEFAULT_SCHEDULE, .admits_original_schema = true };
    struct mesh_node node;
    struct parts parts = { 0 };
    uint8_t tagged[MESH_MAX_DATAGRAM];

    mesh_join(&node, &config, MESH_GROUND_ID, -1);
    for (; length > 0 && bytes[0] < length; length -= 1 + bytes[0], bytes += 1 + bytes[0]) {
        size_t size = bytes[0];
        receive(&node, &parts, bytes + 1, size);
        memcpy(tagged, bytes + 1, size);
        tagged[size] = TAG_FIELD_HEADER;
        crypto_generichash(tagged + size + 1, crypto_generichash_BYTES_MIN, tagged, size,
                           config.key.bytes, sizeof config.key.bytes);
        receive(&node, &parts, tagged, size + 1 + TAG_BYTES);
    }
    mesh_leave(&node);
    return 0;
}
