/* The Lua global `manual`, for protocols/manual.lua. Only next_event waits. */
#pragma once

#include "vehicle/script/bindings.h"

void lua_manual_open(lua_State *lua, struct bindings *bindings);
