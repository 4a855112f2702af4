#include "sql/missions/script_versions.h"

#include "sql/db/query.h"

#define NEWEST_FIRST " FROM script_version WHERE path = ?1 ORDER BY id DESC"

bool script_versions_add(struct db *db, const char *path, int64_t time_ms, const char *text,
                         struct error *err)
{
    return db_execute(db,
                      "INSERT INTO script_version (path, time, text) SELECT ?1, ?2, ?3"
                      " WHERE ?3 IS NOT (SELECT text" NEWEST_FIRST ")",
                      DB_VALUES(db_text(path), db_integer(time_ms), db_text(text)), err) &&
           db_execute(db,
                      "DELETE FROM script_version WHERE id IN (SELECT id" NEWEST_FIRST
                      " LIMIT -1 OFFSET 50)",
                      DB_VALUES(db_text(path)), err);
}

json_t *script_versions_list(struct db *db, const char *path, struct error *err)
{
    return db_select_json(db, "SELECT time, text" NEWEST_FIRST, DB_VALUES(db_text(path)), err);
}
