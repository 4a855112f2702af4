/* The global `manual`, for protocols/manual.lua. Nothing here waits but next_event. */
#include <string.h>

#include "vehicle/script/lua_vehicle.h"

static const double FASTEST_TURN_DEG_S = 90;

enum { SHORTEST_PULSE_US = 800, LONGEST_PULSE_US = 2200 };

static struct vehicle *driven_vehicle(lua_State *lua)
{
    struct vehicle *vehicle = script_api_vehicle(lua);

    if (vehicle->order.kind != ORDER_MANUAL || !lua_isyieldable(lua)) {
        luaL_error(lua, "only manual.lua's function drives by hand");
    }
    return vehicle;
}

static int give_event(lua_State *lua, int status, lua_KContext unused)
{
    struct vehicle *vehicle = driven_vehicle(lua);
    struct manual_event event;

    (void)status;
    (void)unused;
    if (!manual_take_event(&vehicle->manual, &event)) {
        vehicle->protocol.resume_ms = INT64_MAX;
        return lua_yieldk(lua, 0, 0, give_event);
    }
    lua_newtable(lua);
    script_set_text(lua, "kind", event.kind);
    script_set_number(lua, "x", event.x);
    script_set_number(lua, "y", event.y);
    script_set_text(lua, strstr(event.kind, "key") ? "key" : "name",
                    *event.text ? event.text : NULL);
    return 1;
}

static int next_event(lua_State *lua)
{
    return give_event(lua, LUA_OK, 0);
}

static int move(lua_State *lua)
{
    struct vehicle *vehicle = driven_vehicle(lua);

    luaL_checktype(lua, 1, LUA_TTABLE);
    const struct manual_wish wish = {
        script_optional_field(lua, 1, "forward", 0),
        script_optional_field(lua, 1, "right", 0),
        script_optional_field(lua, 1, "up", 0),
        fmax(-FASTEST_TURN_DEG_S,
             fmin(script_optional_field(lua, 1, "turn", 0), FASTEST_TURN_DEG_S)),
    };
    luaL_argcheck(lua, fabs(wish.forward) + fabs(wish.right) < 1000, 1,
                  "speeds are metres a second");
    manual_set_wish(vehicle, wish);
    return 0;
}

static int take_off(lua_State *lua)
{
    manual_take_off(driven_vehicle(lua));
    return 0;
}

static int land(lua_State *lua)
{
    manual_land(driven_vehicle(lua));
    return 0;
}

static int set_relay(lua_State *lua)
{
    lua_Integer number = luaL_checkinteger(lua, 1);

    luaL_argcheck(lua, number >= 0 && number < MANUAL_RELAYS, 1, "from 0 to 5");
    manual_set_relay(driven_vehicle(lua), (int)number, lua_toboolean(lua, 2));
    return 0;
}

static int check_pulse_us(lua_State *lua, int index)
{
    lua_Integer pulse_us = luaL_checkinteger(lua, index);

    luaL_argcheck(lua, pulse_us >= SHORTEST_PULSE_US && pulse_us <= LONGEST_PULSE_US, index,
                  "from 800 to 2200");
    return (int)pulse_us;
}

static int set_servo(lua_State *lua)
{
    lua_Integer number = luaL_checkinteger(lua, 1);

    luaL_argcheck(lua, number >= 1 && number <= MANUAL_SERVOS, 1, "from 1 to 32");
    manual_set_servo(driven_vehicle(lua), (int)number, check_pulse_us(lua, 2),
                     luaL_opt(lua, check_pulse_us, 3, 0));
    return 0;
}

static int alert(lua_State *lua)
{
    manual_alert(driven_vehicle(lua), "%.190s", luaL_checkstring(lua, 1));
    return 0;
}

const luaL_Reg MANUAL_API[] = {
    { "next_event", next_event }, { "move", move },
    { "take_off", take_off },     { "land", land },
    { "set_relay", set_relay },   { "set_servo", set_servo },
    { "alert", alert },           { NULL, NULL },
};
