#include "core/script/json_values.h"

#include "core/script/host.h"

enum { MAX_DEPTH = 8, INSTRUCTIONS_PER_VALUE = 1000 };

/* jansson's parser limits the depth. */
void script_push_json(lua_State *lua, const json_t *json) /* NOLINT(misc-no-recursion) */
{
    const char *key;
    const json_t *member;

    luaL_checkstack(lua, 3, "the JSON is nested too deeply");
    if (json_is_object(json)) {
        lua_newtable(lua);
        json_object_foreach ((json_t *)json, key, member) {
            script_push_json(lua, member);
            lua_setfield(lua, -2, key);
        }
    } else if (json_is_array(json)) {
        lua_newtable(lua);
        for (size_t i = 0; i < json_array_size(json); i++) {
            script_push_json(lua, json_array_get(json, i));
            lua_rawseti(lua, -2, (lua_Integer)i + 1);
        }
    } else if (json_is_string(json)) {
        lua_pushlstring(lua, json_string_value(json), json_string_length(json));
    } else if (json_is_integer(json)) {
        lua_pushinteger(lua, json_integer_value(json));
    } else if (json_is_real(json)) {
        lua_pushnumber(lua, json_real_value(json));
    } else if (json_is_boolean(json)) {
        lua_pushboolean(lua, json_is_true(json));
    } else {
        lua_pushnil(lua);
    }
}

static json_t *convert(lua_State *lua, const char *what, int depth);

/* NOLINTNEXTLINE(misc-no-recursion) */
static json_t *convert_table(lua_State *lua, const char *what, int depth)
{
    lua_Integer length = (lua_Integer)lua_rawlen(lua, -1);
    json_t *list = json_array();
    json_t *object = json_object();

    luaL_checkstack(lua, 3, what);
    for (lua_Integer i = 1; i <= length; i++) {
        lua_rawgeti(lua, -1, i);
        json_array_append_new(list, convert(lua, what, depth + 1));
        lua_pop(lua, 1);
    }
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        if (lua_type(lua, -2) != LUA_TSTRING) {
            continue;
        }
        if (length > 0 ||
            !json_attach(object, lua_tostring(lua, -2), convert(lua, what, depth + 1))) {
            luaL_error(lua, "%s has a table that mixes named fields with a list", what);
        }
    }
    bool is_object = json_object_size(object) > 0;
    json_decref(is_object ? list : object);
    return is_object ? object : list;
}

/* Converts the value on top of the stack. */
static json_t *convert(lua_State *lua, const char *what, int depth) /* NOLINT(misc-no-recursion) */
{
    json_t *json = NULL;

    script_charge(lua, INSTRUCTIONS_PER_VALUE);
    switch (lua_type(lua, -1)) {
    case LUA_TBOOLEAN:
        return json_boolean(lua_toboolean(lua, -1));
    case LUA_TNUMBER:
        json = lua_isinteger(lua, -1) ? json_integer(lua_tointeger(lua, -1))
                                      : json_real(lua_tonumber(lua, -1));
        if (!json) {
            luaL_error(lua, "%s has a number that is not finite", what);
        }
        return json;
    case LUA_TSTRING:
        script_charge(lua, (long)lua_rawlen(lua, -1));
        if (!(json = json_string(lua_tostring(lua, -1)))) {
            luaL_error(lua, "%s has text that is not UTF-8", what);
        }
        return json;
    case LUA_TTABLE:
        if (depth == MAX_DEPTH) {
            luaL_error(lua, "%s has tables that are nested too deeply", what);
        }
        return convert_table(lua, what, depth);
    default:
        return json_null();
    }
}

json_t *script_to_json(lua_State *lua, int index, const char *what)
{
    lua_pushvalue(lua, index);

    json_t *json = convert(lua, what, 0);
    lua_pop(lua, 1);
    return json;
}
