/* Stands in for a ground that is down, to tell vehicle 1 what the real ground never would. */
#pragma once

#include "tests/support/flights.h"

static inline void deliver_to(void *aircraft, const uint8_t *datagram, size_t length)
{
    aircraft_hear(aircraft, datagram, length);
}

static inline void send_as_ground(struct fleet *fleet, const struct mesh_message *message)
{
    const struct mesh_config config = { fleet->channel.schedule, FLEET_KEY,
                                        .air = { .send = deliver_to,
                                                 .context = &fleet->aircraft[0] } };
    struct mesh_node node;

    mesh_join(&node, &config, MESH_GROUND_ID, 0);
    while (!mesh_begin_turn(&node, fleet->now_ms)) {
        fleet_run_until(fleet, fleet->now_ms + 10);
    }
    assert_true(mesh_send(&node, message));
    mesh_leave(&node);
}
