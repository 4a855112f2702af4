/* Tells the operator when a flying vehicle's position becomes doubtful, and when it recovers. */
#pragma once

#include "ground/record/journal.h"

/* Call before the vehicle takes `status` in place of its previous status. */
void position_events_hear(struct journal *journal, const struct fleet_vehicle *vehicle,
                          const struct mesh_status *status);
