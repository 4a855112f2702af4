/* The secret key that authenticates a fleet's radio messages. Its file holds 64 hexadecimal
 * digits. */
#pragma once

#include <stdint.h>

#include "core/base/error.h"

#define MESH_KEY_FILE "fleet.key"

struct mesh_key {
    uint8_t bytes[32];
};

bool mesh_key_read(const char *path, struct mesh_key *key, struct error *err);
