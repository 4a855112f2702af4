/* A script with the libraries that it names, as they were at one moment: an object of texts by
 * path, such as "lib/flight.lua". Scripts run from bundles, so what ran can be kept, compared and
 * run again. */
#pragma once

#include "core/base/json.h"
#include "core/script/files.h"
#include "core/script/host.h"

/* Both return a new reference. */
json_t *bundle_read(const struct script_folders *folders, const char *kind, const char *name,
                    struct error *err);
json_t *bundle_around(const struct script_folders *folders, const char *kind, const char *name,
                      const char *text);

/* Folds a bundle, or the lack of one, into a hash that starts as 0. */
uint32_t bundle_hash(uint32_t hash, const json_t *bundle);

/* For use in a body, while the bundle lives. The first defines require("lib.NAME"); the second runs
 * a script and pushes what it returns, or raises. */
void bundle_offer_require(lua_State *lua, const json_t *bundle);
void bundle_run(lua_State *lua, const json_t *bundle, const char *kind, const char *name);
