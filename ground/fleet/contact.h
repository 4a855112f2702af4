/* Keeps each vehicle's latest status, and when the vehicle was last heard, located and obeying. */
#pragma once

#include "ground/fleet/fleet_state.h"

enum {
    /* A vehicle that has been silent for this long is out of contact. */
    CONTACT_SILENT_MS = 10000,

    /* A flying vehicle that has been in trouble for this long is not expected back. */
    CONTACT_LOST_MS = 120000,

    /* A vehicle that falls silent on the ground, as it does for a battery change, is assumed to
     * stand there for this long. After that it is assumed to have been carried away. */
    CONTACT_STILL_THERE_MS = 10 * 60000,
};

/* Makes the status the vehicle's latest. */
void contact_take_status(const struct fleet_state *fleet, struct fleet_vehicle *vehicle,
                         const struct mesh_status *status);

/* Call this once everything else has dealt with a new status, since that can change the order. */
void contact_note_obedience(const struct fleet_state *fleet, struct fleet_vehicle *vehicle);

bool contact_is_silent(const struct fleet_state *fleet, const struct fleet_vehicle *vehicle);

/* Marks a silent vehicle as offline. Returns true if the vehicle was online until now. */
bool contact_drop_if_silent(const struct fleet_state *fleet, struct fleet_vehicle *vehicle);

/* Call this before each round of decisions, with the time of the previous round. If the ground
 * itself stalled in between, that time does not count as the vehicles' silence. */
void contact_discount_stall(const struct fleet_state *fleet, int64_t previous_round_ms);
