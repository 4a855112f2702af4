/* The wire format of an order's work. */
#pragma once

#include "core/mesh/message.h"
#include "core/mesh/wire.h"

/* Holds what an encoded order points to. */
struct work_wire {
    struct mesh_work work;
    int64_t path[2 * WORK_MAX_PATH];
};

/* Fills in the work's fields of `wire`. A single measurement leaves them all out. */
void work_encode(const struct mesh_order *order, OCONTSOLAR__VehicleMission *wire,
                 struct work_wire *storage);

/* The order's route must have been decoded already. */
bool work_decode(const OCONTSOLAR__VehicleMission *wire, struct mesh_order *order);
