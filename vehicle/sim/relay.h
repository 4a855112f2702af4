/* The simulated radio: a UDP relay that forwards each datagram to every other address that it has
 * heard from. An empty datagram only registers its sender. */
#pragma once

#include "core/base/random.h"
#include "core/ipc/net.h"

enum { RELAY_MAX_NODES = 256 };

struct relay_node {
    struct sockaddr_in address;
    uint64_t heard_at; /* the relay's datagram_count when this node last sent */
};

struct relay {
    int fd;
    double loss; /* the chance that one listener misses one datagram */
    struct random random;
    struct relay_node nodes[RELAY_MAX_NODES];
    size_t node_count;
    uint64_t datagram_count;
};

/* Call when the relay's socket is readable. */
void relay_repeat(struct relay *relay);
