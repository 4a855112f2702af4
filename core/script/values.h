/* Between C values and the fields of Lua tables, for use in a script_body. */
#pragma once

#include <lauxlib.h>

#include "core/geo/geo.h"

/* Set a field of the table on top of the stack. NAN and NULL leave it nil. */
void script_set_number(lua_State *lua, const char *key, double value);
void script_set_integer(lua_State *lua, const char *key, lua_Integer value);
void script_set_boolean(lua_State *lua, const char *key, bool value);
void script_set_text(lua_State *lua, const char *key, const char *value);
void script_set_place(lua_State *lua, struct geo_point place);

/* Read a finite number, or a place on Earth, from the table at `index`, which counts from the
 * bottom of the stack, or raise. */
double script_check_field(lua_State *lua, int index, const char *key);
struct geo_point script_check_place(lua_State *lua, int index);
double script_optional_field(lua_State *lua, int index, const char *key, double fallback);
