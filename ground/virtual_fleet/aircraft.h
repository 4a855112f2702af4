/* An aircraft of a virtual fleet: the real vehicle runtime, wired to a simulated ArduCopter. */
#pragma once

#include "ground/virtual_fleet/config.h"
#include "ground/virtual_fleet/job_queue.h"
#include "vehicle/sim/arducopter/copter.h"
#include "vehicle/vehicle.h"

struct virtual_aircraft {
    struct vehicle *vehicle;
    struct copter *copter;
    struct job_queue jobs;
    struct buffer to_copter; /* MAVLink */
    struct buffer to_vehicle;
    int64_t vehicle_wake_ms;
};

/* The aircraft must not move in memory. */
void virtual_aircraft_open(struct virtual_aircraft *aircraft, const struct virtual_config *config,
                           uint32_t id, struct mesh_config mesh, int64_t now_ms);
void virtual_aircraft_close(struct virtual_aircraft *aircraft);

/* Does whatever is due. Call it at virtual_aircraft_wake_ms. */
void virtual_aircraft_step(struct virtual_aircraft *aircraft, int64_t now_ms);
int64_t virtual_aircraft_wake_ms(const struct virtual_aircraft *aircraft);
