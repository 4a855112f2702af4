#include "vehicle/script/lua_manual.h"

#include <string.h>

static const double FASTEST_TURN_DEG_S = 90;

enum { SHORTEST_PULSE_US = 800, LONGEST_PULSE_US = 2200 };

static struct bindings *manual_bindings(lua_State *lua)
{
    struct bindings *bindings = bindings_of(lua);

    if (bindings->run.flight.order.kind != ORDER_MANUAL || !lua_isyieldable(lua)) {
        luaL_error(lua, "only manual.lua's function may call `manual`");
    }
    return bindings;
}

static int give_event(lua_State *lua, int status, lua_KContext unused)
{
    struct bindings *bindings = manual_bindings(lua);
    struct input_event event;

    (void)status;
    (void)unused;
    bindings->run.awaits_input = !input_take_event(bindings->input, &event);
    if (bindings->run.awaits_input) {
        /* A vehicle.sleep that failed to yield has left its time behind. */
        bindings->run.sleep_until_ms = 0;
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
    struct manual *manual = manual_bindings(lua)->manual;

    luaL_checktype(lua, 1, LUA_TTABLE);
    const struct manual_demand demand = {
        script_optional_field(lua, 1, "forward", 0),
        script_optional_field(lua, 1, "right", 0),
        script_optional_field(lua, 1, "up", 0),
        fmax(-FASTEST_TURN_DEG_S,
             fmin(script_optional_field(lua, 1, "turn", 0), FASTEST_TURN_DEG_S)),
    };
    luaL_argcheck(lua, fabs(demand.forward) + fabs(demand.right) < 1000, 1,
                  "speeds are metres a second");
    manual_set_demand(manual, demand);
    return 0;
}

static int take_off(lua_State *lua)
{
    manual_take_off(manual_bindings(lua)->manual);
    return 0;
}

static int land(lua_State *lua)
{
    manual_land(manual_bindings(lua)->manual);
    return 0;
}

static int set_relay(lua_State *lua)
{
    lua_Integer number = luaL_checkinteger(lua, 1);

    luaL_argcheck(lua, number >= 0 && number < OUTPUTS_RELAY_COUNT, 1, "from 0 to 5");
    outputs_set_relay(manual_bindings(lua)->outputs, (int)number, lua_toboolean(lua, 2));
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

    luaL_argcheck(lua, number >= 1 && number <= OUTPUTS_SERVO_COUNT, 1, "from 1 to 32");
    outputs_set_servo(manual_bindings(lua)->outputs, (int)number, check_pulse_us(lua, 2),
                      luaL_opt(lua, check_pulse_us, 3, 0));
    return 0;
}

static int alert(lua_State *lua)
{
    observer_alert(&manual_bindings(lua)->config->observer, "%.190s", luaL_checkstring(lua, 1));
    return 0;
}

static const luaL_Reg MANUAL_API[] = {
    { "next_event", next_event }, { "move", move },
    { "take_off", take_off },     { "land", land },
    { "set_relay", set_relay },   { "set_servo", set_servo },
    { "alert", alert },           { NULL, NULL },
};

void lua_manual_open(lua_State *lua, struct bindings *bindings)
{
    bindings_define(lua, "manual", MANUAL_API, bindings);
}
