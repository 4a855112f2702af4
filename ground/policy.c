#include "ground/policy.h"

#include <stdlib.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "ground/policy_arguments.h"

static const struct script_limits LIMITS = { .instructions = 200000000, .memory_bytes = 64 << 20 };

struct policy_call {
    const struct plan_request *request;
    const char *file;
    const struct script_folders *folders;
    bool *assigned; /* for each of the request's points */
    struct plan *plan;
};

static bool is_id(lua_State *lua, int index, int64_t id)
{
    return lua_type(lua, index) == LUA_TNUMBER && lua_tointeger(lua, index) == id;
}

/* Each of these checks the value at `index`, and raises if the request did not offer it. */
static int64_t check_vehicle(lua_State *lua, const struct policy_call *call, int index)
{
    for (size_t i = 0; i < call->request->vehicle_count; i++) {
        if (is_id(lua, index, call->request->vehicles[i].id)) {
            return call->request->vehicles[i].id;
        }
    }
    return luaL_error(lua, "%s: the plan has the key %s, which is not the id of a usable vehicle",
                      call->file, luaL_tolstring(lua, index, NULL));
}

static int64_t check_point(lua_State *lua, const struct policy_call *call, int index)
{
    for (size_t i = 0; i < call->request->point_count; i++) {
        int64_t id = call->request->points[i].id;
        if (!is_id(lua, index, id)) {
            continue;
        }
        if (call->assigned[i]) {
            luaL_error(lua, "%s: the plan has point %I twice", call->file, (lua_Integer)id);
        }
        call->assigned[i] = true;
        return id;
    }
    const char *found = lua_istable(lua, index) ? "a table" : luaL_tolstring(lua, index, NULL);
    return luaL_error(lua, "%s: a route holds %s, which is not the id of a point on offer",
                      call->file, found);
}

/* The vehicle's id and its route are on top of the stack. */
static void read_route(lua_State *lua, struct policy_call *call)
{
    int64_t vehicle_id = check_vehicle(lua, call, -2);

    if (!lua_istable(lua, -1)) {
        luaL_error(lua, "%s: the route of vehicle %I is a %s, not a list of point ids", call->file,
                   (lua_Integer)vehicle_id, luaL_typename(lua, -1));
    }
    for (lua_Integer i = 1; lua_rawgeti(lua, -1, i) != LUA_TNIL; i++) {
        int64_t point_id = check_point(lua, call, -1);
        call->plan->steps[call->plan->step_count++] = (struct plan_step){ vehicle_id, point_id };
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
}

static void call_policy(lua_State *lua, void *context)
{
    struct policy_call *call = context;

    script_offer_require(lua, call->folders);
    script_run_file(lua, call->folders, POLICY_FOLDER, call->request->policy);
    if (!lua_isfunction(lua, -1)) {
        luaL_error(lua, "%s: the file must end with `return function(vehicles, points, world)`",
                   call->file);
    }
    policy_push_arguments(lua, call->request);
    lua_call(lua, POLICY_ARGUMENT_COUNT, 1);
    if (!lua_istable(lua, -1)) {
        luaL_error(lua, "%s: the policy returned %s, not a table of routes by vehicle id",
                   call->file, luaL_typename(lua, -1));
    }
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        read_route(lua, call);
    }
}

struct plan policy_run(const struct script_folders *folders, const struct plan_request *request)
{
    struct plan plan = { .steps = memory_new(request->point_count, sizeof *plan.steps) };
    char *file = text_format("%s.lua", request->policy);
    struct policy_call call = {
        .request = request,
        .file = file,
        .folders = folders,
        .assigned = memory_new(request->point_count, sizeof *call.assigned),
        .plan = &plan,
    };
    struct script_host *host = script_host_new(LIMITS, request->time_ms);
    struct error err;

    if (!script_run(host, call_policy, &call, &err)) {
        plan.failed = true;
        plan.fault = err;
        plan.step_count = 0;
    }
    script_host_free(host);
    free(call.assigned);
    free(file);
    return plan;
}
