#include "sql/db/backup.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/config/data_folder.h"
#include "sql/db/condition.h"
#include "sql/db/integrity.h"
#include "sql/db/internal.h"
#include "sql/db/open.h"
#include "sql/db/query.h"
#include "sql/db/snapshot.h"

/* The copy is made in one step, because a copy in several steps starts again whenever another
 * connection writes. */
static bool copy_telemetry(struct db *source, const char *path, struct error *err)
{
    struct db *target = db_open_as_it_is(path, false, err);
    sqlite3_backup *backup =
        target ? sqlite3_backup_init(db_handle(target), "main", db_handle(source), "main") : NULL;
    bool is_whole = backup && sqlite3_backup_step(backup, -1) == SQLITE_DONE;

    sqlite3_backup_finish(backup);
    bool ok = target && (is_whole || db_fail(target, err));
    db_close(target);
    return ok;
}

/* The read of telemetry.db begins while fleet.db is locked and no task can be added. The copy of
 * telemetry.db therefore has no sample whose task is missing. */
static bool copy_fleet(struct db *source, const char *path, struct db *telemetry, struct error *err)
{
    int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

    if (fd < 0) {
        return FAIL_ERRNO(err, "cannot create %s", path);
    }
    bool ok = snapshot_take(source, fd, telemetry, err);
    close(fd);
    return ok;
}

static bool reset_flight_state(struct db *fleet, struct error *err)
{
    return db_execute(fleet,
                      "UPDATE mission SET paused = TRUE WHERE state IN ('queued', 'running')", NULL,
                      err) &&
           db_execute(fleet,
                      "UPDATE vehicle SET service = 'unreleased', duty = 'parked', point_id = NULL",
                      NULL, err) &&
           db_execute(fleet, "DELETE FROM session", NULL, err) &&
           db_execute(fleet, "DELETE FROM invitation", NULL, err);
}

static bool read_format(struct db *db, int64_t *format, struct error *err)
{
    return db && db_select_integer(db, "PRAGMA user_version", NULL, format, err);
}

/* Makes a restore's changes and rolls them back. A copy of another format is left for its own
 * version of Bandada to restore. */
static bool rehearse_restore(struct db *fleet, struct error *err)
{
    struct db *model = db_open_fleet(":memory:", err);
    int64_t own_format = 0;
    int64_t format = 0;
    bool ok = read_format(model, &own_format, err) && read_format(fleet, &format, err) &&
              (format > 0 || FAIL(err, ERROR_NOT_FOUND, "no_data", DATA_FLEET_DB " holds no data"));

    db_close(model);
    if (!ok || format != own_format) {
        return ok;
    }
    if (!db_begin(fleet, err)) {
        return false;
    }
    ok = reset_flight_state(fleet, err);
    db_end(fleet, false, err);
    return ok;
}

/* The copies are faithful, so damage in a copy is reported as damage to the server's database. */
static bool check_copies(const char *fleet_path, const char *telemetry_path, struct error *err)
{
    struct db *fleet = db_open_as_it_is(fleet_path, false, err);
    bool ok = fleet && integrity_check(fleet, DATA_FLEET_DB, err) && rehearse_restore(fleet, err);
    struct db *telemetry =
        ok && telemetry_path ? db_open_as_it_is(telemetry_path, false, err) : NULL;

    ok = ok &&
         (!telemetry_path || (telemetry && integrity_check(telemetry, DATA_TELEMETRY_DB, err)));
    db_close(telemetry);
    db_close(fleet);
    return ok;
}

/* Nothing is migrated, because a backup must also work before an upgrade or after a failed one. */
bool backup_copy_databases(const char *folder, struct error *err)
{
    char *fleet_path = text_format("%s/" DATA_FLEET_DB, folder);
    char *telemetry_path = text_format("%s/" DATA_TELEMETRY_DB, folder);
    bool has_telemetry =
        condition_was_created(DATA_TELEMETRY_DB) || access(DATA_TELEMETRY_DB, F_OK) == 0;
    struct db *fleet = db_open_as_it_is(DATA_FLEET_DB, false, err);
    struct db *telemetry =
        fleet && has_telemetry ? db_open_as_it_is(DATA_TELEMETRY_DB, true, err) : NULL;
    bool ok = fleet && (telemetry || !has_telemetry) &&
              copy_fleet(fleet, fleet_path, telemetry, err) &&
              (!telemetry || copy_telemetry(telemetry, telemetry_path, err));

    db_close(telemetry);
    db_close(fleet);
    ok = ok && check_copies(fleet_path, has_telemetry ? telemetry_path : NULL, err);
    free(telemetry_path);
    free(fleet_path);
    return ok;
}

bool backup_prepare_restore(const char *folder, struct error *err)
{
    char *fleet_path = text_format("%s/" DATA_FLEET_DB, folder);
    char *telemetry_path = text_format("%s/" DATA_TELEMETRY_DB, folder);
    struct stat status;
    bool is_backup = (stat(fleet_path, &status) == 0 && status.st_size > 0) ||
                     FAIL(err, ERROR_INVALID, "bad_backup", "it has no " DATA_FLEET_DB);
    struct db *fleet = is_backup ? db_open_fleet(fleet_path, err) : NULL;
    struct db *telemetry = fleet ? db_open_telemetry_to_write(telemetry_path, err) : NULL;
    bool ok = telemetry && integrity_check(telemetry, telemetry_path, err) &&
              integrity_check(fleet, fleet_path, err) && reset_flight_state(fleet, err);

    db_close(telemetry);
    db_close(fleet);
    free(telemetry_path);
    free(fleet_path);
    return ok;
}
