/* Records which policy scripts have planned each mission. */
#include <stdlib.h>

#include "sql/db/query.h"
#include "sql/missions/missions.h"

bool missions_add_script(struct db *db, const struct mission_script *script, int64_t *count,
                         struct error *err)
{
    char *files = json_to_text(script->files);
    char *conditions = json_to_text(script->conditions);
    const struct db_value id = db_integer(script->mission_id);
    bool ok =
        (!script->is_fallback ||
         db_execute(db, "UPDATE mission SET stood_in = TRUE WHERE id = ?", DB_VALUES(id), err)) &&
        db_execute(db,
                   "INSERT INTO mission_script (mission_id, time, policy, files, conditions)"
                   " SELECT ?1, ?2, ?3, ?4, ?5 WHERE ?4 IS NOT ("
                   "   SELECT files FROM mission_script WHERE mission_id = ?1 ORDER BY id DESC)",
                   DB_VALUES(id, db_integer(script->time_ms), db_text(script->policy),
                             db_text(files), db_text(conditions)),
                   err);

    *count = 0;
    free(files);
    free(conditions);
    return ok && (db_changes(db) == 0 ||
                  db_select_integer(db, "SELECT count(*) FROM mission_script WHERE mission_id = ?",
                                    DB_VALUES(id), count, err));
}

json_t *missions_last_script(struct db *db, const char *policy, const json_t *other_than)
{
    char *excluded = json_to_text(other_than ? other_than : json_null());
    struct db_rows rows =
        db_query(db,
                 "SELECT files FROM mission_script WHERE policy = ? AND files <> ?"
                 " AND NOT imported ORDER BY id DESC LIMIT 1",
                 DB_VALUES(db_text(policy), db_text(excluded)));
    json_t *files = db_next(&rows) ? json_loads(db_text_at(&rows, 0), 0, NULL) : NULL;
    struct error err;

    db_finish(&rows, &err);
    free(excluded);
    return files;
}
