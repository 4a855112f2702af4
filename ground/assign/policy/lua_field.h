/* world.field, which gives a policy the estimate of a magnitude at the mission's points. */
#pragma once

#include "core/script/host.h"

/* Its first upvalue is the plan_request. */
int lua_field_estimate(lua_State *lua);
