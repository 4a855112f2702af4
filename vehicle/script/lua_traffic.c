/* The global `traffic`, for protocols where vehicles share heights. */
#include "core/flight/heights.h"
#include "vehicle/script/lua_vehicle.h"

static const double OFF_THE_GROUND_M = 5;

static int traffic_is_shared(lua_State *lua)
{
    lua_pushboolean(lua, script_api_vehicle(lua)->config.limits.shares_heights);
    return 1;
}

static int traffic_steer(lua_State *lua)
{
    struct vehicle *vehicle = script_api_vehicle(lua);
    const struct mesh_order *order = &vehicle->order;
    bool lands = order->kind == ORDER_LAND;

    if (!vehicle->config.limits.shares_heights) {
        return luaL_error(lua, "vehicles are steered only where they share heights");
    }
    if (!lands && (order->kind != ORDER_MEASURE || vehicle->has_result)) {
        return luaL_error(lua, "a vehicle that waits, or has reported, stays where it is");
    }
    const struct mesh_waypoint *target = &order->route[order->route_length - 1];
    if (!lands && (target->height_m > heights_top_m(&vehicle->config.limits) ||
                   target->height_m < vehicle->config.pad_height_m + OFF_THE_GROUND_M)) {
        return luaL_error(lua, "the point is above shared-top, or less than 5 m above the pad");
    }
    steering_set_goal(vehicle, (struct goal){ lands ? GOAL_LANDING : GOAL_POINT, target->point,
                                              target->height_m });
    return 0;
}

static int traffic_is_clear(lua_State *lua)
{
    lua_pushboolean(lua, steering_is_clear(script_api_vehicle(lua)));
    return 1;
}

const luaL_Reg TRAFFIC_API[] = {
    { "is_shared", traffic_is_shared },
    { "steer", traffic_steer },
    { "is_clear", traffic_is_clear },
    { NULL, NULL },
};
