/* Converts between JSON and Lua values. Call these functions in a script_body. */
#pragma once

#include <lauxlib.h>

#include "core/base/json.h"

/* JSON's null becomes nil, as does a NULL pointer. */
void script_push_json(lua_State *lua, const json_t *json);

/* Returns a new reference, or raises a Lua error that names the value as `what`. A table becomes a
 * list unless it has text for keys. Nil and functions become null. Memory leaks after an error, so
 * this is for a child process. */
json_t *script_to_json(lua_State *lua, int index, const char *what);
