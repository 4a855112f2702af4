/* The sensor test of a preflight check: runs check.lua once for each magnitude. */
#pragma once

#include "vehicle/script/inventory.h"
#include "vehicle/script/protocol.h"

/* The owner sets the two pointers, and zeroes the other fields. */
struct sensor_checks {
    struct protocol *protocol;
    const struct inventory *inventory;

    struct sensor_check outcomes[EQUIPMENT_MAX_MAGNITUDES]; /* in the order of the inventory */
    size_t done_count;
};

void sensor_checks_step(struct sensor_checks *checks);
