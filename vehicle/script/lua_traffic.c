#include "vehicle/script/lua_traffic.h"

static int is_shared(lua_State *lua)
{
    lua_pushboolean(lua, bindings_of(lua)->separation->is_shared);
    return 1;
}

static int steer(lua_State *lua)
{
    struct bindings *bindings = bindings_of(lua);
    const struct mesh_order *order = &bindings->run.flight.order;

    bindings_raise_if(lua, envelope_judge_goal(bindings->envelope, &bindings->run.flight));

    const struct mesh_waypoint *target = &order->route[order->route_length - 1];
    const struct goal goal = { order->kind == ORDER_LAND ? GOAL_LANDING : GOAL_POINT, target->point,
                               .height_m = target->height_m };
    guided_path_end(&bindings->path);
    bindings->separation->set_goal(bindings->separation, goal);
    return 0;
}

static int is_clear(lua_State *lua)
{
    const struct separation *separation = bindings_of(lua)->separation;

    lua_pushboolean(lua, separation->progress(separation).is_clear);
    return 1;
}

static const luaL_Reg TRAFFIC_API[] = {
    { "is_shared", is_shared },
    { "steer", steer },
    { "is_clear", is_clear },
    { NULL, NULL },
};

void lua_traffic_open(lua_State *lua, struct bindings *bindings)
{
    bindings_define(lua, "traffic", TRAFFIC_API, bindings);
}
