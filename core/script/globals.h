/* The sandbox: the globals that every script starts with. */
#pragma once

#include <lua.h>

/* Can raise a Lua error. The same `seed` gives the same sequence from math.random. */
void globals_install(lua_State *lua, lua_Integer seed);
