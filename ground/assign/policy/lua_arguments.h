/* Builds a policy's three arguments (vehicles, points and world), as lua/api/assign.lua describes
 * them. */
#pragma once

#include "core/script/host.h"
#include "ground/assign/policy/plan.h"

enum { LUA_ARGUMENTS_COUNT = 3 };

/* Call this in a script_body. The request must outlive the script. */
void lua_arguments_push(lua_State *lua, const struct plan_request *request, const json_t *params);
