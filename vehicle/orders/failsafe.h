/* What the vehicle does by itself, whatever its order and its script:
 *
 * - It gives way to a pilot, and to the autopilot's own failsafes.
 * - It stops when the zones change, and plans its route again.
 * - It holds when the link to the ground is lost, and goes home if the link stays lost.
 * - It holds while its position is doubtful, and goes home if the position stays doubtful.
 * - It goes home when its height cannot be trusted.
 * - It returns when no other node hears it, when its battery is down to the reserve, or when a land
 *   order does not lead to a landing. */
#pragma once

#include "vehicle/orders/orders.h"
#include "vehicle/radio/ground_contact.h"
#include "vehicle/safety/height_check.h"

/* The failsafes have no state of their own. These are the modules that they watch and act on. */
struct failsafe {
    const struct vehicle_config *config;
    const struct vehicle_clock *clock;
    struct autopilot *autopilot;
    const struct ground_contact *ground;
    const struct geofence *geofence;
    struct separation *separation;
    const struct height_check *heights;
    struct outbox *outbox;
    struct orders *orders;
};

/* Call at every step. `is_autonomous` says that a swarm may fly on without the ground for now. */
void failsafe_tend(const struct failsafe *failsafe, bool is_autonomous);
