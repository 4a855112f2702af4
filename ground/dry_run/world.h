/* The world of a dry run: a virtual fleet of one vehicle, which tells the flight record what
 * happens. */
#pragma once

#include "ground/dry_run/flight_record.h"
#include "ground/dry_run/scene.h"
#include "ground/dry_run/script_copy.h"
#include "ground/virtual_fleet/fleet.h"

struct dry_world {
    struct virtual_fleet fleet;
    struct flight_record record;
    struct mesh_node listener; /* overhears the orders */
};

/* Takes over the process's log. The world must not move in memory. Close it even after a failure.
 */
bool dry_world_open(struct dry_world *world, const struct dry_run_spec *spec,
                    const struct scene *scene, const struct script_copy *scripts,
                    struct error *err);
void dry_world_close(struct dry_world *world);
