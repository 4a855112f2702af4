/* Notices that another vehicle may be flying beyond this vehicle's hearing, and measures the range
 * that the radio is sure to have. */
#pragma once

#include "vehicle/radio/ground_contact.h"
#include "vehicle/radio/neighbours.h"

struct radio_range {
    const struct neighbours *neighbours;
    const struct ground_contact *ground;

    int64_t heard_ms[MESH_MAX_SLOTS]; /* any status, even one that gives no position */
    bool misses_flier;                /* the ground hears an airborne vehicle that this does not */
    bool has_unknown_flier;           /* it has never heard an airborne vehicle in the air */
};

void radio_range_hear_status(struct radio_range *range, uint32_t id);
void radio_range_hear_beacon(struct radio_range *range, const struct mesh_beacon *beacon);

/* Whether the vehicle knows, of every airborne vehicle, where it is or where it fell silent. */
bool radio_range_covers_fleet(const struct radio_range *range);

/* The longest claim with which two vehicles hear each other before their claims can meet. It is
 * INFINITY unless some vehicle may be flying on unheard. */
double radio_range_longest_claim_m(const struct radio_range *range, struct geo_point here);
