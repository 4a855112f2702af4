#include "vehicle/script/lua_space.h"

#include "core/flight/performance.h"
#include "core/flight/space.h"
#include "core/script/host.h"

static const double SLOWEST_M_S = 0.2;
static const double AT_REST_M_S = 1;

/* A path begins at the end of the last, or at the target, if the vehicle hovers this near to it. */
static const double SAME_START_M = 2;

static const struct cleared_flight *check_work(lua_State *lua)
{
    const struct cleared_flight *flight = &bindings_of(lua)->run.flight;

    bindings_raise_if(lua, envelope_judge_work(flight));
    return flight;
}

static bool is_at_rest_inside(const struct bindings *bindings, const struct cleared_space *space)
{
    const struct autopilot *autopilot = bindings->autopilot;
    const struct flight_state *state = &autopilot->state;

    return autopilot_has_fresh_position(autopilot) && state->armed &&
           !autopilot_is_on_ground(autopilot) &&
           hypot(hypot(state->north_m_s, state->east_m_s), state->down_m_s) < AT_REST_M_S &&
           space_outside_m(space, state->place, autopilot_position(autopilot).height_m) <
               SAME_START_M;
}

/* A hovering aircraft wanders. Starting from where it should be keeps a column vertical. */
static struct mesh_waypoint find_start(const struct bindings *bindings,
                                       const struct cleared_space *space)
{
    const struct guided_path *path = &bindings->path;
    const struct mesh_order *order = &bindings->run.flight.order;
    struct mesh_position here = autopilot_position(bindings->autopilot);
    struct mesh_waypoint start = path->count > 0 ? path->corners[path->count - 1].waypoint
                                                 : order->route[order->route_length - 1];

    if (geo_distance_m(here.point, start.point) > SAME_START_M) {
        start.point = space_nearest(space, here.point);
    }
    if (fabs(here.height_m - start.height_m) > SAME_START_M) {
        start.height_m = fmax(space->low_m, fmin(here.height_m, space->high_m));
    }
    return start;
}

static struct mesh_waypoint check_waypoint(lua_State *lua, int index, double usual_height_m)
{
    return (struct mesh_waypoint){ script_check_place(lua, index),
                                   script_optional_field(lua, index, "height", usual_height_m) };
}

static int follow(lua_State *lua)
{
    struct bindings *bindings = bindings_of(lua);
    const struct cleared_flight *flight = check_work(lua);
    const struct cleared_space space = space_of_order(&flight->order);
    double speed_m_s = luaL_optnumber(lua, 2, FLIGHT_CRUISE_M_S);
    struct mesh_waypoint places[GUIDED_PATH_MAX_PLACES];

    luaL_checktype(lua, 1, LUA_TTABLE);
    size_t count = lua_rawlen(lua, 1);
    if (count < 1 || count > GUIDED_PATH_MAX_PLACES) {
        return luaL_error(lua, "a path must be a list of 1 to %d places", GUIDED_PATH_MAX_PLACES);
    }
    if (!(speed_m_s >= SLOWEST_M_S && speed_m_s <= FLIGHT_CRUISE_M_S)) {
        return luaL_error(lua, "the speed must be from 0.2 to 10 m/s");
    }
    if (bindings->path.is_flying || !is_at_rest_inside(bindings, &space)) {
        lua_pushboolean(lua, false);
        return 1;
    }
    const struct mesh_waypoint start = find_start(bindings, &space);
    for (size_t i = 0; i < count; i++) {
        const struct mesh_waypoint *from = i > 0 ? &places[i - 1] : &start;
        lua_settop(lua, 1);
        lua_rawgeti(lua, 1, (lua_Integer)i + 1);
        places[i] = check_waypoint(lua, 2, from->height_m);

        const char *refusal = envelope_judge_move(bindings->envelope, flight, from, &places[i]);
        if (refusal) {
            return luaL_error(lua, "place %d %s", (int)i + 1, refusal);
        }
        script_charge(lua, 100 + lround(geo_distance_m(from->point, places[i].point)));
    }
    bindings->run.flight.has_moved_in_space = true;
    guided_path_begin(&bindings->path, start, places, count, speed_m_s);
    lua_pushboolean(lua, true);
    return 1;
}

static int progress(lua_State *lua)
{
    const struct guided_path *path = &bindings_of(lua)->path;

    if (path->count == 0) {
        return 0;
    }
    lua_newtable(lua);
    script_set_boolean(lua, "moving", path->is_flying);
    script_set_boolean(lua, "on_line", path->is_on_line);
    script_set_number(lua, "flown", path->flown_m);
    script_set_number(lua, "length", guided_path_length_m(path));
    script_set_integer(lua, "towards",
                       (lua_Integer)guided_path_corner_after(path, path->flown_m)->place_index + 1);
    return 1;
}

static int stop(lua_State *lua)
{
    guided_path_shorten(&bindings_of(lua)->path);
    return 0;
}

static int face(lua_State *lua)
{
    double heading_deg = luaL_optnumber(lua, 1, NAN);

    check_work(lua);
    luaL_argcheck(lua, lua_isnoneornil(lua, 1) || isfinite(heading_deg), 1, "must be finite");
    autopilot_hold_heading(bindings_of(lua)->autopilot, heading_deg);
    return 0;
}

static int contains(lua_State *lua)
{
    const struct cleared_space space = space_of_order(&check_work(lua)->order);
    struct mesh_waypoint place = check_waypoint(lua, 1, space.low_m);

    lua_pushboolean(lua, place.height_m >= space.low_m && place.height_m <= space.high_m &&
                             space_distance_m(&space, place.point) <= SPACE_SLACK_M);
    return 1;
}

static const luaL_Reg SPACE_API[] = {
    { "follow", follow }, { "progress", progress }, { "stop", stop },
    { "face", face },     { "contains", contains }, { NULL, NULL },
};

void lua_space_open(lua_State *lua, struct bindings *bindings)
{
    bindings_define(lua, "space", SPACE_API, bindings);
}
