#include "ground/assign/policy/lua_search.h"

#include <string.h>

#include "ground/assign/policy/lua_input.h"
#include "ground/assign/policy/refinement.h"

#define SEARCH_TYPE "Search"

/* What the search's work costs in the script's instruction budget. */
enum { INSTRUCTIONS_PER_STEP = 400, PAIRS_PER_INSTRUCTION = 2, MAX_STEPS = 1000000 };

enum { INSTRUCTIONS_PER_REFINING_STEP = 40 };

enum { MAX_VEHICLES = 1000 };

/* Stack indices: the arguments of world.search, and then the values that it pushes. */
enum { VEHICLES = 1, POINTS, BATTERIES, SEARCH, IDS, INDEX_BY_ID, ENTRY };

/* The search's arrays are Lua user values, so they count against the memory limit and need no
 * finalizer. */
enum { KEPT_STOPS = 1, KEPT_VEHICLES, KEPT_IDS };

static void *new_part(lua_State *lua, int which, size_t bytes)
{
    void *part = memset(lua_newuserdatauv(lua, bytes, 0), 0, bytes);

    lua_setiuservalue(lua, SEARCH, which);
    return part;
}

/* Puts the list's entry on the stack at ENTRY, and records its id as the stop's id. */
static void fetch_entry(lua_State *lua, int list, int position, int stop)
{
    lua_settop(lua, INDEX_BY_ID);
    lua_rawgeti(lua, list, position + 1);
    script_check_field(lua, ENTRY, "id");
    lua_getfield(lua, ENTRY, "id");
    lua_rawseti(lua, IDS, stop);
}

static struct search_place locate(const struct plan_request *request, struct geo_point point)
{
    const struct zone_routers *routers = request->routers;

    return (struct search_place){
        .point = point,
        .offset = geo_between(request->vehicles[0].place.point, point),
        .free_radius_m =
            routers ? zones_edge_distance_m(&routers->zones, point, 0) - ZONE_MARGIN_M : INFINITY,
    };
}

static struct search_stop check_stop(lua_State *lua, int index)
{
    struct flight_place place = lua_input_place(lua, index);

    return (struct search_stop){
        .start = locate(lua_input_request(lua), place.point),
        .finish = locate(lua_input_request(lua), lua_input_finish(lua, index).point),
        .height_m = place.height_m,
    };
}

static void read_point(lua_State *lua, struct search *search, int point)
{
    fetch_entry(lua, POINTS, point, point);
    search->stops[point] = check_stop(lua, ENTRY);
    search->stops[point].barred_vehicles = lua_input_barred(lua, ENTRY);
    search->stops[point].dwell_s = script_optional_field(lua, ENTRY, "dwell", 0);
    search->stops[point].deadline_s = script_optional_field(lua, ENTRY, "deadline", NAN) -
                                      (double)lua_input_request(lua)->time_ms / 1000;
    lua_rawgeti(lua, IDS, point);
    lua_pushinteger(lua, point);
    lua_rawset(lua, INDEX_BY_ID);
}

static void read_battery(lua_State *lua, struct search_vehicle *vehicle, int position)
{
    vehicle->range_s = INFINITY;
    if (lua_istable(lua, BATTERIES) && lua_rawgeti(lua, BATTERIES, position + 1) != LUA_TNIL) {
        vehicle->range_s = fmax(script_check_field(lua, lua_gettop(lua), "range"), 0);
        vehicle->pack_s = fmax(script_check_field(lua, lua_gettop(lua), "pack"), 1);
        vehicle->swap_s = script_check_field(lua, lua_gettop(lua), "swap");
    }
}

static void read_vehicle(lua_State *lua, struct search *search, int position)
{
    struct search_vehicle *vehicle = &search->vehicles[position];
    int start = search->point_count + position;

    fetch_entry(lua, VEHICLES, position, start);
    vehicle->bit = lua_input_vehicle_bit(lua, ENTRY);
    vehicle->model = lua_input_model(lua, ENTRY);
    vehicle->pad = geo_between(lua_input_request(lua)->vehicles[0].place.point, vehicle->model.pad);
    vehicle->ready_s = script_optional_field(lua, ENTRY, "free_in", 0);
    vehicle->battery_pct = script_optional_field(lua, ENTRY, "battery", 100);

    bool is_busy = lua_getfield(lua, ENTRY, "point") != LUA_TNIL;
    search->stops[start] = check_stop(lua, is_busy ? lua_gettop(lua) : ENTRY);
    read_battery(lua, vehicle, position);
}

static void read_route(lua_State *lua, struct search *search, int position)
{
    lua_settop(lua, INDEX_BY_ID);
    lua_rawgeti(lua, VEHICLES, position + 1);
    if (!lua_istable(lua, ENTRY) || lua_getfield(lua, ENTRY, "route") != LUA_TTABLE) {
        return;
    }
    for (lua_Integer i = 1; lua_rawgeti(lua, ENTRY + 1, i) != LUA_TNIL; i++) {
        if (lua_rawget(lua, INDEX_BY_ID) != LUA_TNIL) {
            search_append(search, position, (int)lua_tointeger(lua, -1));
        }
        lua_pop(lua, 1);
    }
}

static int anneal(lua_State *lua)
{
    struct search *search = luaL_checkudata(lua, 1, SEARCH_TYPE);
    double steps = luaL_checknumber(lua, 2);
    double tolerance_s = luaL_checknumber(lua, 3);
    double sharpness = luaL_checknumber(lua, 4);

    luaL_argcheck(lua, steps >= 0 && steps <= MAX_STEPS, 2, "from 0 to a million steps");
    script_charge(lua, (long)steps * INSTRUCTIONS_PER_STEP);
    search_anneal(search, (long)steps, tolerance_s, sharpness);
    return 0;
}

static int refine(lua_State *lua)
{
    struct search *search = luaL_checkudata(lua, 1, SEARCH_TYPE);
    double steps = luaL_checknumber(lua, 2);
    const struct refinement_terms terms = {
        .steps = (long)fmax(fmin(steps, MAX_STEPS), 0),
        .tolerance_s = luaL_checknumber(lua, 3),
        .swap_s = luaL_checknumber(lua, 4),
    };
    long per_step = INSTRUCTIONS_PER_REFINING_STEP + search->point_count + search->vehicle_count;
    size_t bytes = refinement_bytes(search);

    luaL_argcheck(lua, steps >= 0 && steps <= MAX_STEPS, 2, "from 0 to a million steps");
    script_charge(lua, terms.steps * per_step);
    refinement_run(search, &terms, memset(lua_newuserdatauv(lua, bytes, 0), 0, bytes));
    return 0;
}

static int seconds(lua_State *lua)
{
    const struct search *search = luaL_checkudata(lua, 1, SEARCH_TYPE);

    lua_pushnumber(lua, search->best_s);
    return 1;
}

static int routes(lua_State *lua)
{
    const struct search *search = luaL_checkudata(lua, 1, SEARCH_TYPE);

    lua_getiuservalue(lua, 1, KEPT_IDS);
    int ids = lua_gettop(lua);
    lua_newtable(lua);
    for (int i = 0; i < search->vehicle_count; i++) {
        int start = search->point_count + i;
        lua_Integer length = 0;
        lua_rawgeti(lua, ids, start);
        lua_newtable(lua);
        for (int at = search->stops[start].best_next; at != start;
             at = search->stops[at].best_next) {
            lua_rawgeti(lua, ids, at);
            lua_rawseti(lua, -2, ++length);
        }
        lua_rawset(lua, -3);
    }
    return 1;
}

static struct search *push_search(lua_State *lua)
{
    static const luaL_Reg methods[] = {
        { "anneal", anneal }, { "refine", refine }, { "seconds", seconds },
        { "routes", routes }, { NULL, NULL },
    };
    struct search *search = lua_newuserdatauv(lua, sizeof *search, KEPT_IDS);

    if (luaL_newmetatable(lua, SEARCH_TYPE)) {
        luaL_newlib(lua, methods);
        lua_setfield(lua, -2, "__index");
    }
    lua_setmetatable(lua, -2);
    return search;
}

int lua_search_new(lua_State *lua)
{
    luaL_checktype(lua, VEHICLES, LUA_TTABLE);
    luaL_checktype(lua, POINTS, LUA_TTABLE);
    lua_settop(lua, BATTERIES);

    size_t vehicle_count = lua_rawlen(lua, VEHICLES);
    size_t point_count = lua_rawlen(lua, POINTS);
    luaL_argcheck(lua, vehicle_count >= 1 && vehicle_count <= MAX_VEHICLES, VEHICLES,
                  "from 1 to 1,000 vehicles");
    luaL_argcheck(lua, point_count <= PLAN_MAX_POINTS, POINTS, "up to 5,000 points");
    script_charge(lua, (long)(point_count * (point_count + vehicle_count)) / PAIRS_PER_INSTRUCTION);

    struct search *search = push_search(lua);
    *search = (struct search){
        .stops = new_part(lua, KEPT_STOPS, (point_count + vehicle_count) * sizeof *search->stops),
        .point_count = (int)point_count,
        .vehicles = new_part(lua, KEPT_VEHICLES, vehicle_count * sizeof *search->vehicles),
        .vehicle_count = (int)vehicle_count,
        .counts_return = lua_input_request(lua)->counts_return,
        .reserve_pct = lua_input_request(lua)->reserve_pct,
        .random = random_seeded((uint64_t)lua_input_request(lua)->time_ms),
    };
    lua_newtable(lua);
    lua_pushvalue(lua, IDS);
    lua_setiuservalue(lua, SEARCH, KEPT_IDS);
    lua_newtable(lua);

    for (int i = 0; i < search->point_count; i++) {
        read_point(lua, search, i);
    }
    for (int i = 0; i < search->vehicle_count; i++) {
        read_vehicle(lua, search, i);
    }
    search_prepare(search);
    for (int i = 0; i < search->vehicle_count; i++) {
        read_route(lua, search, i);
    }
    search_complete(search);
    lua_settop(lua, SEARCH);
    return 1;
}
