/* What a policy is given, as lua/api/assign.lua describes it. All are for use in a script_body. */
#pragma once

#include "core/script/host.h"
#include "ground/assign/policy/plan.h"

enum { POLICY_ARGUMENT_COUNT = 3 };

/* The request outlives the script. */
void policy_push_arguments(lua_State *lua, const struct plan_request *request);

/* For the functions of `world`: the request, and a vehicle or a place that a script hands back. */
const struct plan_request *policy_request(lua_State *lua);
struct flight_model policy_check_model(lua_State *lua, int index);
struct flight_place policy_check_place(lua_State *lua, int index);
