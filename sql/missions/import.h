/* Putting back a mission that another server, or this one, has reported. */
#pragma once

#include "core/base/json.h"
#include "sql/db/db.h"

/* Stores a report, as missions_report gives it, with its tasks and their devices; all or nothing.
 * Ids are kept where they are free. A mission of the same uid is this one,
 * restored before, and is left as it is. Writes the ids that it has here into the report, as
 * "storedId" beside each missionId and taskId. */
bool mission_archive_restore(struct db *db, json_t *report, struct error *err);
