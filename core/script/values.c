#include "core/script/values.h"

#include <math.h>

void script_set_number(lua_State *lua, const char *key, double value)
{
    if (!isnan(value)) {
        lua_pushnumber(lua, value);
        lua_setfield(lua, -2, key);
    }
}

void script_set_integer(lua_State *lua, const char *key, lua_Integer value)
{
    lua_pushinteger(lua, value);
    lua_setfield(lua, -2, key);
}

void script_set_boolean(lua_State *lua, const char *key, bool value)
{
    lua_pushboolean(lua, value);
    lua_setfield(lua, -2, key);
}

void script_set_text(lua_State *lua, const char *key, const char *value)
{
    lua_pushstring(lua, value);
    lua_setfield(lua, -2, key);
}

void script_set_place(lua_State *lua, struct geo_point place)
{
    script_set_number(lua, "latitude", place.latitude_deg);
    script_set_number(lua, "longitude", place.longitude_deg);
}

static const char *running_name(lua_State *lua)
{
    lua_Debug frame;
    bool is_named = lua_getstack(lua, 0, &frame) && lua_getinfo(lua, "n", &frame) && frame.name;

    return is_named ? frame.name : "a function";
}

double script_check_field(lua_State *lua, int index, const char *key)
{
    if (!lua_istable(lua, index) || lua_getfield(lua, index, key) != LUA_TNUMBER ||
        !isfinite(lua_tonumber(lua, -1))) {
        luaL_error(lua, "%s expected a table whose %s is a number", running_name(lua), key);
    }
    double value = lua_tonumber(lua, -1);
    lua_pop(lua, 1);
    return value;
}

struct geo_point script_check_place(lua_State *lua, int index)
{
    double latitude_deg = script_check_field(lua, index, "latitude");
    struct geo_point place = { latitude_deg, script_check_field(lua, index, "longitude") };

    if (!geo_is_valid(place)) {
        luaL_error(lua, "%f, %f is not a valid latitude and longitude", place.latitude_deg,
                   place.longitude_deg);
    }
    return place;
}

double script_optional_field(lua_State *lua, int index, const char *key, double fallback)
{
    bool is_absent = lua_istable(lua, index) && lua_getfield(lua, index, key) == LUA_TNIL;

    lua_pop(lua, lua_istable(lua, index) ? 1 : 0);
    return is_absent ? fallback : script_check_field(lua, index, key);
}
