/* Carries out a stop that has come through other vehicles (radio/stop_relay.h). It acts only while
 * the link to the ground is lost, because otherwise the ground's own order arrives. Nothing that is
 * relayed ever starts a vehicle again: that takes an order from the ground itself. */
#pragma once

#include "vehicle/orders/orders.h"
#include "vehicle/radio/ground_contact.h"
#include "vehicle/radio/stop_relay.h"

/* The owner sets the pointers, and zeroes the other field. */
struct relayed_stop {
    const struct stop_relay *relay;
    const struct ground_contact *ground;
    const struct neighbours *neighbours;
    struct orders *orders;

    int64_t hovers_until_ms;
};

/* Call at every step, before the failsafes. */
void relayed_stop_tend(struct relayed_stop *stop);

/* After a relayed hold, the vehicle hovers for as long as it would after losing the link. */
bool relayed_stop_is_hovering(const struct relayed_stop *stop);
