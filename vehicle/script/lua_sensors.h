/* The functions of the Lua table `vehicle` that read sensors and their ports, and the table
 * `simulator`. */
#pragma once

#include "vehicle/script/bindings.h"

/* Call after lua_vehicle_open. */
void lua_sensors_open(lua_State *lua, struct bindings *bindings);

/* The calibration that a reported value still lacks. A driver's readings lack none. But a protocol
 * that uses no driver, and reads the main sensor's lines itself, gets that sensor's calibration. */
struct calibration lua_sensors_pending_calibration(const struct bindings *bindings);
