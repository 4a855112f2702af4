#include "vehicle/sim/relay.h"

#include <sys/socket.h>

enum { MAX_DATAGRAM = 2048 };

/* A restarted program comes back on a new port, so a full table drops the node that has been silent
 * longest. */
static struct relay_node *find_or_admit(struct relay *relay, const struct sockaddr_in *address)
{
    struct relay_node *stalest = relay->nodes;

    for (struct relay_node *node = relay->nodes; node < relay->nodes + relay->node_count; node++) {
        if (node->address.sin_port == address->sin_port &&
            node->address.sin_addr.s_addr == address->sin_addr.s_addr) {
            return node;
        }
        stalest = node->heard_at < stalest->heard_at ? node : stalest;
    }
    struct relay_node *admitted =
        relay->node_count < RELAY_MAX_NODES ? &relay->nodes[relay->node_count++] : stalest;
    admitted->address = *address;
    return admitted;
}

void relay_repeat(struct relay *relay)
{
    uint8_t datagram[MAX_DATAGRAM];
    struct sockaddr_in from = { 0 };
    socklen_t from_size = sizeof from;
    ssize_t length;

    while ((length = recvfrom(relay->fd, datagram, sizeof datagram, 0, (struct sockaddr *)&from,
                              &from_size)) >= 0) {
        struct relay_node *sender = find_or_admit(relay, &from);
        sender->heard_at = ++relay->datagram_count;
        for (size_t i = 0; length > 0 && i < relay->node_count; i++) {
            const struct relay_node *node = &relay->nodes[i];
            if (node != sender && random_fraction(&relay->random) >= relay->loss) {
                sendto(relay->fd, datagram, (size_t)length, 0,
                       (const struct sockaddr *)&node->address, sizeof node->address);
            }
        }
    }
}
