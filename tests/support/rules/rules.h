/* The safety rules of the simulated fleet, checked against where its aircraft really are. A broken
 * rule fails the test. */
#pragma once

#include "tests/support/fleet_parts.h"

/* The fleet calls this at every step. */
void rules_check(struct fleet *fleet);

/* Checks that each point of an ended mission was done once, or was given up with a reason, and that
 * each result was taken where it says. Returns the number of measurements. */
size_t rules_check_report(struct fleet *fleet, const json_t *mission);

void rules_check_on_its_pad(struct fleet *fleet, const struct aircraft *aircraft);
void rules_check_all_on_their_pads(struct fleet *fleet);
