/* Converts between C values and the fields of Lua tables. Call these functions in a script_body. */
#pragma once

#include <lauxlib.h>

#include "core/geo/geo.h"

/* These set a field of the table on top of the stack. NAN and NULL leave the field nil. */
void script_set_number(lua_State *lua, const char *key, double value);
void script_set_integer(lua_State *lua, const char *key, lua_Integer value);
void script_set_boolean(lua_State *lua, const char *key, bool value);
void script_set_text(lua_State *lua, const char *key, const char *value);
void script_set_place(lua_State *lua, struct geo_point place);

/* These read a finite number, or a valid latitude and longitude, from the table at `index`, or
 * raise a Lua error. `index` must count from the bottom of the stack. */
double script_check_field(lua_State *lua, int index, const char *key);
struct geo_point script_check_place(lua_State *lua, int index);
double script_optional_field(lua_State *lua, int index, const char *key, double fallback);
