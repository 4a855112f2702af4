#include "core/script/bundle.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"

#define LIBRARY_PREFIX SCRIPT_LIBRARIES "."

static void add(json_t *bundle, const char *kind, const char *name, const char *text)
{
    char *path = text_format("%s/%s.lua", kind, name);

    if (!json_object_get(bundle, path)) {
        json_object_set_new(bundle, path, json_string(text));
    }
    free(path);
}

/* Returns the next library's name in the text, which the caller frees, or NULL. A name that matches
 * no library must be ignored, because it may be in a comment. If the script really needs that
 * library, require reports the error. */
static char *next_library_name(const char **text)
{
    const char *found = strstr(*text, LIBRARY_PREFIX);

    if (!found) {
        return NULL;
    }
    *text = found + strlen(LIBRARY_PREFIX);
    return text_format("%.*s", (int)strspn(*text, SCRIPT_NAME_ALPHABET), *text);
}

static void add_libraries_named_in(json_t *bundle, const struct script_folders *folders,
                                   const char *text)
{
    for (char *name; (name = next_library_name(&text)); free(name)) {
        struct buffer library = { 0 };
        struct error err;
        if (script_read(folders, SCRIPT_LIBRARIES, name, &library, &err)) {
            add(bundle, SCRIPT_LIBRARIES, name, library.data);
        }
        buffer_free(&library);
    }
}

json_t *bundle_from_text(const struct script_folders *folders, const char *kind, const char *name,
                         const char *text)
{
    json_t *bundle = json_object();

    add(bundle, kind, name, text);
    /* jansson iterates in insertion order, so this loop also visits the libraries that it adds. */
    for (void *at = json_object_iter(bundle); at; at = json_object_iter_next(bundle, at)) {
        add_libraries_named_in(bundle, folders, json_string_value(json_object_iter_value(at)));
    }
    return bundle;
}

json_t *bundle_read(const struct script_folders *folders, const char *kind, const char *name,
                    struct error *err)
{
    struct buffer text = { 0 };
    json_t *bundle = script_read(folders, kind, name, &text, err)
                         ? bundle_from_text(folders, kind, name, text.data)
                         : NULL;

    buffer_free(&text);
    return bundle;
}

json_t *bundle_from_set(const json_t *set, const char *path)
{
    json_t *bundle = json_pack("{s:O}", path, json_object_get(set, path));

    for (void *at = json_object_iter(bundle); at; at = json_object_iter_next(bundle, at)) {
        const char *text = json_string_value(json_object_iter_value(at));
        for (char *name; (name = next_library_name(&text)); free(name)) {
            char *library = text_format(SCRIPT_LIBRARIES "/%s.lua", name);
            json_attach(bundle, library, json_incref(json_object_get(set, library)));
            free(library);
        }
    }
    return bundle;
}

void bundle_run(lua_State *lua, const json_t *bundle, const char *kind, const char *name)
{
    const char *path = lua_pushfstring(lua, "%s/%s.lua", kind, name);
    const char *text = json_string_value(json_object_get(bundle, path));

    if (!text) {
        luaL_error(lua, "there is no lua/%s", path);
    }
    lua_pop(lua, 1);
    script_compile(lua, name, text);
    lua_call(lua, 0, 1);
}

static int require_library(lua_State *lua)
{
    const char *name = luaL_checkstring(lua, 1);
    int loaded = lua_upvalueindex(2);

    luaL_argcheck(lua, strncmp(name, LIBRARY_PREFIX, strlen(LIBRARY_PREFIX)) == 0, 1,
                  "only lib.NAME");
    if (lua_getfield(lua, loaded, name) == LUA_TNIL) {
        bundle_run(lua, lua_touserdata(lua, lua_upvalueindex(1)), SCRIPT_LIBRARIES,
                   name + strlen(LIBRARY_PREFIX));
        lua_pushvalue(lua, -1);
        lua_setfield(lua, loaded, name);
    }
    return 1;
}

void bundle_offer_require(lua_State *lua, const json_t *bundle)
{
    lua_pushlightuserdata(lua, (void *)bundle);
    lua_newtable(lua);
    lua_pushcclosure(lua, require_library, 2);
    lua_setglobal(lua, "require");
}

bool bundle_is_valid(json_t *files)
{
    const char *path;
    json_t *text;

    json_object_foreach (files, path, text) {
        if (!json_is_string(text)) {
            return false;
        }
    }
    return json_object_size(files) > 0;
}
