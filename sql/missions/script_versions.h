/* Earlier texts of the user's scripts. */
#pragma once

#include "core/base/json.h"
#include "sql/db/db.h"

/* Unless it is the latest already. The oldest makes way for it after 50. */
bool script_versions_add(struct db *db, const char *path, int64_t time_ms, const char *text,
                         struct error *err);

/* [{"time", "text"}], newest first; a new reference. */
json_t *script_versions_list(struct db *db, const char *path, struct error *err);
