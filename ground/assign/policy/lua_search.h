/* Implements world.search, which gives policies the route search of search.h as a Lua object. */
#pragma once

#include <lua.h>

int lua_search_new(lua_State *lua);
