#include "tests/support/hazards/hills.h"

enum { RANDOM_STREAM = 0x68696c6c, LONGEST_MS = 120000 };

struct hills hills_start(struct fleet *fleet)
{
    return (struct hills){ fleet, .random = random_seeded(fleet->config.seed ^ RANDOM_STREAM) };
}

void hills_tend(struct hills *hills, int64_t end_ms)
{
    struct fleet *fleet = hills->fleet;
    uint64_t *hidden = &fleet->channel.antennas[0].hidden_from;
    bool has_ended = fleet->now_ms >= end_ms;

    if (!has_ended && fleet->now_ms < hills->until_ms) {
        if (fleet->ground && random_below(&hills->random, 100) == 0) {
            fleet_command(fleet, random_below(&hills->random, 2) ? "recall" : "hold", 0, 0);
        }
        return;
    }
    *hidden = 0;
    if (!has_ended && fleet->config.shares_heights && random_below(&hills->random, 800) == 0) {
        FOR_EACH_AIRCRAFT (aircraft, fleet) {
            *hidden |= (uint64_t)random_below(&hills->random, 2) << aircraft->id;
        }
        hills->until_ms = fleet->now_ms + random_below(&hills->random, LONGEST_MS);
    }
}
