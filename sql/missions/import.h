/* Imports a mission from a report that this server or another server exported. */
#pragma once

#include "core/base/json.h"
#include "sql/db/db.h"

/* Stores a report, as missions_report gives it, with its tasks and their devices; all or nothing.
 * Ids are kept where they are free. If a mission with the same uid exists, it is the same mission
 * and is not stored twice. The ids that the mission and its tasks have in this database are written
 * into the report, as "storedId" beside each missionId and taskId. */
bool missions_import(struct db *db, json_t *report, struct error *err);
