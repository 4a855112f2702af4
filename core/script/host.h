/* A Lua 5.4 state for users' scripts: no files, processes or network, and budgets for instructions,
 * memory and time that hold even if a script catches their errors. */
#pragma once

#include "core/base/error.h"
#include "core/script/values.h"

struct script_limits {
    long instructions; /* for each script_run */
    size_t memory_bytes;
    int processor_ms; /* likewise; a last resort, since it does not repeat exactly */
};

struct script_host;

/* The same `seed` gives the same math.random. */
struct script_host *script_host_new(struct script_limits limits, lua_Integer seed);
void script_host_free(struct script_host *host);

/* All work with the state happens in a `body`, in protected mode and on a fresh budget; what must
 * outlast it goes in the registry. Whatever it raises becomes a "script_error", after which the
 * host is good only for freeing. */
typedef void script_body(lua_State *lua, void *context);
bool script_run(struct script_host *host, script_body *body, void *context, struct error *err);

/* The rest are for use in a body. */

/* Resumes a coroutine: true if it has ended, and false if it has yielded. It raises its errors. */
bool script_resume(lua_State *lua, lua_State *thread, int argument_count);

/* Counts work that was done in C against the budget. */
void script_charge(lua_State *lua, long instructions);

/* Pushes the compiled text, or raises. Errors begin "NAME.lua:LINE:". */
void script_compile(lua_State *lua, const char *name, const char *text);
