/* msgpack-c allocates whatever a header declares, so sizes are held against the bytes first. */
#pragma once

#include <msgpack.h>

#include "core/base/error.h"

/* One whole map, with nothing after it. Destroy `result` in any case. */
bool unpack_map(const char *bytes, size_t length, msgpack_unpacked *result, struct error *err);

/* A nil if it has none. */
msgpack_object unpack_member(msgpack_object map, const char *key);
