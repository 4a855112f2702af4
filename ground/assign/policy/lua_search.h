/* world.search: search.h, as an object for scripts. */
#pragma once

#include <lua.h>

int search_api_new(lua_State *lua);
