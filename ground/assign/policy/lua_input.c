#include "ground/assign/policy/lua_input.h"

const struct plan_request *lua_input_request(lua_State *lua)
{
    return lua_touserdata(lua, lua_upvalueindex(1));
}

struct flight_model lua_input_model(lua_State *lua, int index)
{
    struct flight_model model = {
        .cruise_height_m = script_check_field(lua, index, "cruise_height"),
        .speed_m_s = script_check_field(lua, index, "speed"),
        .drain_pct_s = script_check_field(lua, index, "drain"),
        .is_ideal = lua_input_request(lua)->vehicles[0].model.is_ideal,
    };

    if (model.speed_m_s <= 0) {
        luaL_error(lua, "a vehicle's speed must be above 0");
    }
    model.router = zone_routers_at(lua_input_request(lua)->routers, model.cruise_height_m);
    lua_getfield(lua, index, "stays_low");
    model.stays_low = lua_toboolean(lua, -1);
    lua_getfield(lua, index, "pad");
    model.pad = script_check_place(lua, lua_gettop(lua));
    model.pad_height_m = script_optional_field(lua, lua_gettop(lua), "height", 0);
    lua_pop(lua, 2);
    return model;
}

struct flight_place lua_input_place(lua_State *lua, int index)
{
    struct geo_point point = script_check_place(lua, index);

    return (struct flight_place){ point, script_optional_field(lua, index, "height", NAN) };
}

struct flight_place lua_input_finish(lua_State *lua, int index)
{
    struct flight_place place = lua_input_place(lua, index);

    if (lua_getfield(lua, index, "finish") != LUA_TNIL) {
        place.point = script_check_place(lua, lua_gettop(lua));
    }
    lua_pop(lua, 1);
    return place;
}
