/* The world that every script starts in. */
#pragma once

#include <lua.h>

/* It can raise. The same `seed` gives the same math.random. */
void globals_furnish(lua_State *lua, lua_Integer seed);
