/* Copies the points, results and events of an import from staging.h into fleet.db, in slices.
 * Only what is missing is added, because an import may be repeated, and because a later export of a
 * mission may follow an earlier export. */
#pragma once

#include "sql/missions/staging.h"

/* Matches mission ?1 if it was imported before it had ended. A mission that was really aborted has
 * a finishing time. */
#define IS_CUT_SHORT "id = ?1 AND state = 'aborted' AND finished_at ISNULL"

struct import_target {
    struct db *db;
    int64_t mission_id;
    const char *uid;
};

/* Copies everything but the latest events. */
bool import_lists_copy(const struct import_target *target, struct staging *lists,
                       struct error *err);

/* Copies the latest events. Call this in the transaction that makes the mission visible, so that
 * /events, which passes over hidden missions, announces the mission. */
bool import_lists_finish(const struct import_target *target, struct staging *lists,
                         struct error *err);
