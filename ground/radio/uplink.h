/* What the ground does with each thing that a vehicle says. */
#pragma once

#include "ground/state.h"

void uplink_status(struct ground *ground, const struct mesh_status *status);
void uplink_measurement(struct ground *ground, const struct mesh_measurement *measurement);
void uplink_failure(struct ground *ground, const struct mesh_failure *failure);
