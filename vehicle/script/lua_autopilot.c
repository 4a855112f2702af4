#include "vehicle/script/lua_autopilot.h"

#include <string.h>

#include "core/base/memory.h"

/* Scripts use these names with every make of autopilot. */
static const char *const MODE_NAMES[FLIGHT_MODE_COUNT] = {
    [FLIGHT_MODE_HOLD] = "BRAKE",
    [FLIGHT_MODE_GUIDED] = "GUIDED",
    [FLIGHT_MODE_MISSION] = "AUTO",
    [FLIGHT_MODE_LAND] = "LAND",
};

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

/* Raises an error unless the script may command the autopilot. Code outside the protocol's function
 * may not, because it could not wait for the answer. */
static struct autopilot *check_autopilot(lua_State *lua)
{
    struct bindings *bindings = bindings_of(lua);

    if (!lua_isyieldable(lua)) {
        luaL_error(lua, "the autopilot can be commanded only from the protocol's function");
    }
    if (bindings->run.flight.order.kind == ORDER_MANUAL) {
        luaL_error(lua, "manual.lua must use `manual`, not `autopilot`");
    }
    return bindings->autopilot;
}

/* Runs when the script is resumed, after its request has ended. */
static int raise_if_refused(lua_State *lua, int status, lua_KContext stage_reached)
{
    struct bindings *bindings = bindings_of(lua);
    const struct request *request = &check_autopilot(lua)->request;

    (void)status;
    observer_note(&bindings->config->observer, "decision", "%s.lua asks the autopilot to %s: %s",
                  bindings->run.name, request->action,
                  request->state == REQUEST_DONE ? "done" : "refused");
    if (request->state != REQUEST_DONE) {
        lua_pushstring(lua, request->failure);
        return lua_error(lua);
    }
    if (stage_reached != STAGE_NO_MISSION) {
        bindings->run.flight.stage = (enum mission_stage)stage_reached;
    }
    return 0;
}

static int await_answer(lua_State *lua)
{
    return lua_yieldk(lua, 0, STAGE_NO_MISSION, raise_if_refused);
}

/* Any other name gives FLIGHT_MODE_OTHER, which the envelope refuses. */
static enum flight_mode mode_named(const char *name)
{
    for (size_t mode = 0; mode < FLIGHT_MODE_COUNT; mode++) {
        if (MODE_NAMES[mode] && strcmp(MODE_NAMES[mode], name) == 0) {
            return (enum flight_mode)mode;
        }
    }
    return FLIGHT_MODE_OTHER;
}

static void check_mode(lua_State *lua, enum flight_mode mode)
{
    const struct bindings *bindings = bindings_of(lua);

    bindings_raise_if(lua, envelope_judge_mode(bindings->envelope, &bindings->run.flight, mode));
}

static int set_mode(lua_State *lua)
{
    enum flight_mode mode = mode_named(luaL_checkstring(lua, 1));

    check_mode(lua, mode);
    autopilot_request_mode(check_autopilot(lua), mode);
    guided_path_end(&bindings_of(lua)->path);
    return await_answer(lua);
}

static int arm(lua_State *lua)
{
    const struct bindings *bindings = bindings_of(lua);

    bindings_raise_if(lua,
                      envelope_judge_arming(bindings->envelope, bindings->run.flight.order.kind));
    autopilot_request_arming(check_autopilot(lua));
    return await_answer(lua);
}

static int take_off(lua_State *lua)
{
    struct bindings *bindings = bindings_of(lua);

    check_autopilot(lua);
    bindings_raise_if(lua, envelope_judge_take_off(bindings->envelope));
    bindings->separation->take_off(bindings->separation);
    return await_answer(lua);
}

static int start_mission(lua_State *lua)
{
    check_mode(lua, FLIGHT_MODE_MISSION);
    autopilot_request_mission_start(check_autopilot(lua));
    return await_answer(lua);
}

static int rewind_mission(lua_State *lua)
{
    if (bindings_of(lua)->run.flight.stage == STAGE_NO_MISSION) {
        return luaL_error(lua, "upload a mission first");
    }
    autopilot_request_rewind(check_autopilot(lua));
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
    luaL_error(lua, "an item's kind must be takeoff, waypoint, hover or land");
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

static int upload(lua_State *lua)
{
    struct bindings *bindings = bindings_of(lua);
    struct cleared_flight *flight = &bindings->run.flight;
    struct mission_item items[AUTOPILOT_MAX_ITEMS];

    luaL_checktype(lua, 1, LUA_TTABLE);
    size_t count = lua_rawlen(lua, 1);
    if (count < 1 || count > AUTOPILOT_MAX_ITEMS) {
        return luaL_error(lua, "a mission must have 1 to %d items", AUTOPILOT_MAX_ITEMS);
    }
    for (size_t i = 0; i < count; i++) {
        lua_settop(lua, 1);
        lua_rawgeti(lua, 1, (lua_Integer)i + 1);
        items[i] = check_item(lua, 2);
    }
    bindings_raise_if(lua, envelope_judge_mission(bindings->envelope, flight, items, count));
    flight->stage = STAGE_NO_MISSION;
    autopilot_request_upload(check_autopilot(lua), items, count);
    return lua_yieldk(lua, 0, STAGE_UPLOADED, raise_if_refused);
}

static const luaL_Reg AUTOPILOT_API[] = {
    { "set_mode", set_mode },
    { "arm", arm },
    { "upload", upload },
    { "start_mission", start_mission },
    { "rewind", rewind_mission },
    { "take_off", take_off },
    { NULL, NULL },
};

void lua_autopilot_open(lua_State *lua, struct bindings *bindings)
{
    bindings_define(lua, "autopilot", AUTOPILOT_API, bindings);
}
