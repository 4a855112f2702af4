#include "vehicle/script/bindings.h"

void bindings_define(lua_State *lua, const char *name, const luaL_Reg *functions,
                     struct bindings *bindings)
{
    lua_newtable(lua);
    lua_pushlightuserdata(lua, bindings);
    luaL_setfuncs(lua, functions, 1);
    lua_setglobal(lua, name);
}

struct bindings *bindings_of(lua_State *lua)
{
    return lua_touserdata(lua, lua_upvalueindex(1));
}

void bindings_raise_if(lua_State *lua, const char *refusal)
{
    if (refusal) {
        luaL_error(lua, "%s", refusal);
    }
}
