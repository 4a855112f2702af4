/* A sandboxed Lua 5.4 state for users' scripts, with no access to files, processes or the network.
 * Its budgets for instructions, memory and time hold even if a script catches the errors that they
 * raise. */
#pragma once

#include "core/base/error.h"
#include "core/script/values.h"

struct script_limits {
    long instructions; /* for each script_run */
    size_t memory_bytes;
    int processor_ms; /* for each script_run; a last resort, since it is not repeatable */
};

struct script_host;

/* The same `seed` gives the same sequence from math.random. */
struct script_host *script_host_new(struct script_limits limits, lua_Integer seed);
void script_host_free(struct script_host *host);

/* All work with the Lua state happens in a `body`, which script_run calls in protected mode with a
 * fresh budget. Values that must outlive the body go in the Lua registry. Any Lua error becomes a
 * "script_error", after which the host can only be freed. */
typedef void script_body(lua_State *lua, void *context);
bool script_run(struct script_host *host, script_body *body, void *context, struct error *err);

/* Call the remaining functions only in a body. */

/* Resumes a coroutine, and returns true if it has ended or false if it has yielded. An error in the
 * coroutine is raised again in `lua`. */
bool script_resume(lua_State *lua, lua_State *thread, int argument_count);

/* Counts work that was done in C against the budget. */
void script_charge(lua_State *lua, long instructions);

/* Pushes the compiled text, or raises a Lua error. Error messages begin "NAME.lua:LINE:". */
void script_compile(lua_State *lua, const char *name, const char *text);
