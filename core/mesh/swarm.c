#include "core/mesh/swarm.h"

bool bids_say_measured(const struct mesh_bids *bids, size_t index)
{
    size_t bit = index - bids->first;

    return bids->measured[bit / 8] >> bit % 8 & 1;
}

void bids_mark_measured(struct mesh_bids *bids, size_t index)
{
    size_t bit = index - bids->first;

    bids->measured[bit / 8] |= 1 << bit % 8;
}
