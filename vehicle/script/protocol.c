#include "vehicle/script/protocol.h"

#include <math.h>

#include "vehicle/autopilot/commands.h"
#include "vehicle/script/lua_vehicle.h"

/* For one slice: a few milliseconds, so that a runaway script costs at most one slot. */
static const struct script_limits LIMITS = { .instructions = 1000000,
                                             .memory_bytes = 4 << 20,
                                             .processor_ms = 250 };

/* Longer than any honest flight: against a gale, with time over to arm, climb and land. */
static const double SLOWEST_M_S = 2;
static const double SPARE_S = 400;
static const double GIVING_WAY_S = 300;

static int64_t time_allowed_ms(const struct vehicle *vehicle, const struct route *route)
{
    struct geo_point from = vehicle->autopilot.state.place;
    double length_m = 0;

    for (size_t i = 0; i < route->length; from = route->waypoints[i++].point) {
        length_m += geo_distance_m(from, route->waypoints[i].point);
    }
    double spare_s = SPARE_S + (vehicle->config.limits.shares_heights ? GIVING_WAY_S : 0);

    return (int64_t)(1000 * (length_m / SLOWEST_M_S + spare_s)) + vehicle->order.dwell_ms;
}

static void push_waypoint(lua_State *lua, const struct mesh_waypoint *waypoint)
{
    lua_newtable(lua);
    script_set_place(lua, waypoint->point);
    script_set_number(lua, "height", waypoint->height_m);
}

static void push_order(lua_State *lua, const struct mesh_order *order, const struct route *route)
{
    lua_newtable(lua);
    script_set_number(lua, "dwell", (double)order->dwell_ms / 1000);
    lua_newtable(lua);
    for (size_t i = 0; i < route->length; i++) {
        push_waypoint(lua, &route->waypoints[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    lua_rawgeti(lua, -1, (lua_Integer)route->length);
    lua_setfield(lua, -3, "target");
    lua_setfield(lua, -2, "route");
}

static void prepare(lua_State *lua, void *context)
{
    struct vehicle *vehicle = context;
    const char *name = vehicle->protocol.name;
    lua_State *thread = lua_newthread(lua);

    luaL_ref(lua, LUA_REGISTRYINDEX);
    bundle_offer_require(lua, vehicle->protocol.bundle);
    script_api_open(lua, vehicle);
    bundle_run(lua, vehicle->protocol.bundle, SCRIPT_PROTOCOLS, name);
    if (!lua_isfunction(lua, -1)) {
        luaL_error(lua, "%s.lua must end with `return function(order)`", name);
    }
    push_order(lua, &vehicle->order, &vehicle->protocol.route);
    lua_xmove(lua, thread, 2);
    vehicle->protocol.thread = thread;
}

bool protocol_start(struct vehicle *vehicle, const struct route *route, struct error *err)
{
    static const enum vehicle_mode first_modes[] = {
        [ORDER_MEASURE] = MODE_ONROUTE, [ORDER_LAND] = MODE_RETURNING, [ORDER_WAIT] = MODE_WAITING,
        [ORDER_SWARM] = MODE_WAITING,   [ORDER_MANUAL] = MODE_MANUAL,
    };

    const struct vehicle_config *config = &vehicle->config;
    enum order_kind kind = vehicle->order.kind;
    const char *name = config->is_preflight_check ? "check" : order_kind_name(kind);
    json_t *choice = config->is_preflight_check
                         ? protocol_fallback_read(&vehicle->fallback, name, true, err)
                         : protocol_fallback_choose(&vehicle->fallback, kind, err);

    if (!choice) {
        return false;
    }
    vehicle_note(vehicle, "decision", "%s.lua starts, with %zu waypoints", name, route->length);
    vehicle->mode = first_modes[kind];
    vehicle->protocol = (struct protocol){
        .host = script_host_new(LIMITS, vehicle->now_ms),
        .name = name,
        .choice = choice,
        .bundle = protocol_fallback_bundle(choice),
        .route = *route,
        .started_ms = vehicle->now_ms,
        .deadline_ms = vehicle->now_ms + time_allowed_ms(vehicle, route),
    };
    return script_run(vehicle->protocol.host, prepare, vehicle, err);
}

static void check_outcome(lua_State *lua, const struct vehicle *vehicle)
{
    if (vehicle->order.kind == ORDER_MEASURE && !vehicle->has_result) {
        luaL_error(lua, "measure.lua ended without reporting a measurement");
    }
    if (vehicle->order.kind == ORDER_LAND && !autopilot_is_landed(&vehicle->autopilot)) {
        luaL_error(lua, "land.lua ended before the vehicle had landed");
    }
}

static void resume(lua_State *lua, void *context)
{
    struct vehicle *vehicle = context;
    lua_State *thread = vehicle->protocol.thread;

    if (script_resume(lua, thread, lua_status(thread) == LUA_YIELD ? 0 : 1)) {
        vehicle->protocol.thread = NULL;
        check_outcome(lua, vehicle);
    }
}

bool protocol_step(struct vehicle *vehicle, struct error *err)
{
    struct protocol *protocol = &vehicle->protocol;
    bool is_manual = vehicle->order.kind == ORDER_MANUAL;

    if (is_manual && protocol->resume_ms == INT64_MAX) {
        protocol->tilt_deg = 0;
    } else if (is_manual || vehicle->mode == MODE_MEASURING) {
        const struct flight_state *state = &vehicle->autopilot.state;
        protocol->tilt_deg = fmax(protocol->tilt_deg,
                                  geo_degrees(acos(cos(state->roll_rad) * cos(state->pitch_rad))));
    }
    /* A spare may wait for as long as the mission takes. */
    if (protocol->host && vehicle->order.kind != ORDER_WAIT && !is_manual &&
        vehicle->now_ms >= protocol->deadline_ms) {
        return FAIL(err, ERROR_INVALID, "script_error", "%s.lua has taken too long",
                    protocol->name);
    }
    if (!protocol->host || vehicle->now_ms < protocol->resume_ms ||
        (!is_manual && vehicle->autopilot.request.state == REQUEST_PENDING)) {
        return true;
    }
    if (!script_run(protocol->host, resume, vehicle, err)) {
        return false;
    }
    if (!protocol->thread) {
        protocol_fallback_note_success(&vehicle->fallback, vehicle->order.kind, protocol->choice);
        protocol_stop(vehicle);
    }
    return true;
}

void protocol_stop(struct vehicle *vehicle)
{
    script_host_free(vehicle->protocol.host);
    json_decref(vehicle->protocol.bundle);
    json_decref(vehicle->protocol.choice);
    vehicle->protocol = (struct protocol){ 0 };
    vehicle->mode = MODE_WAITING;
    steering_set_goal(vehicle, (struct goal){ GOAL_NONE, GEO_NOWHERE, NAN });
    if (vehicle->order.kind == ORDER_MANUAL) {
        vehicle->order.kind = ORDER_WAIT; /* a driver must take control anew */
    }
    request_cancel(&vehicle->autopilot);
}
