#include "vehicle/script/protocol.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "core/base/text.h"
#include "core/flight/space.h"
#include "vehicle/script/lua_autopilot.h"
#include "vehicle/script/lua_camera.h"
#include "vehicle/script/lua_manual.h"
#include "vehicle/script/lua_order.h"
#include "vehicle/script/lua_report.h"
#include "vehicle/script/lua_sensors.h"
#include "vehicle/script/lua_space.h"
#include "vehicle/script/lua_traffic.h"
#include "vehicle/script/lua_vehicle.h"
#include "vehicle/script/reports.h"

/* A slice may run for a few milliseconds, so that a runaway script costs at most one radio slot. */
static const struct script_limits LIMITS = { .instructions = 1000000,
                                             .memory_bytes = 4 << 20,
                                             .processor_ms = 250 };

/* The time limit allows for a flight against a gale, with time left to arm, climb and land. */
static const double SLOWEST_M_S = 2;
static const double SPARE_S = 400;

/* Each level of a Lua stack takes longer to find than the last, so a search gives up here. */
enum { DEEPEST_CALL = 100 };

/* Work may take this many times as long as its protocol has said. */
static const double WORK_OVERRUN = 3;

void protocol_init(struct protocol *protocol, struct protocol_fallback *fallback,
                   struct flown_scripts *flown, const struct bindings *bindings)
{
    *protocol = (struct protocol){ .fallback = fallback, .flown = flown, .bindings = *bindings };
}

void protocol_release(struct protocol *protocol)
{
    protocol_stop(protocol);
    json_decref(protocol->work_choice);
}

static int64_t time_allowed_ms(const struct bindings *bindings)
{
    const struct cleared_flight *flight = &bindings->run.flight;
    struct geo_point from = bindings->autopilot->state.place;
    double spare_s = SPARE_S + bindings->separation->giving_way_s;
    double work_s = WORK_OVERRUN * flight->order.work.seconds;
    double length_m = work_path_length_m(&flight->order.work.space);

    for (size_t i = 0; i < flight->route.length; from = flight->route.waypoints[i++].point) {
        length_m += geo_distance_m(from, flight->route.waypoints[i].point);
    }
    return (int64_t)(1000 * (length_m / SLOWEST_M_S + work_s + spare_s)) + flight->order.dwell_ms;
}

/* A script returns its function, or a table that describes the protocol and holds that function. */
static void push_function(lua_State *lua, const struct protocol_run *run)
{
    bundle_run(lua, run->bundle, SCRIPT_PROTOCOLS, run->name);
    if (lua_istable(lua, -1)) {
        lua_getfield(lua, -1, "fly");
    }
    if (!lua_isfunction(lua, -1)) {
        luaL_error(lua, "%s.lua must end with `return function(order)`, or a table with `fly`",
                   run->name);
    }
}

/* Leaves the script's function and its argument on a new coroutine. */
static void prepare(lua_State *lua, void *context)
{
    struct protocol *protocol = context;
    struct bindings *bindings = &protocol->bindings;
    const struct protocol_run *run = &bindings->run;
    lua_State *thread = lua_newthread(lua);

    luaL_ref(lua, LUA_REGISTRYINDEX);
    bundle_offer_require(lua, run->bundle);
    lua_vehicle_open(lua, bindings);
    lua_report_open(lua, bindings);
    lua_sensors_open(lua, bindings);
    lua_autopilot_open(lua, bindings);
    lua_traffic_open(lua, bindings);
    lua_manual_open(lua, bindings);
    lua_space_open(lua, bindings);
    lua_camera_open(lua, bindings);
    push_function(lua, run);
    lua_order_push(lua, run);
    lua_xmove(lua, thread, 2);
    protocol->thread = thread;
}

static json_t *read_params(const struct mesh_work *work)
{
    json_t *params = json_loads(work->params, 0, NULL);

    return params ? params : json_object();
}

/* Takes ownership of `choice`. */
static bool load(struct protocol *protocol, json_t *choice, const struct protocol_run *run,
                 struct error *err)
{
    struct bindings *bindings = &protocol->bindings;
    int64_t now_ms = bindings->clock->now_ms;

    observer_note(&bindings->config->observer, "decision", "%s.lua starts, with %zu waypoints",
                  run->name, run->flight.route.length);
    bindings->run = *run;
    bindings->run.name = bindings->run.flight.order.kind == ORDER_MEASURE
                             ? work_protocol(&bindings->run.flight.order.work)
                             : run->name; /* the caller's copy of the order will not last */
    bindings->run.bundle = protocol_fallback_bundle(choice);
    bindings->run.params = read_params(&run->flight.order.work);
    protocol->host = script_host_new(LIMITS, now_ms);
    protocol->choice = choice;
    protocol->started_ms = now_ms;
    protocol->deadline_ms = now_ms + time_allowed_ms(bindings);
    return script_run(protocol->host, prepare, protocol, err);
}

/* Returns a new reference, or NULL. */
static json_t *choose_scripts(struct protocol *protocol, const struct mesh_order *order,
                              const char *name, struct error *err)
{
    bool is_work = order->kind == ORDER_MEASURE;

    if (is_work && protocol->work_choice && order->order_id == protocol->work_order_id &&
        order->point_id == protocol->work_point_id) {
        return json_incref(protocol->work_choice);
    }
    json_t *choice = protocol_fallback_choose(protocol->fallback, name, err);

    json_decref(protocol->work_choice);
    protocol->work_choice = is_work ? json_incref(choice) : NULL;
    protocol->work_order_id = order->order_id;
    protocol->work_point_id = order->point_id;
    /* An order to wait or to land names no mission, and belongs to the latest work. */
    if (is_work || order->kind == ORDER_MANUAL) {
        flown_scripts_set_mission(protocol->flown, order->mission_id);
    }
    if (is_work || order->kind == ORDER_MANUAL || protocol->bindings.autopilot->state.armed) {
        flown_scripts_note(protocol->flown, protocol->fallback, choice);
    }
    return choice;
}

bool protocol_start(struct protocol *protocol, const struct cleared_flight *flight,
                    bool is_swarm_order, struct error *err)
{
    static const enum vehicle_mode first_modes[] = {
        [ORDER_MEASURE] = MODE_ONROUTE, [ORDER_LAND] = MODE_RETURNING, [ORDER_WAIT] = MODE_WAITING,
        [ORDER_SWARM] = MODE_WAITING,   [ORDER_MANUAL] = MODE_MANUAL,
    };
    enum order_kind kind = flight->order.kind;
    const struct protocol_run run = { .name = order_script_name(&flight->order),
                                      .flight = *flight,
                                      .is_swarm_order = is_swarm_order,
                                      .mode = first_modes[kind] };
    json_t *choice = choose_scripts(protocol, &flight->order, run.name, err);

    return choice && load(protocol, choice, &run, err);
}

/* measure.lua is there for its reading. It fails without a reading, and with a reading its point is
 * done even if the script then fails. */
static bool is_measure(const struct protocol_run *run)
{
    return run->flight.order.kind == ORDER_MEASURE && strcmp(run->name, WORK_DEFAULT_PROTOCOL) == 0;
}

static void check_order_is_done(lua_State *lua, const struct bindings *bindings)
{
    const struct cleared_flight *flight = &bindings->run.flight;

    if (is_measure(&bindings->run) && bindings->run.reports.reading_count == 0) {
        luaL_error(lua, "measure.lua ended without reporting a measurement");
    }
    if (flight->order.kind == ORDER_MEASURE && !bindings->run.has_reached_space) {
        luaL_error(lua, "%s.lua ended before it reached its point: see flight.go_to",
                   bindings->run.name);
    }
    if (flight->order.kind == ORDER_LAND && !autopilot_is_landed(bindings->autopilot)) {
        luaL_error(lua, "land.lua ended before the vehicle had landed");
    }
}

static void resume(lua_State *lua, void *context)
{
    struct protocol *protocol = context;
    lua_State *thread = protocol->thread;

    if (script_resume(lua, thread, lua_status(thread) == LUA_YIELD ? 0 : 1)) {
        protocol->thread = NULL;
        check_order_is_done(lua, &protocol->bindings);
    }
}

static bool is_waiting_for_input(const struct bindings *bindings)
{
    return bindings->run.awaits_input && bindings->input->event_count == 0;
}

/* Under manual control, the tilt is tracked for as long as the script is busy with events. */
static void track_tilt(struct bindings *bindings)
{
    const struct flight_state *state = &bindings->autopilot->state;
    struct protocol_run *run = &bindings->run;

    if (is_waiting_for_input(bindings) || run->reports.is_tilt_spent) {
        run->tilt_deg = 0;
        run->reports.is_tilt_spent = false;
    } else if (run->flight.order.kind == ORDER_MANUAL || run->mode == MODE_MEASURING) {
        run->tilt_deg =
            fmax(run->tilt_deg, geo_degrees(acos(cos(state->roll_rad) * cos(state->pitch_rad))));
    }
}

/* Under manual control, requests to the autopilot are not the script's, so it does not wait. */
static bool is_waiting(const struct bindings *bindings)
{
    return bindings->clock->now_ms < bindings->run.sleep_until_ms ||
           is_waiting_for_input(bindings) ||
           (bindings->run.flight.order.kind != ORDER_MANUAL &&
            autopilot_has_pending_request(bindings->autopilot));
}

static enum protocol_outcome run_slice(struct protocol *protocol, struct error *err)
{
    struct bindings *bindings = &protocol->bindings;
    enum order_kind kind = bindings->run.flight.order.kind;
    bool has_deadline = kind != ORDER_WAIT && kind != ORDER_MANUAL;

    track_tilt(bindings);
    bindings->run.has_reached_space |= kind == ORDER_MEASURE && reports_is_in_place(bindings);
    if (has_deadline && bindings->clock->now_ms >= protocol->deadline_ms) {
        (void)FAIL(err, ERROR_INVALID, "script_error", "%s.lua has taken too long",
                   bindings->run.name);
        return PROTOCOL_FAILED;
    }
    if (bindings->path.is_flying && autopilot_has_fresh_position(bindings->autopilot)) {
        bindings->separation->follow_path(bindings->separation, &bindings->path,
                                          bindings->autopilot);
    }
    if (is_waiting(bindings)) {
        return PROTOCOL_CONTINUES;
    }
    if (!script_run(protocol->host, resume, protocol, err)) {
        return PROTOCOL_FAILED;
    }
    if (protocol->thread) {
        return PROTOCOL_CONTINUES;
    }
    protocol_fallback_note_success(protocol->fallback, bindings->run.name, protocol->choice);
    return PROTOCOL_FINISHED;
}

enum protocol_outcome protocol_step(struct protocol *protocol, struct error *err)
{
    struct bindings *bindings = &protocol->bindings;
    const struct protocol_run *run = &bindings->run;

    lua_camera_report_pictures(bindings);
    if (!protocol_is_running(protocol)) {
        return PROTOCOL_CONTINUES;
    }
    enum protocol_outcome outcome = run_slice(protocol, err);
    bool is_done = outcome == PROTOCOL_FINISHED || (outcome == PROTOCOL_FAILED && is_measure(run) &&
                                                    run->reports.reading_count > 0);

    if (is_done && run->flight.order.kind == ORDER_MEASURE) {
        reports_finish(bindings);
    }
    reports_flush(bindings);
    return outcome;
}

bool protocol_blame_script(struct protocol *protocol)
{
    return protocol->choice && protocol->bindings.autopilot->request.state != REQUEST_FAILED &&
           !protocol->bindings.run.reports.lacks_room &&
           !protocol->bindings.run.camera.has_failed &&
           protocol_fallback_note_failure(protocol->fallback, protocol->bindings.run.name,
                                          protocol->choice);
}

void protocol_stop(struct protocol *protocol)
{
    struct bindings *bindings = &protocol->bindings;

    reports_flush(bindings);
    script_host_free(protocol->host);
    json_decref(bindings->run.bundle);
    json_decref(bindings->run.params);
    json_decref(protocol->choice);
    protocol->host = NULL;
    protocol->thread = NULL;
    protocol->choice = NULL;
    bindings->run = (struct protocol_run){ .mode = MODE_WAITING };
    guided_path_forget(&bindings->path);
    bindings->separation->set_goal(bindings->separation,
                                   (struct goal){ GOAL_NONE, GEO_NOWHERE, .height_m = NAN });
    autopilot_cancel_request(bindings->autopilot);
    autopilot_hold_heading(bindings->autopilot, NAN);
    autopilot_release_camera(bindings->autopilot);
}

static void fail_sensor_check(struct protocol *protocol, const char *reason)
{
    struct sensor_check *check = &protocol->bindings.sensor_check;

    text_copy(check->finding, sizeof check->finding, reason);
    protocol_stop(protocol);
}

void protocol_start_sensor_check(struct protocol *protocol, const char *magnitude)
{
    const struct protocol_run run = { .name = "check",
                                      .tested_magnitude = magnitude,
                                      .flight.order.kind = ORDER_WAIT };
    struct error err;
    json_t *choice = protocol_fallback_choose(protocol->fallback, run.name, &err);

    protocol->bindings.sensor_check = (struct sensor_check){ 0 };
    if (!choice || !load(protocol, choice, &run, &err)) {
        fail_sensor_check(protocol, err.message);
    }
}

void protocol_step_sensor_check(struct protocol *protocol)
{
    struct error err;
    enum protocol_outcome outcome = protocol_step(protocol, &err);

    if (outcome == PROTOCOL_FAILED) {
        fail_sensor_check(protocol, err.message);
    } else if (outcome == PROTOCOL_FINISHED) {
        protocol_stop(protocol);
    }
}

bool protocol_is_running(const struct protocol *protocol)
{
    return protocol->host != NULL;
}

/* Like the host's own search for an error's line, this neither allocates nor changes the state. */
int protocol_line(const struct protocol *protocol)
{
    char chunk_name[SCRIPT_MAX_NAME + sizeof "=.lua"];
    lua_Debug frame;

    if (!protocol->thread) {
        return 0;
    }
    snprintf(chunk_name, sizeof chunk_name, "=%s.lua", protocol->bindings.run.name);
    for (int level = 0; level < DEEPEST_CALL && lua_getstack(protocol->thread, level, &frame);
         level++) {
        if (lua_getinfo(protocol->thread, "Sl", &frame) && strcmp(frame.source, chunk_name) == 0) {
            return frame.currentline;
        }
    }
    return 0;
}

bool protocol_owns_mission(const struct protocol *protocol)
{
    return protocol->bindings.run.flight.stage == STAGE_REWOUND;
}

bool protocol_is_under_way(const struct protocol *protocol)
{
    const struct bindings *bindings = &protocol->bindings;
    const struct mesh_order *order = &bindings->run.flight.order;
    const struct autopilot *autopilot = bindings->autopilot;

    if (order->kind != ORDER_MEASURE || !autopilot->state.armed) {
        return false;
    }
    const struct mesh_waypoint *target = &order->route[order->route_length - 1];
    const struct mesh_position here = autopilot_position(autopilot);
    bool is_at_target = fmax(geo_distance_m(here.point, target->point),
                             fabs(here.height_m - target->height_m)) <= FLEET_MEASURING_RADIUS_M;

    return bindings->path.is_flying || (autopilot->mode == FLIGHT_MODE_MISSION && !is_at_target);
}

bool protocol_is_descending_in_space(const struct protocol *protocol)
{
    const struct guided_path *path = &protocol->bindings.path;
    const struct mesh_position here = autopilot_position(protocol->bindings.autopilot);

    if (path->count == 0) {
        return false;
    }
    const struct cleared_space space = space_of_order(&protocol->bindings.run.flight.order);
    return space_distance_m(&space, here.point) < FLEET_MEASURING_RADIUS_M &&
           here.height_m > fmin(guided_path_corner_after(path, path->flown_m)->waypoint.height_m,
                                guided_path_place_at(path, path->lead_m).height_m);
}

bool protocol_has_result(const struct protocol *protocol)
{
    return protocol->bindings.run.flight.has_result;
}

enum vehicle_mode protocol_mode(const struct protocol *protocol)
{
    return protocol->bindings.run.mode;
}
