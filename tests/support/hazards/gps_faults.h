/* Seeded poor fixes and GPS outages. */
#pragma once

#include "tests/support/fleet.h"

struct gps_faults {
    struct random random;
    uint32_t rarity;
    int64_t repair_ms[FLEET_MAX_VEHICLES + 1]; /* by id */
};

struct gps_faults gps_faults_seeded(uint64_t seed);

/* Call about twice a second. It may start a fault. */
void gps_faults_disturb(struct gps_faults *faults, struct fleet *fleet);

/* Call as often. Returns whether any fault goes on. */
bool gps_faults_repair(struct gps_faults *faults, struct fleet *fleet);
