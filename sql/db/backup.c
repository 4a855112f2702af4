#include "sql/db/backup.h"

#include <stdlib.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/config/data_folder.h"
#include "sql/db/internal.h"
#include "sql/db/open.h"
#include "sql/db/query.h"

/* The file is neither checked nor migrated, because a backup must also work before an upgrade or
 * after a failed one. */
static struct db *open_without_migrating(const char *path, bool read_only, struct error *err)
{
    return db_open(
        path, &(struct db_format){ .pragmas = "", .read_only = read_only, .ignores_version = true },
        err);
}

/* The copy is made in one step, because a copy in several steps starts again whenever another
 * connection writes. */
static bool copy(struct db *source, const char *folder, const char *name, struct error *err)
{
    char *path = text_format("%s/%s", folder, name);
    struct db *target = open_without_migrating(path, false, err);
    sqlite3_backup *backup =
        target ? sqlite3_backup_init(db_handle(target), "main", db_handle(source), "main") : NULL;
    bool is_whole = backup && sqlite3_backup_step(backup, -1) == SQLITE_DONE;

    sqlite3_backup_finish(backup);
    bool ok = target && (is_whole || db_fail(target, err));
    db_close(target);
    free(path);
    return ok;
}

static bool take_read_lock(struct db *db, struct error *err)
{
    int64_t count;

    return db_begin_reading(db, err) &&
           db_select_integer(db, "SELECT count(*) FROM sqlite_schema", NULL, &count, err);
}

bool backup_copy_databases(const char *folder, struct error *err)
{
    bool has_telemetry = access(DATA_TELEMETRY_DB, F_OK) == 0;
    struct db *fleet = open_without_migrating(DATA_FLEET_DB, false, err);
    struct db *telemetry =
        fleet && has_telemetry ? open_without_migrating(DATA_TELEMETRY_DB, true, err) : NULL;
    /* While fleet.db is locked, no task can be added, so the copy of telemetry.db has no sample
     * whose task is missing. The lock blocks writers, so it is released before the long copy of
     * telemetry.db. */
    bool ok = fleet && (telemetry || !has_telemetry) && take_read_lock(fleet, err) &&
              (!telemetry || take_read_lock(telemetry, err)) &&
              copy(fleet, folder, DATA_FLEET_DB, err);

    db_close(fleet);
    ok = ok && (!telemetry || copy(telemetry, folder, DATA_TELEMETRY_DB, err));
    db_close(telemetry);
    return ok;
}

static bool check_integrity(struct db *db, const char *name, struct error *err)
{
    int64_t is_ok;

    return db &&
           db_select_integer(db, "SELECT quick_check = 'ok' FROM pragma_quick_check", NULL, &is_ok,
                             err) &&
           (is_ok || FAIL(err, ERROR_INVALID, "bad_backup", "its %s is damaged", name));
}

bool backup_prepare_restore(const char *folder, struct error *err)
{
    char *fleet_path = text_format("%s/" DATA_FLEET_DB, folder);
    char *telemetry_path = text_format("%s/" DATA_TELEMETRY_DB, folder);
    bool is_backup = access(fleet_path, F_OK) == 0 ||
                     FAIL(err, ERROR_INVALID, "bad_backup", "it has no " DATA_FLEET_DB);
    struct db *fleet = is_backup ? db_open_fleet(fleet_path, err) : NULL;
    struct db *telemetry = fleet ? db_open_telemetry_to_write(telemetry_path, err) : NULL;
    bool ok =
        check_integrity(telemetry, DATA_TELEMETRY_DB, err) &&
        check_integrity(fleet, DATA_FLEET_DB, err) &&
        db_execute(fleet, "UPDATE mission SET paused = TRUE WHERE state IN ('queued', 'running')",
                   NULL, err) &&
        db_execute(fleet,
                   "UPDATE vehicle SET service = 'unreleased', duty = 'parked', point_id = NULL",
                   NULL, err) &&
        db_execute(fleet, "DELETE FROM session", NULL, err) &&
        db_execute(fleet, "DELETE FROM invitation", NULL, err);

    db_close(telemetry);
    db_close(fleet);
    free(telemetry_path);
    free(fleet_path);
    return ok;
}
