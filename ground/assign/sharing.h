/* Shares the vehicles out among the open missions. Each mission in line is offered the vehicles
 * that the missions ahead of it do not keep. It keeps those that are at work for it, those that its
 * plan has work for, and those that its policy has not yet been asked about. */
#pragma once

#include "ground/assign/active_missions.h"

struct sharing {
    const struct fleet_state *fleet;
    struct journal *journal;
    struct scheduler *scheduler;
    struct active_missions *missions;

    int64_t swarm_id; /* The mission that may hold the auction, of which there is only one; or 0. */

    /* The mission that standing requests must let through, or 0. */
    int64_t turn_id;
    int64_t turn_since_ms;
    int64_t next_turn_ms;
};

/* Sets each vehicle's share, and stops the vehicles that are pre-empted. Call this in each round of
 * decisions, before the vehicles are dispatched. */
void sharing_review(struct sharing *sharing);

/* The mission that the vehicle is to work for or wait for, or NULL. */
struct active_mission *sharing_mission_of(const struct sharing *sharing,
                                          const struct fleet_vehicle *vehicle);

/* Call this each time that the blocker keeps the vehicle from getting a clearance. A blocker that
 * works for a mission further down the line then gets no more work until the vehicle has left. */
void sharing_note_blocked(const struct sharing *sharing, const struct fleet_vehicle *vehicle,
                          struct fleet_vehicle *blocker);
