/* The global `manual`, for protocols/manual.lua. Nothing here waits but next_event. */
#include <string.h>

#include "vehicle/requests.h"
#include "vehicle/script_api.h"

static const double FASTEST_TURN_DEG_S = 90;

enum { RELAY_COUNT = 6, SERVO_COUNT = 32, SHORTEST_PULSE_US = 800, LONGEST_PULSE_US = 2200 };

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

static int set_output(lua_State *lua, enum mav_command command, lua_Integer number,
                      lua_Integer value)
{
    struct vehicle *vehicle = driven_vehicle(lua);
    struct mavlink_message message =
        command_message(&vehicle->autopilot, command, (float)number, (float)value);

    vehicle_note(vehicle, "decision", "set %s %d to %d",
                 command == MAV_CMD_DO_SET_RELAY ? "relay" : "servo", (int)number, (int)value);
    mavlink_send(&vehicle->autopilot.writer, &message);
    return 0;
}

static int set_relay(lua_State *lua)
{
    lua_Integer number = luaL_checkinteger(lua, 1);

    luaL_argcheck(lua, number >= 0 && number < RELAY_COUNT, 1, "from 0 to 5");
    return set_output(lua, MAV_CMD_DO_SET_RELAY, number, lua_toboolean(lua, 2));
}

static int set_servo(lua_State *lua)
{
    lua_Integer number = luaL_checkinteger(lua, 1);
    lua_Integer pulse_us = luaL_checkinteger(lua, 2);

    luaL_argcheck(lua, number >= 1 && number <= SERVO_COUNT, 1, "from 1 to 32");
    luaL_argcheck(lua, pulse_us >= SHORTEST_PULSE_US && pulse_us <= LONGEST_PULSE_US, 2,
                  "from 800 to 2200");
    return set_output(lua, MAV_CMD_DO_SET_SERVO, number, pulse_us);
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
