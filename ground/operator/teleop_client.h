/* Passes the console's manual control to a vehicle's control link. A link is connected only while
 * somebody is driving, because a vehicle accepts one controller at a time. */
#pragma once

#include "core/base/json.h"
#include "core/mesh/message.h"
#include "core/teleop/socket.h"

struct teleop_client_link {
    void *socket; /* NULL while nobody is driving. */
    char driver[200];
    int64_t moved_ms;
    bool is_answered;
};

/* Set the key and zero the rest before use. */
struct teleop_client {
    struct mesh_key fleet_key;
    void *context;
    struct teleop_client_link links[MESH_MAX_SLOTS]; /* By vehicle id. */
};

/* `move` is {"droneId", "driver", "name", "x", "y", "keys"}, and `fleet` is what ground_fleet
 * returns. The result is a new {"connected", "began", "alerts"}, or NULL after a failure. */
json_t *teleop_client_move(struct teleop_client *client, json_t *move, const json_t *fleet,
                           struct error *err);

/* Disconnects from the vehicles that nobody is driving any more. */
void teleop_client_drop_idle(struct teleop_client *client);
void teleop_client_close(struct teleop_client *client);
