/* The simulated fleet's radios, when each vehicle has a pair of its own. Vehicle N has the pair at
 * the ground's radio N - 1. */
#pragma once

#include "core/mesh/radio/pairs.h"
#include "core/mesh/radio/slip.h"
#include "tests/support/sik/sik_pair.h"

struct pair_link {
    struct sik_pair pair;
    struct slip_reader readers[2]; /* by end */
    int64_t slowest_ms;            /* the longest that an order or a beacon has taken to cross */
    struct mesh_status repeated[PAIRS_MOST + 1]; /* each vehicle's latest status to cross, by id */
};

struct pair_links {
    size_t count;
    bool are_crossed; /* as with one NETID, the ground's first radio hears every vehicle */
    struct pair_link links[PAIRS_MOST];
};

/* The caller frees the links with free. */
struct pair_links *pair_links_new(size_t count, struct sik_settings settings, uint64_t seed,
                                  int64_t now_ms);

void pair_links_send(struct pair_links *links, size_t index, enum sik_end from, int64_t now_ms,
                     const uint8_t *datagram, size_t length);

int64_t pair_links_wake_ms(int64_t now_ms);

/* Calls the handler for each datagram that has crossed a pair. Antennas are numbered as in
 * radio_channel.h. */
typedef void pair_links_handler(void *context, uint32_t sender, uint32_t listener,
                                const uint8_t *datagram, size_t length);
void pair_links_receive(struct pair_links *links, int64_t now_ms, pair_links_handler *handle,
                        void *context);

/* Returns the rule that has been broken on a pair at the factory's air speed, or NULL. */
const char *pair_links_check(const struct pair_links *links);
