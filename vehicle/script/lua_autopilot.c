/* The global `autopilot`. Each function returns once the autopilot has accepted, or else raises:
 * a sequence that went on past a refused step would fly something that nobody meant. */
#include <string.h>

#include "core/base/memory.h"
#include "vehicle/autopilot/commands.h"
#include "vehicle/safety/envelope.h"
#include "vehicle/script/lua_vehicle.h"

static const struct item_kind {
    const char *name;
    enum mav_command command;
    bool has_place;
    bool has_height;
} ITEM_KINDS[] = {
    { "takeoff", MAV_CMD_NAV_TAKEOFF, false, true },
    { "waypoint", MAV_CMD_NAV_WAYPOINT, true, true },
    { "hover", MAV_CMD_NAV_LOITER_UNLIM, true, true },
    { "land", MAV_CMD_NAV_LAND, true, false },
};

static struct autopilot *autopilot_of(lua_State *lua)
{
    /* Checked before anything is sent: a step outside the protocol's function could not wait. */
    if (!lua_isyieldable(lua)) {
        luaL_error(lua, "the autopilot can be commanded only from the protocol's function");
    }
    if (script_api_vehicle(lua)->order.kind == ORDER_MANUAL) {
        luaL_error(lua, "manual.lua reaches the autopilot through `manual` alone");
    }
    return &script_api_vehicle(lua)->autopilot;
}

static int raise_if_refused(lua_State *lua, int status, lua_KContext stage_reached)
{
    const struct autopilot_request *request = &autopilot_of(lua)->request;

    (void)status;
    vehicle_note(script_api_vehicle(lua), "decision", "%s.lua asks the autopilot to %s: %s",
                 script_api_vehicle(lua)->protocol.name, request->what,
                 request->state == REQUEST_DONE ? "done" : "refused");
    if (request->state != REQUEST_DONE) {
        lua_pushstring(lua, request->failure);
        return lua_error(lua);
    }
    if (stage_reached != STAGE_NO_MISSION) {
        script_api_vehicle(lua)->protocol.stage = stage_reached;
    }
    return 0;
}

static int await_answer(lua_State *lua)
{
    return lua_yieldk(lua, 0, STAGE_NO_MISSION, raise_if_refused);
}

static void raise_if(lua_State *lua, const char *fault)
{
    if (fault) {
        luaL_error(lua, "%s", fault);
    }
}

static int autopilot_set_mode(lua_State *lua)
{
    enum copter_mode mode = COPTER_STABILIZE;

    copter_mode_by_name(luaL_checkstring(lua, 1), &mode);
    raise_if(lua, envelope_judge_mode(script_api_vehicle(lua), mode));
    request_mode(autopilot_of(lua), mode);
    return await_answer(lua);
}

static int autopilot_arm(lua_State *lua)
{
    raise_if(lua, envelope_judge_arming(script_api_vehicle(lua)));
    request_arming(autopilot_of(lua));
    return await_answer(lua);
}

static int autopilot_take_off(lua_State *lua)
{
    autopilot_of(lua);
    raise_if(lua, envelope_judge_take_off(script_api_vehicle(lua)));
    steering_take_off(script_api_vehicle(lua));
    return await_answer(lua);
}

static int autopilot_start_mission(lua_State *lua)
{
    raise_if(lua, envelope_judge_mode(script_api_vehicle(lua), COPTER_AUTO));
    request_mission_start(autopilot_of(lua));
    return await_answer(lua);
}

static int autopilot_rewind(lua_State *lua)
{
    raise_if(lua, script_api_vehicle(lua)->protocol.stage == STAGE_NO_MISSION
                      ? "upload a mission first"
                      : NULL);
    request_current_item(autopilot_of(lua), 1);
    return lua_yieldk(lua, 0, STAGE_REWOUND, raise_if_refused);
}

static const struct item_kind *check_item_kind(lua_State *lua, int index)
{
    bool named = lua_istable(lua, index) && lua_getfield(lua, index, "kind") == LUA_TSTRING;

    for (size_t i = 0; named && i < COUNT_OF(ITEM_KINDS); i++) {
        if (strcmp(lua_tostring(lua, -1), ITEM_KINDS[i].name) == 0) {
            return &ITEM_KINDS[i];
        }
    }
    luaL_error(lua, "an item's kind is takeoff, waypoint, hover or land");
    return ITEM_KINDS;
}

static struct mission_item check_item(lua_State *lua, int index)
{
    const struct item_kind *kind = check_item_kind(lua, index);
    struct mission_item item = { .command = kind->command };

    if (kind->has_place) {
        item.place = script_check_place(lua, index);
    }
    if (kind->has_height) {
        item.height_m = script_check_field(lua, index, "height");
    }
    return item;
}

static int autopilot_upload(lua_State *lua)
{
    struct vehicle *vehicle = script_api_vehicle(lua);
    struct mission_item items[AUTOPILOT_MAX_ITEMS];

    luaL_checktype(lua, 1, LUA_TTABLE);
    size_t count = lua_rawlen(lua, 1);
    if (count < 1 || count > AUTOPILOT_MAX_ITEMS) {
        return luaL_error(lua, "a mission has 1 to %d items", AUTOPILOT_MAX_ITEMS);
    }
    for (size_t i = 0; i < count; i++) {
        lua_settop(lua, 1);
        lua_rawgeti(lua, 1, (lua_Integer)i + 1);
        items[i] = check_item(lua, 2);
    }
    raise_if(lua, envelope_judge_mission(vehicle, items, count));
    for (size_t i = 0; i < count; i++) {
        items[i].height_m -=
            items[i].command == MAV_CMD_NAV_LAND ? 0 : vehicle->config.pad_height_m;
    }
    vehicle->protocol.stage = STAGE_NO_MISSION;
    request_upload(autopilot_of(lua), items, count);
    return lua_yieldk(lua, 0, STAGE_UPLOADED, raise_if_refused);
}

const luaL_Reg AUTOPILOT_API[] = {
    { "set_mode", autopilot_set_mode },
    { "arm", autopilot_arm },
    { "upload", autopilot_upload },
    { "start_mission", autopilot_start_mission },
    { "rewind", autopilot_rewind },
    { "take_off", autopilot_take_off },
    { NULL, NULL },
};
