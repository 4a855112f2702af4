/* Runs the script of the vehicle's order, a slice at a time. Each order reads its script anew. */
#pragma once

#include "vehicle/state.h"

bool protocol_start(struct vehicle *vehicle, const struct route *route, struct error *err);

/* Resumes the script if what it waits for has come. Fails if it raises, or if it ends without
 * having done what the order was for. */
bool protocol_step(struct vehicle *vehicle, struct error *err);

/* Leaves the vehicle WAITING. The autopilot carries on with whatever it was last told. */
void protocol_stop(struct vehicle *vehicle);
