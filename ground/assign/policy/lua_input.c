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

static uint64_t bit_of(lua_State *lua, int index)
{
    lua_Integer id = lua_isinteger(lua, index) ? lua_tointeger(lua, index) : -1;

    return plan_is_barred(UINT64_MAX, id) ? UINT64_C(1) << id : 0;
}

uint64_t lua_input_barred(lua_State *lua, int index)
{
    uint64_t barred = 0;
    int top = lua_gettop(lua);

    if (lua_getfield(lua, index, "out_of_reach") == LUA_TTABLE) {
        lua_pushnil(lua);
        for (int i = 0; i < FLEET_MAX_VEHICLES && lua_next(lua, top + 1); i++) {
            barred |= lua_toboolean(lua, -1) ? bit_of(lua, -2) : 0;
            lua_pop(lua, 1);
        }
    }
    lua_settop(lua, top);
    return barred;
}

uint64_t lua_input_vehicle_bit(lua_State *lua, int index)
{
    lua_getfield(lua, index, "id");

    uint64_t bit = bit_of(lua, -1);
    lua_pop(lua, 1);
    return bit;
}
