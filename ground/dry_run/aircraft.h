/* The aircraft of a dry run: the real vehicle runtime, wired to a simulated ArduCopter. */
#pragma once

#include "ground/dry_run/job_queue.h"
#include "ground/dry_run/scene.h"
#include "vehicle/sim/arducopter/copter.h"
#include "vehicle/vehicle.h"

enum { DRY_VEHICLE_ID = 1 };

struct dry_aircraft {
    struct vehicle *vehicle;
    struct copter *copter;
    struct job_queue jobs;
    struct buffer to_copter; /* MAVLink */
    struct buffer to_vehicle;
    int64_t vehicle_wake_ms;
};

/* The aircraft must not move in memory. */
void dry_aircraft_open(struct dry_aircraft *aircraft, const struct dry_run_spec *spec,
                       const struct scene *scene, struct script_folders scripts,
                       struct mesh_config mesh, struct vehicle_observer observer, int64_t now_ms);
void dry_aircraft_close(struct dry_aircraft *aircraft);

/* Does whatever is due. Call it at dry_aircraft_wake_ms. */
void dry_aircraft_step(struct dry_aircraft *aircraft, int64_t now_ms);
int64_t dry_aircraft_wake_ms(const struct dry_aircraft *aircraft);
