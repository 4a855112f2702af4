/* vehicle.report and vehicle.stamp. */
#pragma once

#include "vehicle/script/bindings.h"

/* Adds the functions to the global table `vehicle`, which must exist. */
void lua_report_open(lua_State *lua, struct bindings *bindings);
