/* Reads the inputs of the functions in a policy's `world` table. Call these only from such a
 * function, whose first upvalue is the plan request. */
#pragma once

#include "core/script/host.h"
#include "ground/assign/policy/plan.h"

const struct plan_request *lua_input_request(lua_State *lua);

/* These read a vehicle or a place from the table at `index`, or raise a Lua error. */
struct flight_model lua_input_model(lua_State *lua, int index);
struct flight_place lua_input_place(lua_State *lua, int index);

/* The place from which a vehicle leaves: the `finish` of a point with a path, or else the place. */
struct flight_place lua_input_finish(lua_State *lua, int index);

/* A bit for each vehicle in a point's `out_of_reach`, and a vehicle's own bit in such a set. */
uint64_t lua_input_barred(lua_State *lua, int index);
uint64_t lua_input_vehicle_bit(lua_State *lua, int index);
