#include "ground/policy_arguments.h"

#include "ground/flight_time.h"

static void push_point(lua_State *lua, const struct plan_point *point)
{
    lua_newtable(lua);
    script_set_integer(lua, "id", point->id);
    script_set_text(lua, "name", point->name);
    script_set_place(lua, point->place);
    script_set_number(lua, "dwell", point->dwell_s);
    script_set_integer(lua, "priority", 0);
    script_set_number(lua, "value", point->last_value);
    script_set_number(lua, "age", point->age_s);
}

static void push_vehicle(lua_State *lua, const struct plan_vehicle *vehicle)
{
    lua_newtable(lua);
    script_set_integer(lua, "id", vehicle->id);
    script_set_place(lua, vehicle->place);
    script_set_number(lua, "height", vehicle->height_m);
    script_set_number(lua, "cruise_height", vehicle->cruise_height_m);
    script_set_number(lua, "battery", vehicle->battery_pct);
    script_set_number(lua, "speed", FLIGHT_CRUISE_M_S);
    script_set_boolean(lua, "free", vehicle->point.id == 0);
    if (vehicle->point.id) {
        push_point(lua, &vehicle->point);
        lua_setfield(lua, -2, "point");
    }
}

static int world_distance(lua_State *lua)
{
    struct geo_point from = script_check_place(lua, 1);

    lua_pushnumber(lua, geo_distance_m(from, script_check_place(lua, 2)));
    return 1;
}

static int world_flight_time(lua_State *lua)
{
    double cruise_height_m = script_check_field(lua, 1, "cruise_height");
    struct geo_point from = script_check_place(lua, 2);
    struct geo_point to = script_check_place(lua, 3);

    lua_getfield(lua, 2, "height");
    double from_height_m = lua_isnumber(lua, -1) ? lua_tonumber(lua, -1) : cruise_height_m;
    lua_pushnumber(lua,
                   flight_vertical_s(from_height_m, cruise_height_m) + flight_level_s(from, to));
    return 1;
}

void policy_push_arguments(lua_State *lua, const struct plan_request *request)
{
    static const luaL_Reg world[] = {
        { "distance", world_distance },
        { "flight_time", world_flight_time },
        { NULL, NULL },
    };

    lua_newtable(lua);
    for (size_t i = 0; i < request->vehicle_count; i++) {
        push_vehicle(lua, &request->vehicles[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    lua_newtable(lua);
    for (size_t i = 0; i < request->point_count; i++) {
        push_point(lua, &request->points[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    luaL_newlib(lua, world);
    script_set_number(lua, "time", (double)request->time_ms / 1000);
}
