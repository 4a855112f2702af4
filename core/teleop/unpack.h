/* Unpacks untrusted MessagePack. msgpack-c allocates whatever size a header declares, so the
 * declared sizes are first checked against the length of the input. */
#pragma once

#include <msgpack.h>

#include "core/base/error.h"

/* Fails unless the bytes are exactly one map. The caller destroys `result` even after a failure. */
bool unpack_map(const char *bytes, size_t length, msgpack_unpacked *result, struct error *err);

/* Returns a nil if the map has no such key. */
msgpack_object unpack_member(msgpack_object map, const char *key);
