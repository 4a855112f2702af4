/* Carries out operators' commands to a mission, a vehicle or the whole fleet. A command takes
 * effect in memory, and is stored afterwards. Repeating a command does no harm. */
#pragma once

#include "ground/operator/command_answers.h"
#include "ground/operator/mission_commands.h"
#include "ground/operator/vehicle_report.h"

struct mission_lookup;

struct operator_commands {
    const struct fleet_state *fleet;
    struct store *store;
    struct live_missions *live_missions;
    struct command_log *log;
    struct journal *journal;
    const struct vehicle_report *report;
    const struct mission_commands *missions;
    struct command_answers *answers;

    struct mission_lookup *lookups; /* The commands whose missions are being looked up. */
    size_t lookup_count;
};

/* This is ground_command: see ground.h. */
void operator_commands_run(struct operator_commands *commands, json_t *body,
                           const struct audit_entry *audit, struct ground_caller caller);

/* Opens the command log, and carries out again the stops that fleet.db lacks. This waits, so it is
 * only for start-up, before a mission is chosen. */
bool operator_commands_replay(struct operator_commands *commands, struct error *err);

/* Sends the answers that are due. Call this in each round of decisions, and at the wake time. */
void operator_commands_answer(struct operator_commands *commands);
int64_t operator_commands_wake_ms(const struct operator_commands *commands);

/* Answers every caller that is still waiting. Call this before the store is released. */
void operator_commands_close(struct operator_commands *commands);
