/* Imports a mission from a report that this server or another server exported. A new mission is
 * stored in slices, and stays hidden until import_finish. If the import is interrupted, importing
 * the mission again adds what is missing. Only one import at a time may run on a database. */
#pragma once

#include "core/base/json.h"
#include "sql/db/db.h"
#include "sql/missions/staging.h"

/* Stores a report, as missions_report gives it, with its tasks and their devices. The report's long
 * lists are in `lists`. A report that is wrong, or conflicts with the registry, changes nothing.
 *
 * Ids are kept where they are free. If a mission with the same uid exists, it is the same mission
 * and is not stored twice. The ids that the mission and its tasks have in this database are written
 * into the report, as "storedId" beside each missionId and taskId. */
bool import_store(struct db *db, json_t *report, struct staging *lists, struct error *err);

/* Call this once the mission's samples are stored too. It makes the mission visible. */
bool import_finish(struct db *db, const json_t *report, struct staging *lists, struct error *err);
