/* Gives some of the seeded fleet's requests a protocol other than `measure`: any shipped protocol,
 * or a user's that circles. The choices have a random sequence of their own, so they do not change
 * a seed's site or its faults. PROTOCOL=NAME in the environment gives every request that protocol.
 */
#pragma once

#include "tests/support/fleet.h"

/* The example of docs/protocols.md, for any vehicle that has a sensor. */
extern const char JOBS_CIRCLE[];

/* Returns a changed copy of the request for the caller to free, or NULL if it stays as it is. */
char *jobs_vary_request(struct fleet *fleet, const char *request, uint64_t serial);
