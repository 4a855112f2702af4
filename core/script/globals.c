#include "core/script/globals.h"

#include <lauxlib.h>
#include <lualib.h>
#include <stdbool.h>

#include "core/base/log.h"
#include "core/base/memory.h"

/* xpcall is left out because its message handler runs with hooks off, outside the budget. coroutine
 * is left out because a script's own coroutines would catch the yields by which the host drives the
 * script. */
static const char *const ALLOWED_GLOBALS[] = {
    "assert", "error", "ipairs",   "math",     "next", "pcall", "select",
    "string", "table", "tonumber", "tostring", "type", "utf8",
};

enum { MAX_PRINTED_LINES = 200, LONGEST_PRINTED_LINE = 1000 };

/* The upvalue counts the lines, so that a loop cannot fill the disk. */
static int print_to_log(lua_State *lua)
{
    lua_Integer printed = lua_tointeger(lua, lua_upvalueindex(1)) + 1;
    int count = lua_gettop(lua);
    luaL_Buffer line;

    if (printed > MAX_PRINTED_LINES) {
        return 0;
    }
    lua_pushinteger(lua, printed);
    lua_replace(lua, lua_upvalueindex(1));

    luaL_buffinit(lua, &line);
    luaL_where(lua, 1);
    luaL_addvalue(&line);
    for (int i = 1; i <= count; i++) {
        luaL_addstring(&line, " ");
        luaL_tolstring(lua, i, NULL);
        luaL_addvalue(&line);
    }
    luaL_pushresult(&line);
    log_info("%.*s%s", LONGEST_PRINTED_LINE, lua_tostring(lua, -1),
             printed == MAX_PRINTED_LINES ? " (the rest of this run's printing is dropped)" : "");
    return 0;
}

/* Finalizers are refused because they run with hooks off, outside the budget. */
static int set_metatable_without_finalizer(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    luaL_checktype(lua, 2, LUA_TTABLE);
    lua_pushliteral(lua, "__gc");
    luaL_argcheck(lua, lua_rawget(lua, 2) == LUA_TNIL, 2, "scripts cannot have __gc");
    lua_settop(lua, 2);
    lua_setmetatable(lua, 1);
    return 1;
}

/* Pushes the value by which a key is sorted, and returns its type. A table, such as a point, is
 * sorted by its id. */
static int push_sort_key(lua_State *lua, int key)
{
    if (lua_istable(lua, key)) {
        lua_pushliteral(lua, "id");
        return lua_rawget(lua, key);
    }
    lua_pushvalue(lua, key);
    return lua_type(lua, -1);
}

static int key_comes_first(lua_State *lua)
{
    int first = push_sort_key(lua, 1);
    int second = push_sort_key(lua, 2);
    bool are_comparable = first == second && (first == LUA_TNUMBER || first == LUA_TSTRING);

    lua_pushboolean(lua, are_comparable ? lua_compare(lua, -2, -1, LUA_OPLT) : first < second);
    return 1;
}

static int next_in_order(lua_State *lua)
{
    enum { TABLE = 1, KEYS, DONE };

    for (lua_Integer at = lua_tointeger(lua, lua_upvalueindex(DONE)) + 1;
         lua_rawgeti(lua, lua_upvalueindex(KEYS), at) != LUA_TNIL; at++) {
        lua_pushinteger(lua, at);
        lua_replace(lua, lua_upvalueindex(DONE));
        lua_pushvalue(lua, -1);
        if (lua_rawget(lua, lua_upvalueindex(TABLE)) != LUA_TNIL) {
            return 2;
        }
        lua_pop(lua, 2);
    }
    return 0;
}

/* A sorted `pairs`. Lua's own order changes from run to run, and a plan must be repeatable. The
 * upvalue is table.sort. */
static int pairs_in_order(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    lua_settop(lua, 1);
    lua_newtable(lua);
    lua_pushnil(lua);
    for (lua_Integer count = 1; lua_next(lua, 1); count++) {
        lua_copy(lua, -2, -1);
        lua_rawseti(lua, 2, count);
    }
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_pushvalue(lua, 2);
    lua_pushcfunction(lua, key_comes_first);
    lua_call(lua, 2, 0);
    lua_pushinteger(lua, 0);
    lua_pushcclosure(lua, next_in_order, 3);
    return 1;
}

static void open_libraries(lua_State *lua, lua_Integer seed)
{
    luaL_requiref(lua, LUA_GNAME, luaopen_base, true);
    luaL_requiref(lua, LUA_TABLIBNAME, luaopen_table, true);
    luaL_requiref(lua, LUA_UTF8LIBNAME, luaopen_utf8, true);

    luaL_requiref(lua, LUA_STRLIBNAME, luaopen_string, true);
    lua_pushnil(lua);
    lua_setfield(lua, -2, "dump");

    luaL_requiref(lua, LUA_MATHLIBNAME, luaopen_math, true);
    lua_getfield(lua, -1, "randomseed");
    lua_pushinteger(lua, seed);
    lua_call(lua, 1, 0);
    lua_settop(lua, 0);
}

void globals_install(lua_State *lua, lua_Integer seed)
{
    static const luaL_Reg replacements[] = {
        { "print", print_to_log },
        { "setmetatable", set_metatable_without_finalizer },
        { NULL, NULL },
    };

    open_libraries(lua, seed);
    luaL_newlibtable(lua, replacements);
    lua_pushinteger(lua, 0);
    luaL_setfuncs(lua, replacements, 1);
    lua_getglobal(lua, LUA_TABLIBNAME);
    lua_getfield(lua, -1, "sort");
    lua_pushcclosure(lua, pairs_in_order, 1);
    lua_setfield(lua, -3, "pairs");
    lua_pop(lua, 1);
    for (size_t i = 0; i < COUNT_OF(ALLOWED_GLOBALS); i++) {
        lua_getglobal(lua, ALLOWED_GLOBALS[i]);
        lua_setfield(lua, -2, ALLOWED_GLOBALS[i]);
    }
    lua_rawseti(lua, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
}
