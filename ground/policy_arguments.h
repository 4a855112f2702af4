/* What a policy sees. lua/api/assign.lua describes the same to editors. */
#pragma once

#include "core/script/host.h"
#include "ground/plan.h"

enum { POLICY_ARGUMENT_COUNT = 3 };

/* Pushes vehicles, points and world. */
void policy_push_arguments(lua_State *lua, const struct plan_request *request);
