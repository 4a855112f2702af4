/* The Lua globals `vehicle` and `simulator`, for protocols and sensor drivers. */
#pragma once

#include "vehicle/script/bindings.h"

void lua_vehicle_open(lua_State *lua, struct bindings *bindings);
