/* Keeps a policy's `world.memory` from one call to the next, as the text of a Lua table. JSON would
 * not do, because a policy's keys are often ids, and its numbers may be math.huge. */
#pragma once

#include "core/base/buffer.h"
#include "core/script/host.h"

/* Pushes the table. NULL gives an empty table. */
void lua_memory_push(lua_State *lua, const char *text);

/* Appends the text of the table on top of the stack, or nothing if it is empty. Raises a Lua error,
 * which begins with `where`, if the table is too large or holds what cannot be kept. */
void lua_memory_write(lua_State *lua, const char *where, struct buffer *text);
