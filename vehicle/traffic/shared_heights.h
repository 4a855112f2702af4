/* Separation where heights are shared: the vehicles avoid each other by claiming airspace over the
 * radio. This file connects the rest of this folder to struct separation. Start reading at
 * steering.h. */
#pragma once

#include "vehicle/radio/ground_contact.h"
#include "vehicle/radio/neighbours.h"
#include "vehicle/safety/geofence.h"
#include "vehicle/separation/separation.h"

/* The arguments must outlive the result, which the caller releases with free(). */
struct separation *
shared_heights_new_on_board(const struct vehicle_config *config, struct vehicle_clock *clock,
                            struct autopilot *autopilot, struct neighbours *neighbours,
                            const struct geofence *geofence, const struct ground_contact *ground);
