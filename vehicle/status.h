/* Builds the vehicle's status from what the other modules know. The transmitter adds the parts that
 * are only for the radio: the separation's, the bids and the backfill. */
#pragma once

#include "vehicle/orders/orders.h"
#include "vehicle/safety/readiness.h"

struct status {
    const struct vehicle_clock *clock;
    const struct readiness *readiness;
    const struct orders *orders;

    uint32_t scripts_hash;
    bool has_other_scripts;
    bool is_held;
    struct mesh_teleop teleop; /* where manual controllers can reach the vehicle */
};

void status_init(struct status *status, const struct vehicle_clock *clock,
                 const struct readiness *readiness, const struct orders *orders);

void status_set_scripts(struct status *status, uint32_t scripts_hash, bool has_other_scripts);
void status_set_teleop(struct status *status, struct mesh_teleop teleop);

/* Remembers whether an operator has stopped the vehicle, in case the ground forgets it. */
void status_hear_beacon(struct status *status, const struct mesh_beacon *beacon);

struct mesh_status status_build(const struct status *status);
