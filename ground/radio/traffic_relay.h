/* Keeps the last known traffic state of each vehicle, and repeats it on the radio when the vehicle
 * falls silent, for the sake of vehicles that have started since. Only vehicles that share heights
 * report a traffic state. */
#pragma once

#include "core/mesh/node.h"
#include "ground/record/journal.h"

struct traffic_relay {
    const struct fleet_state *fleet;
    struct journal *journal;

    size_t next_to_send; /* An index into the fleet's vehicles. */
    int64_t send_ms;
};

/* Keeps the traffic state of the vehicle's latest status, and adds an event when the vehicle gives
 * way to another vehicle. */
void traffic_relay_hear(const struct traffic_relay *relay, struct fleet_vehicle *vehicle);

/* Sends the last known state of one silent vehicle, if it is time to. */
void traffic_relay_send(struct traffic_relay *relay, struct mesh_node *node);
