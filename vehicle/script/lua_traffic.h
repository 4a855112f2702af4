/* The Lua global `traffic`, for protocols where heights are shared. */
#pragma once

#include "vehicle/script/bindings.h"

void lua_traffic_open(lua_State *lua, struct bindings *bindings);
