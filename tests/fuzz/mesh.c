/* The mesh's reader, with and without a seal: what it accepts is in range, and can be sent again.
 */
#include <assert.h>
#include <sodium.h>
#include <string.h>

#include "core/mesh/node.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

enum { SEAL_KEY_BYTE = 0x79, TAG_BYTES = 8 };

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

/* The input is datagrams, each after a byte that gives its length, so that pieces can meet. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    const struct mesh_config config = { TDMA_DEFAULT_SCHEDULE, .admits_plain = true };
    struct mesh_node node;
    uint8_t sealed[MESH_MAX_DATAGRAM];

    mesh_join(&node, &config, MESH_GROUND_ID, -1);
    for (; length > 0 && bytes[0] < length; length -= 1 + bytes[0], bytes += 1 + bytes[0]) {
        size_t size = bytes[0];
        receive(&node, bytes + 1, size);
        memcpy(sealed, bytes + 1, size);
        sealed[size] = SEAL_KEY_BYTE;
        crypto_generichash(sealed + size + 1, crypto_generichash_BYTES_MIN, sealed, size,
                           config.key.bytes, sizeof config.key.bytes);
        receive(&node, sealed, size + 1 + TAG_BYTES);
    }
    mesh_leave(&node);
    return 0;
}
