/* Gives up the points of missions whose deadlines have passed. Each commit takes one mission, so
 * that clearances get through in between, however many missions expire at once. */
#pragma once

#include "ground/record/journal.h"

struct expiry {
    const struct fleet_state *fleet;
    struct store *store;

    bool is_under_way;
    bool is_wanted_again; /* More deadlines may have passed since the present write began. */
};

/* Goes on until no such mission is left. Calling this again meanwhile does no harm. */
void expiry_start(struct expiry *expiry);
