/* A bundle is a snapshot of a script and the libraries that it names: a JSON object that maps
 * paths, such as "lib/flight.lua", to their text. Scripts run from bundles, so that the code that
 * ran can be stored, compared and run again. */
#pragma once

#include "core/base/json.h"
#include "core/script/files.h"
#include "core/script/host.h"

/* Both return a new reference. The first reads the script from the folders, and the second takes
 * the script's text from the caller. */
json_t *bundle_read(const struct script_folders *folders, const char *kind, const char *name,
                    struct error *err);
json_t *bundle_from_text(const struct script_folders *folders, const char *kind, const char *name,
                         const char *text);

/* Takes the script and its libraries from a script set or a larger bundle. Returns a new reference,
 * whose first key is `path`, or NULL if there is no such script. */
json_t *bundle_from_set(const json_t *set, const char *path);

/* Call these in a script_body, and keep the bundle alive while the script runs. The first defines
 * require("lib.NAME"). The second runs a script and pushes its result, or raises a Lua error. */
void bundle_offer_require(lua_State *lua, const json_t *bundle);
void bundle_run(lua_State *lua, const json_t *bundle, const char *kind, const char *name);

/* Whether JSON that has been read from a file has the shape of a bundle. It may be NULL. */
bool bundle_is_valid(json_t *files);
