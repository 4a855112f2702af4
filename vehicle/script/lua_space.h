/* The `space` table, through which a protocol moves inside the space that is cleared for it. */
#pragma once

#include "vehicle/script/bindings.h"

void lua_space_open(lua_State *lua, struct bindings *bindings);
