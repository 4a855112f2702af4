/* Carries out operators' commands to a mission, a vehicle or the whole fleet. Repeating a command
 * does no harm. */
#pragma once

#include "ground/assign/replanning.h"
#include "ground/operator/vehicle_report.h"

struct operator_commands {
    struct db *db;
    const struct fleet_state *fleet;
    struct journal *journal;
    struct scheduler *scheduler;
    struct progress *progress;
    struct replanning *replanning;
    const struct vehicle_report *report;
};

/* This is ground_command: see ground.h. */
json_t *operator_commands_run(const struct operator_commands *commands, json_t *body,
                              struct error *err);
