/* The table that a protocol's function gets as its argument. */
#pragma once

#include "vehicle/script/bindings.h"

void lua_order_push(lua_State *lua, const struct protocol_run *run);
