/* Joins a dry run's ground and aircraft by a radio that loses nothing, on one virtual clock, and
 * tells the flight record what happens. */
#pragma once

#include "ground/dry_run/aircraft.h"
#include "ground/dry_run/flight_record.h"
#include "ground/dry_run/script_copy.h"
#include "ground/dry_run/station.h"

struct dry_world {
    int64_t now_ms;
    struct dry_station station;
    struct dry_aircraft aircraft;
    struct flight_record record;

    struct buffer to_ground; /* datagrams that are on the air */
    struct buffer to_vehicle;
    struct mesh_node listener; /* overhears the orders */
};

/* Takes over the process's log. The world must not move in memory. Close it even after a failure.
 */
bool dry_world_open(struct dry_world *world, const struct dry_run_spec *spec,
                    const struct scene *scene, const struct script_copy *scripts,
                    struct error *err);
void dry_world_close(struct dry_world *world);

void dry_world_run_for(struct dry_world *world, int64_t duration_ms);
