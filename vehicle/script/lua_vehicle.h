/* What protocols and sensor drivers can call. lua/api/protocols.lua describes the same to editors.
 * These functions are the guards: a script reaches the aircraft through nothing else. */
#pragma once

#include "vehicle/state.h"

/* Defines the globals `vehicle`, `autopilot`, `traffic`, `manual` and `simulator`. */
void script_api_open(lua_State *lua, struct vehicle *vehicle);

/* For the files that implement them. */
struct vehicle *script_api_vehicle(lua_State *lua);
extern const luaL_Reg AUTOPILOT_API[];
extern const luaL_Reg MANUAL_API[];
extern const luaL_Reg TRAFFIC_API[];
