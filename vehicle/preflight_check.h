/* Writes the findings of `bandada-vehicle check`. */
#pragma once

#include "core/base/buffer.h"
#include "vehicle/radio/ground_contact.h"
#include "vehicle/safety/geofence.h"
#include "vehicle/safety/readiness.h"
#include "vehicle/script/sensor_checks.h"

/* The parts of the vehicle that are checked. */
struct preflight_check {
    const struct vehicle_config *config;
    const struct vehicle_clock *clock;
    const struct autopilot *autopilot;
    const struct mesh_counts *radio_counts;
    const struct ground_contact *ground;
    const struct geofence *geofence;
    const struct readiness *readiness;
    const struct sensor_checks *sensors;
};

/* Puts a disarmed autopilot in guided mode, because its pre-arm checks ask less of some other
 * modes. Call it at every step. */
void preflight_check_prepare(struct autopilot *autopilot);

/* Appends a line for each finding, which starts "ok" or "FAIL". Returns true if none has failed. */
bool preflight_check_report(const struct preflight_check *check, struct buffer *report);
