/* The `camera` table of a protocol's Lua API. */
#pragma once

#include "vehicle/script/bindings.h"

void lua_camera_open(lua_State *lua, struct bindings *bindings);

/* Reports each picture that has been confirmed since the protocol first used the camera, whoever
 * triggered it. Call it at every step, because the script may be asleep, or may have been stopped
 * with a picture on its way. */
void lua_camera_report_pictures(struct bindings *bindings);
