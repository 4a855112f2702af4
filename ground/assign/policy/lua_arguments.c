#include "ground/assign/policy/lua_arguments.h"

#include <string.h>

#include "core/script/json_values.h"
#include "ground/assign/policy/lua_field.h"
#include "ground/assign/policy/lua_input.h"
#include "ground/assign/policy/lua_memory.h"
#include "ground/assign/policy/lua_search.h"

enum { INSTRUCTIONS_PER_READING = 100, INSTRUCTIONS_PER_CLEARANCE = 2000 };

static void set_place(lua_State *lua, struct flight_place place)
{
    script_set_place(lua, place.point);
    script_set_number(lua, "height", place.height_m);
}

static void set_path(lua_State *lua, const struct plan_point *point)
{
    if (point->path.count == 0) {
        return;
    }
    lua_createtable(lua, (int)point->path.count, 0);
    for (size_t i = 0; i < point->path.count; i++) {
        lua_createtable(lua, 0, 3);
        set_place(lua, (struct flight_place){ point->path.places[i], point->place.height_m });
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    lua_rawgeti(lua, -1, (lua_Integer)point->path.count);
    lua_setfield(lua, -3, "finish");
    lua_setfield(lua, -2, "path");
}

static void set_out_of_reach(lua_State *lua, const struct plan_point *point)
{
    if (!point->barred_vehicles) {
        return;
    }
    lua_newtable(lua);
    for (int id = 1; id <= FLEET_MAX_VEHICLES; id++) {
        if (plan_is_barred(point->barred_vehicles, id)) {
            lua_pushboolean(lua, true);
            lua_rawseti(lua, -2, id);
        }
    }
    lua_setfield(lua, -2, "out_of_reach");
}

static void push_point(lua_State *lua, const struct plan_point *point)
{
    lua_createtable(lua, 0, 8);
    script_set_integer(lua, "id", point->id);
    script_set_text(lua, "name", point->name);
    set_place(lua, point->place);
    set_path(lua, point);
    set_out_of_reach(lua, point);
    script_set_number(lua, "height_above_ground",
                      point->above_ground_m ? point->above_ground_m : NAN);
    script_set_number(lua, "dwell", point->dwell_s);
    script_set_integer(lua, "priority", point->priority);
    script_set_number(lua, "deadline", point->deadline_s);
    script_set_number(lua, "every", point->every_s);
    script_set_number(lua, "value", point->last_value);
    script_set_number(lua, "age", point->age_s);
}

/* `offered` is the stack index of a table that holds the ids of the points on offer. */
static void push_route(lua_State *lua, const struct plan *plan, uint32_t vehicle_id, int offered)
{
    lua_Integer length = 0;

    lua_newtable(lua);
    for (size_t i = 0; plan && i < plan->step_count; i++) {
        if (plan->steps[i].vehicle_id != vehicle_id) {
            continue;
        }
        if (lua_rawgeti(lua, offered, plan->steps[i].point_id) == LUA_TNIL) {
            lua_pop(lua, 1);
        } else {
            lua_rawseti(lua, -2, ++length);
        }
    }
}

static void push_vehicle(lua_State *lua, const struct plan_vehicle *vehicle)
{
    lua_newtable(lua);
    script_set_integer(lua, "id", vehicle->id);
    set_place(lua, vehicle->place);
    script_set_number(lua, "cruise_height", vehicle->model.cruise_height_m);
    script_set_boolean(lua, "stays_low", vehicle->model.stays_low);
    script_set_number(lua, "speed", vehicle->model.speed_m_s);
    script_set_number(lua, "battery", vehicle->battery_pct);
    script_set_number(lua, "drain", vehicle->model.drain_pct_s);
    script_set_boolean(lua, "landed", vehicle->is_landed);
    script_set_boolean(lua, "may_change_pack", vehicle->may_change_pack);
    script_set_boolean(lua, "free", vehicle->point.id == 0);
    script_set_number(lua, "free_in", vehicle->busy_s);
    lua_newtable(lua);
    set_place(lua, flight_pad(&vehicle->model));
    lua_setfield(lua, -2, "pad");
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

/* The vehicle is the first argument, and the place to fly to is the third. */
static double leg_s(lua_State *lua, const struct flight_model *model)
{
    struct flight_place from = lua_input_finish(lua, 2);
    struct flight_place to = lua_input_place(lua, 3);

    return lua_input_barred(lua, 3) & lua_input_vehicle_bit(lua, 1) ? INFINITY
                                                                    : flight_leg_s(model, from, to);
}

static int world_flight_time(lua_State *lua)
{
    struct flight_model model = lua_input_model(lua, 1);

    lua_pushnumber(lua, leg_s(lua, &model));
    return 1;
}

static int world_energy(lua_State *lua)
{
    struct flight_model model = lua_input_model(lua, 1);
    double flight_s = leg_s(lua, &model) + script_optional_field(lua, 3, "dwell", 0);

    lua_pushnumber(lua, model.drain_pct_s * flight_s);
    return 1;
}

static int world_reserve(lua_State *lua)
{
    struct flight_model model = lua_input_model(lua, 1);
    double leaving_pct = flight_battery_to_leave_pct(&model, lua_input_finish(lua, 2));

    lua_pushnumber(lua, lua_input_request(lua)->reserve_pct + leaving_pct);
    return 1;
}

static int64_t check_id(lua_State *lua, int index)
{
    int is_whole = 0;

    luaL_checktype(lua, index, LUA_TTABLE);
    lua_getfield(lua, index, "id");

    int64_t id = lua_tointegerx(lua, -1, &is_whole);
    luaL_argcheck(lua, is_whole, index, "it has no id");
    lua_pop(lua, 1);
    return id;
}

static int world_is_clear(lua_State *lua)
{
    const struct plan_airspace *airspace = &lua_input_request(lua)->airspace;
    int64_t vehicle_id = check_id(lua, 1);
    int64_t point_id = check_id(lua, 2);

    script_charge(lua, INSTRUCTIONS_PER_CLEARANCE);
    lua_pushboolean(lua, !airspace->is_clear ||
                             airspace->is_clear(airspace->context, vehicle_id, point_id));
    return 1;
}

static void push_reading(lua_State *lua, const struct recent_reading *reading, int64_t now_ms)
{
    script_charge(lua, INSTRUCTIONS_PER_READING);
    lua_createtable(lua, 0, 11);
    set_place(lua, (struct flight_place){ reading->place, reading->height_m });
    script_set_text(lua, "magnitude", reading->magnitude);
    script_set_number(lua, "value", reading->value);
    script_set_text(lua, "unit", reading->unit);
    script_set_number(lua, "time", (double)reading->time_ms / 1000);
    script_set_number(lua, "age", fmax((double)(now_ms - reading->time_ms) / 1000, 0));
    script_set_integer(lua, "point", reading->point_id);
    script_set_integer(lua, "vehicle", reading->vehicle_id);
    script_set_integer(lua, "mission", reading->mission_id);
}

static int world_readings(lua_State *lua)
{
    const struct plan_request *request = lua_input_request(lua);
    const char *magnitude = luaL_optstring(lua, 1, NULL);
    double seconds = luaL_optnumber(lua, 2, PLAN_READINGS_S);
    lua_Integer count = 0;

    luaL_argcheck(lua, seconds >= 0, 2, "the seconds must not be negative");
    script_charge(lua, (long)request->reading_count);
    lua_newtable(lua);
    for (size_t i = 0; i < request->reading_count; i++) {
        const struct recent_reading *reading = &request->readings[i];
        if ((double)(request->time_ms - reading->time_ms) <=
                1000 * fmin(seconds, PLAN_READINGS_S) &&
            (!magnitude || strcmp(magnitude, reading->magnitude) == 0)) {
            push_reading(lua, reading, request->time_ms);
            lua_rawseti(lua, -2, ++count);
        }
    }
    return 1;
}

void lua_arguments_push(lua_State *lua, const struct plan_request *request, const json_t *params)
{
    static const luaL_Reg world[] = {
        { "distance", world_distance },
        { "flight_time", world_flight_time },
        { "energy", world_energy },
        { "reserve", world_reserve },
        { "search", lua_search_new },
        { "readings", world_readings },
        { "field", lua_field_estimate },
        { "is_clear", world_is_clear },
        { NULL, NULL },
    };

    lua_newtable(lua);
    int offered = lua_gettop(lua);
    lua_newtable(lua);
    int vehicles = lua_gettop(lua);

    lua_newtable(lua);
    for (size_t i = 0; i < request->point_count; i++) {
        push_point(lua, &request->points[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
        lua_pushinteger(lua, request->points[i].id);
        lua_rawseti(lua, offered, request->points[i].id);
    }
    for (size_t i = 0; i < request->vehicle_count; i++) {
        push_vehicle(lua, &request->vehicles[i]);
        push_route(lua, request->standing, request->vehicles[i].id, offered);
        lua_setfield(lua, -2, "route");
        lua_rawseti(lua, vehicles, (lua_Integer)i + 1);
    }
    lua_remove(lua, offered);

    lua_newtable(lua);
    lua_pushlightuserdata(lua, (void *)request);
    luaL_setfuncs(lua, world, 1);
    script_set_number(lua, "time", (double)request->time_ms / 1000);
    script_set_boolean(lua, "counts_return", request->counts_return);
    script_set_integer(lua, "mission", request->mission_id);
    script_set_text(lua, "watch", request->watch);
    script_push_json(lua, params);
    lua_setfield(lua, -2, "params");
    lua_memory_push(lua, request->memory);
    lua_setfield(lua, -2, "memory");
}
