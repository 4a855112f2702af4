/* Gives each vehicle its next duty in the ordinary course of a mission: it sends the vehicle to a
 * point or into a swarm, holds it, sends it home when there is no work, and parks it. */
#pragma once

#include "ground/airspace/airspace.h"
#include "ground/assign/swarm_auction.h"
#include "ground/dispatch/safety.h"
#include "ground/scripts/script_sender.h"

struct dispatch {
    const struct fleet_state *fleet;
    struct store *store;
    struct journal *journal;
    struct script_sender *scripts;
    const struct site_zones *zones;
    const struct separation *separation;
    const struct airspace *airspace;
    const struct availability *availability;
    const struct battery *battery; /* For what does not depend on a mission. */
    struct scheduler *scheduler;
    struct active_missions *missions;
    const struct sharing *sharing;
    const struct swarm_auction *auction;
    const struct safety *safety;
};

/* Call this for each vehicle in each round of decisions, after the safety checks. */
void dispatch_vehicle(const struct dispatch *dispatch, struct fleet_vehicle *vehicle);
