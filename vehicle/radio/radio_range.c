#include "vehicle/radio/radio_range.h"

#include <math.h>

/* The ground says that it hears a vehicle for 3 s after it last did, so this must be longer. */
enum { UNHEARD_AFTER_MS = 5500, HEARD_NOW_MS = 1500 };

/* A vehicle with claims this short flies at about half its speed, and still gets home. */
static const double SHORTEST_CLAIM_M = 20;

/* Room for the clearance between two claims. */
static const double BETWEEN_CLAIMS_M = 15;

static int64_t silent_ms(const struct radio_range *range, uint32_t id)
{
    return range->neighbours->clock->now_ms - range->heard_ms[id];
}

void radio_range_hear_status(struct radio_range *range, uint32_t id)
{
    range->heard_ms[id] = range->neighbours->clock->now_ms;
}

void radio_range_hear_beacon(struct radio_range *range, const struct mesh_beacon *beacon)
{
    const struct neighbours *neighbours = range->neighbours;

    range->misses_flier = range->has_unknown_flier = false;
    for (uint32_t id = 1; id < MESH_MAX_SLOTS; id++) {
        if (id != neighbours->config->id && beacon->airborne_vehicles >> id & 1 &&
            (!range->heard_ms[id] || silent_ms(range, id) >= UNHEARD_AFTER_MS)) {
            range->misses_flier |= beacon->heard_vehicles >> id & 1;
            range->has_unknown_flier |= !neighbours->by_id[id].is_flying;
        }
    }
}

bool radio_range_covers_fleet(const struct radio_range *range)
{
    return !range->misses_flier && !range->has_unknown_flier;
}

/* Without the ground, a silent vehicle cannot be told from one that is out of range. */
static bool may_miss_flier(const struct radio_range *range)
{
    if (!ground_contact_is_lost(range->ground)) {
        return range->misses_flier;
    }
    FOR_EACH_NEIGHBOUR (other, range->neighbours) {
        if (silent_ms(range, other->id) >= UNHEARD_AFTER_MS) {
            return true;
        }
    }
    return false;
}

double radio_range_longest_claim_m(const struct radio_range *range, struct geo_point here)
{
    double range_m = 0;

    if (!may_miss_flier(range)) {
        return INFINITY;
    }
    FOR_EACH_NEIGHBOUR (other, range->neighbours) {
        if (range->neighbours->clock->now_ms - other->heard_ms < HEARD_NOW_MS) {
            range_m = fmax(range_m, geo_distance_m(here, other->position.point));
        }
    }
    return fmax(SHORTEST_CLAIM_M, (range_m - BETWEEN_CLAIMS_M) / 2);
}
