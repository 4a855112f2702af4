/* Tells the operator that a vehicle is coming down unbidden, and where it came down. The vehicles
 * clear the space beneath it by themselves. */
#pragma once

#include "ground/record/journal.h"

/* Call this before the status becomes the vehicle's latest. */
void descent_reports_hear(struct journal *journal, const struct fleet_vehicle *vehicle,
                          const struct mesh_status *status);

/* Call this when the vehicle has gone out of contact. */
void descent_reports_note_silence(struct journal *journal, const struct fleet_vehicle *vehicle);
