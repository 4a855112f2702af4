/* Supports vehicles that speak only the original schema, which has no key, order ids or receipts.
 * What our own vehicles report outright is inferred from how these vehicles behave. */
#pragma once

#include "ground/fleet/fleet_state.h"

/* Fills in what the message lacks. Returns false if the message must be dropped. */
bool original_schema_complete(const struct fleet_state *fleet, struct mesh_message *message);
