#include "core/script/files.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/text.h"

/* No dots or slashes: a name can come from a request, and ends up in a path. */
static const char NAME_ALPHABET[] =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_";
enum { MAX_NAME = 64, MAX_SOURCE_BYTES = 1 << 20 };

bool script_read(const struct script_folders *folders, const char *kind, const char *name,
                 struct buffer *text, struct error *err)
{
    const char *const places[] = { folders->own, folders->fleets ? folders->fleets : folders->own,
                                   folders->shipped };
    size_t length = strlen(name);

    if (length == 0 || length > MAX_NAME || strspn(name, NAME_ALPHABET) != length) {
        return FAIL(err, ERROR_NOT_FOUND, "unknown_script",
                    "a script is named as its file without .lua, in up to %d letters, digits, "
                    "'-' and '_'",
                    MAX_NAME);
    }
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        char *path = text_format("%s/%s/%s.lua", places[i], kind, name);
        bool found = file_read(path, MAX_SOURCE_BYTES, text, err);
        free(path);
        if (found || err->kind != ERROR_NOT_FOUND) {
            return found;
        }
    }
    return FAIL(err, ERROR_NOT_FOUND, "unknown_script",
                "lua/%s/%s.lua is neither in the data folder nor shipped", kind, name);
}

void script_run_file(lua_State *lua, const struct script_folders *folders, const char *kind,
                     const char *name)
{
    const char *chunk_name = lua_pushfstring(lua, "=%s.lua", name);
    struct buffer text = { 0 };
    struct error err;

    /* Nothing may raise while the text is held. */
    bool found = script_read(folders, kind, name, &text, &err);
    bool compiled = found && script_compile(lua, chunk_name, text.data, text.length);
    buffer_free(&text);
    if (!found) {
        lua_pushstring(lua, err.message);
    }
    if (!compiled) {
        lua_error(lua);
    }
    lua_remove(lua, -2);
    lua_call(lua, 0, 1);
}

static int require_library(lua_State *lua)
{
    static const char prefix[] = "lib.";
    const char *name = luaL_checkstring(lua, 1);
    int loaded = lua_upvalueindex(2);

    luaL_argcheck(lua, strncmp(name, prefix, strlen(prefix)) == 0, 1, "only lib.NAME");
    if (lua_getfield(lua, loaded, name) == LUA_TNIL) {
        script_run_file(lua, lua_touserdata(lua, lua_upvalueindex(1)), "lib",
                        name + strlen(prefix));
        lua_pushvalue(lua, -1);
        lua_setfield(lua, loaded, name);
    }
    return 1;
}

void script_offer_require(lua_State *lua, const struct script_folders *folders)
{
    lua_pushlightuserdata(lua, (void *)folders);
    lua_newtable(lua);
    lua_pushcclosure(lua, require_library, 2);
    lua_setglobal(lua, "require");
}
