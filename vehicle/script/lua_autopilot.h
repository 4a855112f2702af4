/* The Lua global `autopilot`. Each function returns once the autopilot has accepted, and raises an
 * error otherwise. A script that carried on past a refused step would fly something unintended. */
#pragma once

#include "vehicle/script/bindings.h"

void lua_autopilot_open(lua_State *lua, struct bindings *bindings);
