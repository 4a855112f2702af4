/* ZeroMQ CURVE keys for the manual control link, as Z85 text. The keys of the vehicles and of the
 * ground are derived from the fleet's key. */
#pragma once

#include "core/mesh/key.h"
#include "core/teleop/frames.h"

enum { TELEOP_KEY_LENGTH = 40 };

struct teleop_keys {
    char public_key[TELEOP_KEY_LENGTH + 1];
    char secret_key[TELEOP_KEY_LENGTH + 1];
};

/* `node_id` is a vehicle's id, or MESH_GROUND_ID. */
struct teleop_keys teleop_keys_of(const struct mesh_key *fleet_key, uint32_t node_id);

/* The identity's UUID is derived from the public key, so it changes only when the key does. */
struct teleop_identity teleop_identity_of(const struct teleop_keys *keys, const char *name);

bool teleop_check_key(const char *text, struct error *err);
