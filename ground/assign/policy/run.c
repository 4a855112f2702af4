#include "ground/assign/policy/run.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/script/bundle.h"
#include "core/script/limits.h"
#include "ground/assign/policy/lua_arguments.h"
#include "ground/assign/policy/lua_memory.h"

struct policy_call {
    const struct plan_request *request;
    int line;       /* where the policy's function begins */
    bool *assigned; /* for each of the request's points */
    json_t *params;
    struct buffer memory;
    struct plan *plan;
};

/* Raises a Lua error. The format is that of lua_pushfstring. */
static int refuse(lua_State *lua, const struct policy_call *call, const char *format, ...)
{
    va_list arguments;

    lua_pushfstring(lua, "%s.lua:%d: ", call->request->policy, call->line);
    va_start(arguments, format);
    lua_pushvfstring(lua, format, arguments);
    va_end(arguments);
    lua_concat(lua, 2);
    return lua_error(lua);
}

/* Returns 0, which is never an id, unless the value is a whole number. */
static int64_t to_id(lua_State *lua, int index)
{
    return lua_type(lua, index) == LUA_TNUMBER ? lua_tointeger(lua, index) : 0;
}

static const char *describe_value(lua_State *lua, int index)
{
    if (lua_type(lua, index) == LUA_TSTRING) {
        return lua_pushfstring(lua, "the string \"%s\"", lua_tostring(lua, index));
    }
    return lua_type(lua, index) == LUA_TNUMBER
               ? luaL_tolstring(lua, index, NULL)
               : lua_pushfstring(lua, "a %s", luaL_typename(lua, index));
}

/* check_vehicle and check_point raise a Lua error if the request did not offer the id at
 * `index`. */
static int64_t check_vehicle(lua_State *lua, const struct policy_call *call, int index)
{
    int64_t id = to_id(lua, index);

    for (size_t i = 0; i < call->request->vehicle_count; i++) {
        if (call->request->vehicles[i].id == id) {
            return id;
        }
    }
    return refuse(lua, call, "the plan has a route for %s, which is not the id of a usable vehicle",
                  describe_value(lua, index));
}

static int64_t check_point(lua_State *lua, const struct policy_call *call, int index)
{
    int64_t id = to_id(lua, index);

    for (size_t i = 0; i < call->request->point_count; i++) {
        if (call->request->points[i].id != id) {
            continue;
        }
        if (call->assigned[i]) {
            refuse(lua, call, "the plan has point %I twice", (lua_Integer)id);
        }
        call->assigned[i] = true;
        return id;
    }
    return refuse(lua, call, "a route holds %s, which is not the id of a point on offer",
                  describe_value(lua, index));
}

static bool is_fresh_pack(lua_State *lua, int index)
{
    return lua_type(lua, index) == LUA_TSTRING &&
           strcmp(lua_tostring(lua, index), "fresh_pack") == 0;
}

/* The vehicle's id and its route are on top of the stack. */
static void read_route(lua_State *lua, struct policy_call *call)
{
    int64_t vehicle_id = check_vehicle(lua, call, -2);
    lua_Integer length = 0;

    if (!lua_istable(lua, -1)) {
        refuse(lua, call, "the route of vehicle %I is a %s, not a list of point ids",
               (lua_Integer)vehicle_id, luaL_typename(lua, -1));
    }
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        length++;
    }
    for (lua_Integer i = 1; i <= length; i++) {
        if (lua_rawgeti(lua, -1, i) == LUA_TNIL) {
            refuse(lua, call, "the route of vehicle %I is not a list of point ids: it has no [%I]",
                   (lua_Integer)vehicle_id, i);
        }
        if (is_fresh_pack(lua, -1) && i < length) {
            refuse(lua, call, "the route of vehicle %I goes on after \"fresh_pack\"",
                   (lua_Integer)vehicle_id);
        }
        int64_t point_id = is_fresh_pack(lua, -1) ? PLAN_FRESH_PACK : check_point(lua, call, -1);
        call->plan->steps[call->plan->step_count++] = (struct plan_step){ vehicle_id, point_id };
        lua_pop(lua, 1);
    }
}

static void call_policy(lua_State *lua, void *context)
{
    struct policy_call *call = context;
    lua_Debug function;

    bundle_offer_require(lua, call->request->bundle);
    bundle_run(lua, call->request->bundle, SCRIPT_POLICIES, call->request->policy);
    if (!lua_isfunction(lua, -1)) {
        luaL_error(lua, "%s.lua: the file must end with `return function(vehicles, points, world)`",
                   call->request->policy);
    }
    lua_pushvalue(lua, -1);
    lua_getinfo(lua, ">S", &function);
    call->line = function.linedefined;

    lua_arguments_push(lua, call->request, call->params);
    /* A copy of `world` stays below the function, for its memory. */
    lua_pushvalue(lua, -1);
    lua_insert(lua, -2 - LUA_ARGUMENTS_COUNT);
    lua_call(lua, LUA_ARGUMENTS_COUNT, 1);
    if (!lua_istable(lua, -1)) {
        refuse(lua, call, "the policy returned %s, not a table of routes by vehicle id",
               luaL_typename(lua, -1));
    }
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        read_route(lua, call);
    }
    const char *where = lua_pushfstring(lua, "%s.lua:%d: ", call->request->policy, call->line);
    lua_getfield(lua, -3, "memory");
    lua_memory_write(lua, where, &call->memory);
}

struct field_guard {
    const struct plan_field *field;
    bool was_late;
};

/* A policy waits in vain at most once, however many estimates it asks for. */
static json_t *estimate_unless_late(void *context, const char *magnitude, double ahead_s,
                                    const struct geo_point *places, size_t place_count,
                                    struct error *err)
{
    struct field_guard *guard = context;
    const struct field_source *source = &guard->field->source;

    if (!source->estimate || guard->field->is_late || guard->was_late) {
        error_set(err, ERROR_UNAVAILABLE, "field_unavailable", "%s",
                  source->estimate ? "the estimator was late a short while ago"
                                   : "there is no estimator here");
        return NULL;
    }
    json_t *estimate =
        source->estimate(source->context, magnitude, ahead_s, places, place_count, err);
    guard->was_late = !estimate && strcmp(err->code, FIELD_SOURCE_LATE) == 0;
    return estimate;
}

struct plan policy_run(const struct plan_request *request)
{
    struct field_guard guard = { .field = &request->field };
    struct plan_request guarded = *request;
    struct plan plan = { .steps = memory_new(request->point_count + request->vehicle_count,
                                             sizeof *plan.steps) };
    struct policy_call call = {
        .request = &guarded,
        .assigned = memory_new(request->point_count, sizeof *call.assigned),
        .params = request->params ? json_loads(request->params, 0, NULL) : json_object(),
        .plan = &plan,
    };
    struct script_host *host = script_host_new(SERVER_SCRIPT_LIMITS, request->time_ms);

    guarded.field.source = (struct field_source){ estimate_unless_late, &guard };
    plan.failed = !script_run(host, call_policy, &call, &plan.fault);
    plan.was_field_late = guard.was_late;
    plan.step_count = plan.failed ? 0 : plan.step_count;
    plan.memory = plan.failed || !call.memory.length ? NULL : text_format("%s", call.memory.data);
    script_host_free(host);
    buffer_free(&call.memory);
    json_decref(call.params);
    free(call.assigned);
    return plan;
}
