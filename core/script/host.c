#include "core/script/host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/script/globals.h"
#include "core/script/heap.h"
#include "core/script/watchdog.h"

enum { HOOK_PERIOD = 1000 };

struct script_host {
    lua_State *lua;
    lua_State *volatile running; /* `lua`, or one of its coroutines */
    struct script_limits limits;
    lua_Integer seed;
    struct heap heap;
    bool has_globals;
    long instructions_left;
    volatile bool is_overtime;
    char location[LUA_IDSIZE + 16]; /* "NAME.lua:LINE: ", for an error that lacks it */

    script_body *body;
    void *context;
    int status;
};

static struct script_host *host_of(lua_State *lua)
{
    void *host;

    lua_getallocf(lua, &host);
    return host;
}

/* Records the innermost line of Lua that is running. This neither allocates nor changes the
 * state. */
static void note_location(struct script_host *host)
{
    lua_Debug frame;

    for (int level = 0; lua_getstack(host->running, level, &frame); level++) {
        if (lua_getinfo(host->running, "Sl", &frame) && frame.currentline > 0) {
            snprintf(host->location, sizeof host->location, "%s:%d: ", frame.short_src,
                     frame.currentline);
            return;
        }
    }
}

static void *allocate(void *context, void *block, size_t old_size, size_t new_size)
{
    struct script_host *host = context;

    watchdog_hold(true);
    /* Without a block, old_size is a type tag. */
    void *resized = heap_resize(&host->heap, block, block ? old_size : 0, new_size);
    watchdog_hold(false);
    if (!resized && new_size > 0 && host->running) {
        note_location(host);
    }
    return resized;
}

static void count_instructions(lua_State *lua, lua_Debug *frame)
{
    (void)frame;
    script_charge(lua, lua_gethookcount(lua));
}

void script_charge(lua_State *lua, long instructions)
{
    struct script_host *host = host_of(lua);

    host->instructions_left -= instructions;
    if (host->instructions_left >= 0 && !host->is_overtime) {
        return;
    }
    /* Raising an error at every instruction from here on breaks out of a loop around pcall. */
    lua_sethook(lua, count_instructions, LUA_MASKCOUNT, 1);
    note_location(host);
    lua_pushfstring(lua, "%sran for more than %I instructions", host->location,
                    (lua_Integer)host->limits.instructions);
    lua_error(lua);
}

struct script_host *script_host_new(struct script_limits limits, lua_Integer seed)
{
    struct script_host *host = memory_new(1, sizeof *host);

    host->limits = limits;
    host->seed = seed;
    host->heap.limit_bytes = limits.memory_bytes;
    host->lua = host->running = memory_require(lua_newstate(allocate, host));
    watchdog_start();
    return host;
}

/* This avoids lua_close, which cannot walk a state that the watchdog has interrupted. */
void script_host_free(struct script_host *host)
{
    if (host) {
        heap_release(&host->heap);
        free(host);
    }
}

/* The errors from error("...", 0) and error({}) carry no location. */
static int note_error_location(lua_State *lua)
{
    note_location(host_of(lua));
    return 1;
}

static int call_body(lua_State *lua)
{
    struct script_host *host = host_of(lua);

    /* Setting up the globals can raise an error too, so it happens in the first protected call. */
    if (!host->has_globals) {
        globals_install(lua, host->seed);
        host->has_globals = true;
    }
    host->body(lua, host->context);
    return 0;
}

static void call_protected(void *context)
{
    struct script_host *host = context;

    lua_settop(host->lua, 0);
    lua_pushcfunction(host->lua, note_error_location);
    lua_pushcfunction(host->lua, call_body);
    host->status = lua_pcall(host->lua, 0, 0, 1);
}

/* lua_sethook is the one call that Lua allows in a signal handler. */
static void stop_at_next_instruction(void *context)
{
    struct script_host *host = context;

    host->is_overtime = true;
    lua_sethook(host->running, count_instructions, LUA_MASKCOUNT, 1);
}

static bool explain_failure(const struct script_host *host, struct error *err)
{
    if (host->is_overtime) {
        return FAIL(err, ERROR_INVALID, "script_error", "%sran for more than %g s", host->location,
                    host->limits.processor_ms / 1000.0);
    }
    if (host->status == LUA_ERRMEM) {
        return FAIL(err, ERROR_INVALID, "script_error", "%sneeds more than %zu MB of memory",
                    host->location, host->limits.memory_bytes >> 20);
    }
    if (lua_type(host->lua, -1) != LUA_TSTRING) {
        return FAIL(err, ERROR_INVALID, "script_error", "%sraised a %s instead of an error message",
                    host->location, luaL_typename(host->lua, -1));
    }
    const char *message = lua_tostring(host->lua, -1);
    return FAIL(err, ERROR_INVALID, "script_error", "%s%s",
                strstr(message, ".lua:") ? "" : host->location, message);
}

bool script_run(struct script_host *host, script_body *body, void *context, struct error *err)
{
    const struct watched_work watched = { call_protected, stop_at_next_instruction, host,
                                          host->limits.processor_ms };

    host->body = body;
    host->context = context;
    host->instructions_left = host->limits.instructions;
    host->is_overtime = false;
    *host->location = '\0';
    lua_sethook(host->lua, count_instructions, LUA_MASKCOUNT, HOOK_PERIOD);
    if (!watchdog_run(&watched)) {
        note_location(host);
        return explain_failure(host, err);
    }
    return host->status == LUA_OK || explain_failure(host, err);
}

bool script_resume(lua_State *lua, lua_State *thread, int argument_count)
{
    struct script_host *host = host_of(lua);
    int result_count;

    host->running = thread;
    int status = lua_resume(thread, lua, argument_count, &result_count);
    if (status != LUA_OK && status != LUA_YIELD) {
        note_location(host);
        lua_xmove(thread, lua, 1);
        lua_error(lua);
    }
    host->running = lua;
    return status == LUA_OK;
}

void script_compile(lua_State *lua, const char *name, const char *text)
{
    const char *chunk_name = lua_pushfstring(lua, "=%s.lua", name);

    text += text_bom_length(text, strlen(text));
    if (luaL_loadbufferx(lua, text, strlen(text), chunk_name, "t") != LUA_OK) {
        lua_error(lua);
    }
    lua_remove(lua, -2);
}
