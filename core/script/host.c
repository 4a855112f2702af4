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
    lua_State *volatile running; /* that, or a coroutine of it */
    struct script_limits limits;
    lua_Integer seed;
    struct heap heap;
    bool furnished;
    long instructions_left;
    volatile bool is_overtime;
    char place[LUA_IDSIZE + 16]; /* "NAME.lua:LINE: " of a fault whose message has none */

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

/* The innermost line of Lua. This neither allocates nor changes the state. */
static void note_place(struct script_host *host)
{
    lua_Debug frame;

    for (int level = 0; lua_getstack(host->running, level, &frame); level++) {
        if (lua_getinfo(host->running, "Sl", &frame) && frame.currentline > 0) {
            snprintf(host->place, sizeof host->place, "%s:%d: ", frame.short_src,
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
        note_place(host);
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
    /* Raising at every instruction from now on gets out of a loop around pcall. */
    lua_sethook(lua, count_instructions, LUA_MASKCOUNT, 1);
    note_place(host);
    lua_pushfstring(lua, "%sran for more than %I instructions", host->place,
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

/* Not lua_close, which could not walk a state that the watchdog has stopped. */
void script_host_free(struct script_host *host)
{
    if (host) {
        heap_release(&host->heap);
        free(host);
    }
}

/* error("...", 0) and error({}) say nothing of where they were. */
static int note_place_of_error(lua_State *lua)
{
    note_place(host_of(lua));
    return 1;
}

static int call_body(lua_State *lua)
{
    struct script_host *host = host_of(lua);

    /* Set-up can raise too, so it waits for the first protected call. */
    if (!host->furnished) {
        globals_furnish(lua, host->seed);
        host->furnished = true;
    }
    host->body(lua, host->context);
    return 0;
}

static void call_protected(void *context)
{
    struct script_host *host = context;

    lua_settop(host->lua, 0);
    lua_pushcfunction(host->lua, note_place_of_error);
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
        return FAIL(err, ERROR_INVALID, "script_error", "%sran for more than %g s", host->place,
                    host->limits.processor_ms / 1000.0);
    }
    if (host->status == LUA_ERRMEM) {
        return FAIL(err, ERROR_INVALID, "script_error", "%sneeds more than %zu MB of memory",
                    host->place, host->limits.memory_bytes >> 20);
    }
    if (lua_type(host->lua, -1) != LUA_TSTRING) {
        return FAIL(err, ERROR_INVALID, "script_error", "%sraised a %s in place of a message",
                    host->place, luaL_typename(host->lua, -1));
    }
    const char *message = lua_tostring(host->lua, -1);
    return FAIL(err, ERROR_INVALID, "script_error", "%s%s",
                strstr(message, ".lua:") ? "" : host->place, message);
}

bool script_run(struct script_host *host, script_body *body, void *context, struct error *err)
{
    const struct watched_work watched = { call_protected, stop_at_next_instruction, host,
                                          host->limits.processor_ms };

    host->body = body;
    host->context = context;
    host->instructions_left = host->limits.instructions;
    host->is_overtime = false;
    *host->place = '\0';
    lua_sethook(host->lua, count_instructions, LUA_MASKCOUNT, HOOK_PERIOD);
    if (!watchdog_run(&watched)) {
        note_place(host);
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
        note_place(host);
        lua_xmove(thread, lua, 1);
        lua_error(lua);
    }
    host->running = lua;
    return status == LUA_OK;
}

void script_compile(lua_State *lua, const char *name, const char *text)
{
    const char *chunk_name = lua_pushfstring(lua, "=%s.lua", name);

    text += text_mark_length(text, strlen(text));
    if (luaL_loadbufferx(lua, text, strlen(text), chunk_name, "t") != LUA_OK) {
        lua_error(lua);
    }
    lua_remove(lua, -2);
}
