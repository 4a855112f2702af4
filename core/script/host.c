#include "core/script/host.h"

#include <lualib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/log.h"
#include "core/base/memory.h"
#include "core/base/text.h"

enum { HOOK_PERIOD = 1000 };

struct script_host {
    lua_State *lua;
    struct script_limits limits;
    lua_Integer seed;
    bool furnished;
    long instructions_left;
    size_t memory_used;
};

/* No xpcall and no coroutine: a message handler runs with hooks off, and a script's own
 * coroutines would catch the yields with which the host drives it. */
static const char *const ALLOWED_GLOBALS[] = {
    "assert", "error",  "ipairs", "math",     "next",     "pairs", "pcall",
    "select", "string", "table",  "tonumber", "tostring", "type",  "utf8",
};

static struct script_host *host_of(lua_State *lua)
{
    void *host;

    lua_getallocf(lua, &host);
    return host;
}

static void *allocate(void *context, void *block, size_t old_size, size_t new_size)
{
    struct script_host *host = context;
    size_t held = block ? old_size : 0; /* without a block, old_size is a type tag */

    if (new_size == 0) {
        free(block);
        host->memory_used -= held;
        return NULL;
    }
    if (new_size > held && new_size - held > host->limits.memory_bytes - host->memory_used) {
        return NULL;
    }
    void *moved = realloc(block, new_size);
    if (moved) {
        host->memory_used = host->memory_used - held + new_size;
    }
    return moved;
}

static void count_instructions(lua_State *lua, lua_Debug *running)
{
    struct script_host *host = host_of(lua);

    host->instructions_left -= lua_gethookcount(lua);
    if (host->instructions_left >= 0) {
        return;
    }
    /* Raising at every instruction from now on gets out of a loop around pcall. */
    lua_sethook(lua, count_instructions, LUA_MASKCOUNT, 1);
    lua_getinfo(lua, "Sl", running);
    lua_pushfstring(lua, "%s:%d: ran for more than %I instructions", running->short_src,
                    running->currentline, (lua_Integer)host->limits.instructions);
    lua_error(lua);
}

static int print_to_log(lua_State *lua)
{
    int count = lua_gettop(lua);
    luaL_Buffer line;

    luaL_buffinit(lua, &line);
    luaL_where(lua, 1);
    luaL_addvalue(&line);
    for (int i = 1; i <= count; i++) {
        luaL_addstring(&line, " ");
        luaL_tolstring(lua, i, NULL);
        luaL_addvalue(&line);
    }
    luaL_pushresult(&line);
    log_info("%s", lua_tostring(lua, -1));
    return 0;
}

/* Finalizers run with hooks off, where no budget reaches them. */
static int set_metatable_without_finalizer(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTABLE);
    luaL_checktype(lua, 2, LUA_TTABLE);
    lua_pushliteral(lua, "__gc");
    luaL_argcheck(lua, lua_rawget(lua, 2) == LUA_TNIL, 2, "scripts cannot have __gc");
    lua_settop(lua, 2);
    lua_setmetatable(lua, 1);
    return 1;
}

static void open_libraries(lua_State *lua, lua_Integer seed)
{
    luaL_requiref(lua, LUA_GNAME, luaopen_base, true);
    luaL_requiref(lua, LUA_TABLIBNAME, luaopen_table, true);
    luaL_requiref(lua, LUA_UTF8LIBNAME, luaopen_utf8, true);

    luaL_requiref(lua, LUA_STRLIBNAME, luaopen_string, true);
    lua_pushnil(lua);
    lua_setfield(lua, -2, "dump");

    luaL_requiref(lua, LUA_MATHLIBNAME, luaopen_math, true);
    lua_getfield(lua, -1, "randomseed");
    lua_pushinteger(lua, seed);
    lua_call(lua, 1, 0);
    lua_settop(lua, 0);
}

static void replace_globals(lua_State *lua)
{
    static const luaL_Reg replacements[] = {
        { "print", print_to_log },
        { "setmetatable", set_metatable_without_finalizer },
        { NULL, NULL },
    };

    luaL_newlib(lua, replacements);
    for (size_t i = 0; i < COUNT_OF(ALLOWED_GLOBALS); i++) {
        lua_getglobal(lua, ALLOWED_GLOBALS[i]);
        lua_setfield(lua, -2, ALLOWED_GLOBALS[i]);
    }
    lua_rawseti(lua, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
}

struct script_host *script_host_new(struct script_limits limits, lua_Integer seed)
{
    struct script_host *host = memory_new(1, sizeof *host);

    host->limits = limits;
    host->seed = seed;
    host->lua = memory_require(lua_newstate(allocate, host));
    return host;
}

void script_host_free(struct script_host *host)
{
    if (host) {
        lua_close(host->lua);
        free(host);
    }
}

struct pending_call {
    script_body *body;
    void *context;
};

static int call_body(lua_State *lua)
{
    const struct pending_call *call = lua_touserdata(lua, 1);
    struct script_host *host = host_of(lua);

    lua_settop(lua, 0);
    /* Set-up can raise too, so it waits for the first protected call. */
    if (!host->furnished) {
        open_libraries(lua, host->seed);
        replace_globals(lua);
        host->furnished = true;
    }
    call->body(lua, call->context);
    return 0;
}

bool script_run(struct script_host *host, script_body *body, void *context, struct error *err)
{
    struct pending_call call = { body, context };
    lua_State *lua = host->lua;

    host->instructions_left = host->limits.instructions;
    lua_sethook(lua, count_instructions, LUA_MASKCOUNT, HOOK_PERIOD);
    lua_pushcfunction(lua, call_body);
    lua_pushlightuserdata(lua, &call);

    int status = lua_pcall(lua, 1, 0, 0);
    if (status == LUA_ERRMEM) {
        error_set(err, ERROR_INVALID, "script_error", "the script needs more than %zu MB of memory",
                  host->limits.memory_bytes >> 20);
    } else if (status != LUA_OK && lua_type(lua, -1) == LUA_TSTRING) {
        error_set(err, ERROR_INVALID, "script_error", "%s", lua_tostring(lua, -1));
    } else if (status != LUA_OK) {
        error_set(err, ERROR_INVALID, "script_error",
                  "the script raised a %s in place of a message", luaL_typename(lua, -1));
    }
    lua_settop(lua, 0);
    return status == LUA_OK;
}

bool script_compile(lua_State *lua, const char *chunk_name, const char *text, size_t length)
{
    size_t skipped = text_mark_length(text, length);

    return luaL_loadbufferx(lua, text + skipped, length - skipped, chunk_name, "t") == LUA_OK;
}

void script_set_number(lua_State *lua, const char *key, double value)
{
    if (!isnan(value)) {
        lua_pushnumber(lua, value);
        lua_setfield(lua, -2, key);
    }
}

void script_set_integer(lua_State *lua, const char *key, lua_Integer value)
{
    lua_pushinteger(lua, value);
    lua_setfield(lua, -2, key);
}

void script_set_boolean(lua_State *lua, const char *key, bool value)
{
    lua_pushboolean(lua, value);
    lua_setfield(lua, -2, key);
}

void script_set_text(lua_State *lua, const char *key, const char *value)
{
    lua_pushstring(lua, value);
    lua_setfield(lua, -2, key);
}

void script_set_place(lua_State *lua, struct geo_point place)
{
    script_set_number(lua, "latitude", place.latitude_deg);
    script_set_number(lua, "longitude", place.longitude_deg);
}

double script_check_field(lua_State *lua, int index, const char *key)
{
    if (!lua_istable(lua, index) || lua_getfield(lua, index, key) != LUA_TNUMBER ||
        !isfinite(lua_tonumber(lua, -1))) {
        luaL_error(lua, "expected a table whose %s is a number", key);
    }
    double value = lua_tonumber(lua, -1);
    lua_pop(lua, 1);
    return value;
}

struct geo_point script_check_place(lua_State *lua, int index)
{
    double latitude_deg = script_check_field(lua, index, "latitude");
    struct geo_point place = { latitude_deg, script_check_field(lua, index, "longitude") };

    if (!geo_is_valid(place)) {
        luaL_error(lua, "%f, %f is no place on Earth", place.latitude_deg, place.longitude_deg);
    }
    return place;
}
