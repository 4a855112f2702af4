/* Keeps the earlier versions of the user's scripts. */
#pragma once

#include "core/base/json.h"
#include "sql/db/db.h"

/* Adds a version, unless it equals the latest version. Only the latest 50 versions are kept. */
bool script_versions_add(struct db *db, const char *path, int64_t time_ms, const char *text,
                         struct error *err);

/* Returns a new list of {"time", "text"}, newest first. */
json_t *script_versions_list(struct db *db, const char *path, struct error *err);
