/* Finding scripts. A script is KIND/NAME.lua, such as assign/nearest.lua. */
#pragma once

#include "core/base/buffer.h"
#include "core/script/host.h"

/* Searched in this order, so that a user's file takes the place of a shipped one. */
struct script_folders {
    const char *own;
    const char *fleets; /* may be NULL */
    const char *shipped;
};

/* Appends the script's text. A script that is in no folder is ERROR_NOT_FOUND. */
bool script_read(const struct script_folders *folders, const char *kind, const char *name,
                 struct buffer *text, struct error *err);

/* For use in a body: runs the script and pushes what it returns, or raises. */
void script_run_file(lua_State *lua, const struct script_folders *folders, const char *kind,
                     const char *name);

/* For use in a body: defines require("lib.NAME"), which reaches lib/ and nothing else. */
void script_offer_require(lua_State *lua, const struct script_folders *folders);
