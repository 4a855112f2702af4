/* Checks the mesh's reader, with and without an authentication tag. Whatever it accepts must be in
 * range, and must be fit to send again. */
#include <assert.h>
#include <sodium.h>
#include <string.h>

#include "core/mesh/node.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

enum { TAG_FIELD_HEADER = 0x79, TAG_BYTES = 8 };

static void receive(struct mesh_node *node, const uint8_t *datagram, size_t length)
{
    struct mesh_message message;
    uint8_t again[MESH_MAX_DATAGRAM];

    if (mesh_receive(node, 0, datagram, length, &message)) {
        assert(message.kind != MESH_STATUS || geo_is_valid(message.status.position.point));
        assert(message.kind != MESH_ORDER || message.order.route_length <= MESH_MAX_ROUTE);
        assert(mesh_decode(again, mesh_encode(&message, again), &message));
    }
}

/* The input is a series of datagrams, each after a length byte, so that fragments can be
 * reassembled. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    const struct mesh_config config = { TDMA_DEFAULT_SCHEDULE, .admits_original_schema = true };
    struct mesh_node node;
    uint8_t tagged[MESH_MAX_DATAGRAM];

    mesh_join(&node, &config, MESH_GROUND_ID, -1);
    for (; length > 0 && bytes[0] < length; length -= 1 + bytes[0], bytes += 1 + bytes[0]) {
        size_t size = bytes[0];
        receive(&node, bytes + 1, size);
        memcpy(tagged, bytes + 1, size);
        tagged[size] = TAG_FIELD_HEADER;
        crypto_generichash(tagged + size + 1, crypto_generichash_BYTES_MIN, tagged, size,
                           config.key.bytes, sizeof config.key.bytes);
        receive(&node, tagged, size + 1 + TAG_BYTES);
    }
    mesh_leave(&node);
    return 0;
}
