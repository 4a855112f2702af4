/* The console's way to a vehicle's control link. It is connected only while somebody drives, since
 * the link takes one controller at a time. */
#pragma once

#include "core/base/json.h"
#include "core/mesh/message.h"
#include "core/teleop/socket.h"

struct remote_link {
    void *socket; /* NULL while nobody drives */
    char driver[200];
    int64_t moved_ms;
    bool is_answered;
};

/* Zeroed but for the key, it is ready. */
struct remote {
    struct mesh_key fleet_key;
    void *context;
    struct remote_link links[MESH_MAX_SLOTS];
};

/* `move` is {"droneId", "driver", "name", "x", "y", "keys"}, and `fleet` as ground_fleet gives it.
 * Returns
 * {"connected", "began", "alerts"}. */
json_t *remote_move(struct remote *remote, json_t *move, const json_t *fleet, struct error *err);

/* Lets go of those that nobody drives any more. */
void remote_tend(struct remote *remote);
void remote_close(struct remote *remote);
