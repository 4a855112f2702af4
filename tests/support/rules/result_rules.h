/* The rules for what becomes of the readings and shots that protocols report. */
#pragma once

#include "tests/support/fleet_parts.h"

/* Returns NULL if every result that was reported on board is stored exactly once, nothing else is
 * stored, and each stored reading has been published. Otherwise the caller frees the complaint.
 * Results that are still on their way count as missing. */
char *result_rules_find_fault(const struct fleet *fleet);
