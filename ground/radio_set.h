/* The ground's radios: one for a shared channel, or one for each vehicle's pair. A radio that is
 * missing or stuck is reopened, and never holds up the others. */
#pragma once

#include <poll.h>

#include "core/mesh/radio/pairs.h"
#include "core/mesh/radio/radio.h"
#include "ground/ground.h"

struct radio_set {
    struct radio_list list;
    struct radio radios[PAIRS_MOST];
};

/* Opens the radios that the setting names, checks the config's schedule against them, and connects
 * the config to them. The set must not move. */
bool radio_set_open(struct radio_set *set, const char *setting, struct ground_config *config,
                    struct error *err);

void radio_set_watch(const struct radio_set *set, struct pollfd watched[PAIRS_MOST]);

/* As radio_read_clock. */
int64_t radio_set_read_clock(struct radio_set *set, const struct clock *clock);

/* Gives the ground the datagrams that have arrived, and reopens broken links. */
void radio_set_serve(struct radio_set *set, const struct pollfd watched[PAIRS_MOST],
                     struct ground *ground, const struct clock *clock);

/* Returns a new array, with each radio's "link" and, if it has them, its "droneId" and its
 * "problem". */
json_t *radio_set_describe(const struct radio_set *set, const struct ground *ground);
