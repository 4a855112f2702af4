#include "vehicle/script/lua_vehicle.h"

#include <math.h>
#include <string.h>

static const double LONGEST_SLEEP_S = 3600;

/* NAN where the terrain has no data. */
static double ground_height_m(const struct vehicle_config *config, struct geo_point place)
{
    return config->limits.has_terrain ? terrain_altitude_m(config->terrain, place) : 0;
}

static int vehicle_state(lua_State *lua)
{
    const struct bindings *bindings = bindings_of(lua);
    const struct flight_state *state = &bindings->autopilot->state;

    lua_newtable(lua);
    script_set_place(lua, state->place);
    script_set_boolean(lua, "located", autopilot_is_ready(bindings->autopilot));
    script_set_number(lua, "height", autopilot_position(bindings->autopilot).height_m);
    script_set_number(lua, "height_above_ground",
                      autopilot_position(bindings->autopilot).height_m -
                          ground_height_m(bindings->config, state->place));
    script_set_number(lua, "speed",
                      hypot(hypot(state->north_m_s, state->east_m_s), state->down_m_s));
    script_set_number(lua, "heading", fmod(geo_degrees(state->yaw_rad) + 360, 360));
    script_set_number(lua, "battery", gauge_level_pct(&bindings->autopilot->gauge));
    script_set_boolean(lua, "armed", state->armed);
    script_set_boolean(lua, "landed", autopilot_is_on_ground(bindings->autopilot));
    return 1;
}

static int vehicle_ground_height(lua_State *lua)
{
    double height_m = ground_height_m(bindings_of(lua)->config, script_check_place(lua, 1));

    if (isnan(height_m)) {
        lua_pushnil(lua);
    } else {
        lua_pushnumber(lua, height_m);
    }
    return 1;
}

static int vehicle_time(lua_State *lua)
{
    lua_pushnumber(lua, (double)bindings_of(lua)->clock->now_ms / 1000);
    return 1;
}

static int vehicle_distance_to(lua_State *lua)
{
    const struct autopilot *autopilot = bindings_of(lua)->autopilot;
    double distance_m = geo_distance_m(autopilot->state.place, script_check_place(lua, 1));

    lua_pushnumber(lua, autopilot_is_ready(autopilot) ? distance_m : INFINITY);
    return 1;
}

/* The autopilot does not report arriving at a hover item, so it is judged from position and speed.
 */
static int vehicle_is_hovering_at(lua_State *lua)
{
    static const double arrived_m = 1.5;
    static const double still_m_s = 0.5;
    const struct autopilot *autopilot = bindings_of(lua)->autopilot;
    const struct flight_state *state = &autopilot->state;
    double distance_m = geo_distance_m(state->place, script_check_place(lua, 1));
    double rise_m = autopilot_position(autopilot).height_m - script_check_field(lua, 1, "height");

    lua_pushboolean(
        lua, autopilot_is_ready(autopilot) && distance_m < arrived_m && fabs(rise_m) < arrived_m &&
                 hypot(hypot(state->north_m_s, state->east_m_s), state->down_m_s) < still_m_s);
    return 1;
}

static int vehicle_sleep(lua_State *lua)
{
    struct bindings *bindings = bindings_of(lua);
    double seconds = luaL_checknumber(lua, 1);

    luaL_argcheck(lua, seconds >= 0 && seconds <= LONGEST_SLEEP_S, 1, "from 0 to 3600 seconds");
    bindings->run.sleep_until_ms = bindings->clock->now_ms + (int64_t)(seconds * 1000);
    return lua_yield(lua, 0);
}

static int vehicle_set_mode(lua_State *lua)
{
    const char *name = luaL_checkstring(lua, 1);

    if (bindings_of(lua)->run.flight.order.kind == ORDER_MANUAL) {
        return luaL_error(lua, "the mode stays MANUAL under manual control");
    }
    for (enum vehicle_mode mode = MODE_WAITING; mode <= MODE_RETURNING; mode++) {
        if (strcmp(name, vehicle_mode_name(mode)) == 0) {
            bindings_of(lua)->run.mode = mode;
            return 0;
        }
    }
    return luaL_argerror(lua, 1, "WAITING, ONROUTE, MEASURING or RETURNING");
}

static const luaL_Reg VEHICLE_API[] = {
    { "state", vehicle_state },
    { "ground_height", vehicle_ground_height },
    { "time", vehicle_time },
    { "distance_to", vehicle_distance_to },
    { "is_hovering_at", vehicle_is_hovering_at },
    { "sleep", vehicle_sleep },
    { "set_mode", vehicle_set_mode },
    { NULL, NULL },
};

void lua_vehicle_open(lua_State *lua, struct bindings *bindings)
{
    bindings_define(lua, "vehicle", VEHICLE_API, bindings);
}
