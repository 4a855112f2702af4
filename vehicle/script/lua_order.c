#include "vehicle/script/lua_order.h"

#include "core/flight/space.h"
#include "core/script/json_values.h"

static void push_waypoint(lua_State *lua, struct geo_point place, double height_m)
{
    lua_newtable(lua);
    script_set_place(lua, place);
    script_set_number(lua, "height", height_m);
}

static void set_route(lua_State *lua, const struct route *route)
{
    lua_newtable(lua);
    for (size_t i = 0; i < route->length; i++) {
        push_waypoint(lua, route->waypoints[i].point, route->waypoints[i].height_m);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    lua_rawgeti(lua, -1, (lua_Integer)route->length);
    lua_setfield(lua, -3, "target");
    lua_setfield(lua, -2, "route");
}

static void set_space_and_path(lua_State *lua, const struct mesh_order *order)
{
    const struct cleared_space space = space_of_order(order);

    lua_newtable(lua);
    script_set_number(lua, "radius", space.radius_m);
    script_set_number(lua, "low", space.low_m);
    script_set_number(lua, "high", space.high_m);
    lua_setfield(lua, -2, "space");
    if (space.count > 1) {
        lua_newtable(lua);
        for (size_t i = 0; i < space.count; i++) {
            push_waypoint(lua, space.places[i], order->route[order->route_length - 1].height_m);
            lua_rawseti(lua, -2, (lua_Integer)i + 1);
        }
        lua_setfield(lua, -2, "path");
    }
}

void lua_order_push(lua_State *lua, const struct protocol_run *run)
{
    const struct mesh_order *order = &run->flight.order;
    const struct mesh_work *work = &order->work;
    double dwell_s = (double)order->dwell_ms / 1000;

    lua_newtable(lua);
    script_set_text(lua, "protocol", run->name);
    script_set_number(lua, "dwell", dwell_s);
    script_set_number(lua, "seconds", work->seconds > 0 ? work->seconds : dwell_s);
    script_push_json(lua, run->params);
    lua_setfield(lua, -2, "params");
    set_route(lua, &run->flight.route);
    if (order->kind == ORDER_MEASURE) {
        set_space_and_path(lua, order);
    }
}
