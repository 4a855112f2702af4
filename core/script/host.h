/* A Lua 5.4 state for users' scripts: no files, processes or network, and budgets for instructions
 * and memory that hold even if a script catches their errors. */
#pragma once

#include <lauxlib.h>
#include <lua.h>

#include "core/base/error.h"
#include "core/geo/geo.h"

struct script_limits {
    long instructions; /* for each script_run, coroutines included */
    size_t memory_bytes;
};

struct script_host;

/* The same `seed` gives the same math.random. */
struct script_host *script_host_new(struct script_limits limits, lua_Integer seed);
void script_host_free(struct script_host *host);

/* All work with the state happens in a `body`, in protected mode and on a fresh budget; what must
 * outlast it goes in the registry. Whatever it raises becomes a "script_error". */
typedef void script_body(lua_State *lua, void *context);
bool script_run(struct script_host *host, script_body *body, void *context, struct error *err);

/* For use in a body: pushes the compiled text, or else the reason why not. It never raises. With a
 * `chunk_name` of "=NAME", errors begin "NAME:LINE:". */
bool script_compile(lua_State *lua, const char *chunk_name, const char *text, size_t length);

/* For use in a body: set a field of the table on top of the stack. NAN and NULL leave it nil. */
void script_set_number(lua_State *lua, const char *key, double value);
void script_set_integer(lua_State *lua, const char *key, lua_Integer value);
void script_set_boolean(lua_State *lua, const char *key, bool value);
void script_set_text(lua_State *lua, const char *key, const char *value);
void script_set_place(lua_State *lua, struct geo_point place);

/* For use in a body: read a finite number, or a place on Earth, from the table at `index`, or
 * raise. */
double script_check_field(lua_State *lua, int index, const char *key);
struct geo_point script_check_place(lua_State *lua, int index);
