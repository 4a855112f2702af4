#include "ground/assign/policy/lua_memory.h"

#include <ctype.h>
#include <math.h>

#include "ground/assign/policy/plan.h"

enum { MAX_DEPTH = 16 };

void lua_memory_push(lua_State *lua, const char *text)
{
    script_compile(lua, "memory", lua_pushfstring(lua, "return %s", text ? text : "{}"));
    lua_remove(lua, -2);
    lua_call(lua, 0, 1);
}

static void write_number(lua_State *lua, int index, struct buffer *text)
{
    double number = lua_tonumber(lua, index);

    if (lua_isinteger(lua, index)) {
        /* In decimal, the least integer would be read back as a float. */
        lua_Integer integer = lua_tointeger(lua, index);
        buffer_append_format(text, integer == LUA_MININTEGER ? "0x%llx" : "%lld", integer);
    } else if (isfinite(number)) {
        buffer_append_format(text, "%a", number);
    } else {
        buffer_append_format(text, "%d/0", (number > 0) - (number < 0));
    }
}

static void write_string(lua_State *lua, int index, struct buffer *text)
{
    size_t length;
    const char *bytes = lua_tolstring(lua, index, &length);

    buffer_append_text(text, "'");
    for (size_t i = 0; i < length && text->length <= PLAN_MAX_MEMORY_BYTES; i++) {
        int byte = (unsigned char)bytes[i];
        bool is_plain = byte < 128 && isprint(byte) && byte != '\'' && byte != '\\';
        buffer_append_format(text, is_plain ? "%c" : "\\%03d", byte);
    }
    buffer_append_text(text, "'");
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void write_value(lua_State *lua, int index, const char *where, int depth,
                        struct buffer *text)
{
    int type = lua_type(lua, index);

    if (type == LUA_TNUMBER) {
        write_number(lua, index, text);
    } else if (type == LUA_TSTRING) {
        write_string(lua, index, text);
    } else if (type == LUA_TBOOLEAN) {
        buffer_append_text(text, lua_toboolean(lua, index) ? "true" : "false");
    } else if (type != LUA_TTABLE) {
        luaL_error(lua, "%sworld.memory cannot keep a %s", where, lua_typename(lua, type));
    } else if (depth == MAX_DEPTH) {
        luaL_error(lua, "%sworld.memory holds itself, or tables more than %d deep", where,
                   MAX_DEPTH);
    } else {
        luaL_checkstack(lua, 3, NULL);
        buffer_append_text(text, "{");
        for (lua_pushnil(lua); lua_next(lua, index); lua_pop(lua, 1)) {
            buffer_append_text(text, "[");
            write_value(lua, lua_gettop(lua) - 1, where, depth + 1, text);
            buffer_append_text(text, "]=");
            write_value(lua, lua_gettop(lua), where, depth + 1, text);
            buffer_append_text(text, ",");
        }
        buffer_append_text(text, "}");
    }
    if (text->length > PLAN_MAX_MEMORY_BYTES) {
        luaL_error(lua, "%sworld.memory is larger than %d KiB", where, PLAN_MAX_MEMORY_BYTES >> 10);
    }
}

void lua_memory_write(lua_State *lua, const char *where, struct buffer *text)
{
    int memory = lua_gettop(lua);

    if (!lua_istable(lua, memory)) {
        luaL_error(lua, "%sworld.memory must stay a table", where);
    }
    lua_pushnil(lua);
    if (lua_next(lua, memory)) {
        lua_pop(lua, 2);
        write_value(lua, memory, where, 0, text);
    }
}
