/* What must hold of the in-process fleet, judged from where its aircraft really are. */
#pragma once

#include "tests/support/fleet.h"

/* At every step. */
void rules_check(struct fleet *fleet);

/* Of a mission that has ended: each point is measured once, at its place, or has a reason. Returns
 * how many were measured. */
size_t rules_check_report(struct fleet *fleet, const json_t *mission);

void rules_check_on_its_pad(struct fleet *fleet, const struct aircraft *aircraft);
void rules_check_all_on_their_pads(struct fleet *fleet);
