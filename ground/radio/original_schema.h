/* Vehicles that have only the original schema: no key, no order ids, no receipts. What ours say
 * outright is inferred from what these do. */
#pragma once

#include "ground/state.h"

/* Fills in what the message lacks. False if it must be dropped. */
bool plain_complete(struct ground *ground, struct mesh_message *message);
