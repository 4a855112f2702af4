/* Records which scripts have planned each mission, and which have flown it. */
#include <stdlib.h>
#include <string.h>

#include "core/script/bundle.h"
#include "core/script/catalog.h"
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

/* Most missions fly the same bundles, so each bundle is stored once. */
bool missions_add_flown_script(struct db *db, const struct flown_script *script, struct error *err)
{
    const char *path = json_object_iter_key(json_object_iter(script->files));
    int64_t is_known = 0;

    if (!db_select_integer(db, "SELECT 1 FROM mission WHERE id = ? AND hidden IS NOT 'deleted'",
                           DB_VALUES(db_integer(script->mission_id)), &is_known, err)) {
        return false;
    }
    if (!is_known || !path) {
        return true;
    }
    char *files = json_to_text(script->files);
    const struct script_hash hash = script_hash_of(files, strlen(files));
    const struct db_value key = db_blob(hash.bytes, sizeof hash.bytes);
    bool ok =
        db_execute(db,
                   "INSERT INTO script_bundle (hash, path, files) VALUES (?, ?, ?)"
                   " ON CONFLICT DO NOTHING",
                   DB_VALUES(key, db_text(path), db_text(files)), err) &&
        db_execute(db,
                   "INSERT INTO flown_script (mission_id, bundle_id, is_fallback, drone_id, time)"
                   " SELECT ?1, id, ?2, ?3, ?4 FROM script_bundle WHERE hash = ?5"
                   " ON CONFLICT DO NOTHING",
                   DB_VALUES(db_integer(script->mission_id), db_integer(script->is_fallback),
                             db_integer(script->drone_id), db_integer(script->time_ms), key),
                   err);
    free(files);
    return ok;
}

bool missions_delete_scripts(struct db *db, int64_t mission_id, struct error *err)
{
    const struct db_value *id = DB_VALUES(db_integer(mission_id));

    return db_execute(db, "DELETE FROM mission_script WHERE mission_id = ?", id, err) &&
           db_execute(db, "DELETE FROM flown_script WHERE mission_id = ?", id, err) &&
           db_execute(db,
                      "DELETE FROM script_bundle WHERE NOT EXISTS ("
                      " SELECT 1 FROM flown_script WHERE bundle_id = script_bundle.id)",
                      NULL, err);
}

/* A program that has rewritten the export may have sorted the files, so the script is put first. */
static bool restore_flown_script(struct db *db, int64_t mission_id, const json_t *entry,
                                 struct error *err)
{
    const json_t *drone_ids = json_object_get(entry, "droneIds");
    const char *path = json_text_at(entry, "script");
    json_t *files = json_object_get(entry, "files");
    struct flown_script script = {
        .mission_id = mission_id,
        .time_ms = json_integer_at(entry, "time"),
        .files = json_pack("{s:O}", path, json_object_get(files, path)),
        .is_fallback = json_is_true(json_object_get(entry, "fallback")),
    };
    bool ok = (script.files && bundle_is_valid(files) && json_array_size(drone_ids) > 0) ||
              FAIL(err, ERROR_INVALID, "bad_export",
                   "each of its vehicleScripts needs a script, droneIds and files");

    json_object_update_missing(script.files, files);
    for (size_t i = 0; ok && i < json_array_size(drone_ids); i++) {
        ok = json_to_id(json_array_get(drone_ids, i), "a script's drone", &script.drone_id, err) &&
             missions_add_flown_script(db, &script, err);
    }
    json_decref(script.files);
    return ok;
}

bool missions_restore_flown_scripts(struct db *db, int64_t mission_id, const json_t *scripts,
                                    struct error *err)
{
    bool ok = true;

    for (size_t i = 0; ok && i < json_array_size(scripts); i++) {
        ok = restore_flown_script(db, mission_id, json_array_get(scripts, i), err);
    }
    return ok;
}

json_t *missions_flown_scripts(struct db *db, int64_t mission_id, bool has_texts, struct error *err)
{
    json_t *scripts =
        db_select_json(db,
                       "SELECT began AS time, path AS script, lower(hex(hash)) AS hash,"
                       " CAST(drone_ids AS BLOB) AS droneIds,"
                       " is_fallback AS fallback,"
                       " iif(?2, CAST(files AS BLOB), NULL) AS files FROM ("
                       "   SELECT bundle_id, is_fallback, min(time) AS began,"
                       "   json_group_array(drone_id) AS drone_ids"
                       "   FROM flown_script WHERE mission_id = ?1 GROUP BY bundle_id, is_fallback)"
                       " JOIN script_bundle ON id = bundle_id ORDER BY began, path",
                       DB_VALUES(db_integer(mission_id), db_integer(has_texts)), err);

    for (size_t i = 0; i < json_array_size(scripts); i++) {
        json_t *script = json_array_get(scripts, i);
        json_attach(script, "fallback", json_boolean(json_integer_at(script, "fallback")));
    }
    return scripts;
}
