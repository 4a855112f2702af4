/* Separation by layers. Each vehicle has a height of its own and the ground clears every route, so
 * there is little to do on board. The vehicle only announces where it may fly, so that a neighbour
 * under manual control can keep clear. */
#pragma once

#include "vehicle/radio/neighbours.h"
#include "vehicle/separation/separation.h"

/* The arguments must outlive the result, which the caller releases with free(). */
struct separation *layers_new_on_board(const struct vehicle_config *config,
                                       const struct autopilot *autopilot,
                                       struct neighbours *neighbours);
