/* The rules for operators' commands in the simulated fleet, whatever the ground's disk is doing:
 * beacons never pause, a stop is on the air within a cycle, and a held vehicle stays down until it
 * is released. A broken rule fails the test. */
#pragma once

#include "tests/support/fleet_parts.h"

/* The fleet calls this at every step. */
void command_rules_check(struct fleet *fleet);

void command_rules_hear_ground(struct fleet *fleet, const uint8_t *datagram, size_t length);

/* Call this once the ground has accepted a command. `before` is what ground_fleet returned just
 * before the command. */
void command_rules_note_command(struct fleet *fleet, const char *command, int64_t mission_id,
                                int64_t drone_id, const json_t *before);

/* `is_log_behind` says that the command log may lack a command. */
void command_rules_note_kill(struct fleet *fleet, bool is_log_behind);
