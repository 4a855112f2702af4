/* Collects each vehicle's equipment report from its statuses, and has it stored. */
#pragma once

#include "ground/record/store.h"

/* The vehicle's equipment changes only once the report is stored, so that its sensors are
 * registered before it gets work for them. */
void equipment_reports_hear(struct store *store, struct fleet_vehicle *vehicle,
                            const struct mesh_status *status);

/* Whether the beacon should ask the vehicle for its report. */
bool equipment_reports_is_wanted(const struct fleet_vehicle *vehicle);
