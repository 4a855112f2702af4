#include "sql/db/open.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/base/text.h"
#include "sql/db/condition.h"
#include "sql/db/internal.h"
#include "sql/db/query.h"

static bool run_script(struct db *db, const char *sql, struct error *err)
{
    return sqlite3_exec(db_handle(db), sql, NULL, NULL, NULL) == SQLITE_OK || db_fail(db, err);
}

static bool read_version(struct db *db, const struct db_format *format, int64_t *version,
                         struct error *err)
{
    if (!db_select_integer(db, "PRAGMA user_version", NULL, version, err)) {
        return false;
    }
    if (*version < 0 || *version > format->migration_count) {
        return FAIL(err, ERROR_CONFLICT, "newer_database",
                    "%s has format %d, and this version of Bandada knows formats up to %d",
                    db_path(db), (int)*version, format->migration_count);
    }
    return true;
}

static bool migrate(struct db *db, const struct db_format *format, struct error *err)
{
    int64_t version = 0;

    if (!db_begin(db, err)) {
        return false;
    }
    /* Read again under the lock: another program may have just done the work. */
    bool ok = read_version(db, format, &version, err);
    for (; ok && version < format->migration_count; version++) {
        char *stamp = text_format("PRAGMA user_version = %d", (int)version + 1);
        ok = run_script(db, format->migrations[version], err) && run_script(db, stamp, err);
        free(stamp);
    }
    return db_end(db, ok, err);
}

/* Migrating a large database takes longer than other programs wait for SQLite's lock. A program
 * that migrates therefore also locks a file beside the database, and the others wait for that lock
 * without a limit. Returns the locked descriptor, or -1. */
static int lock_migration(const char *lock_path, int flags)
{
    int fd = open(lock_path, O_RDONLY | O_CLOEXEC | flags, 0644);

    if (fd >= 0) {
        flock(fd, LOCK_EX);
    }
    return fd;
}

static char *lock_path_of(const struct db *db)
{
    return text_format("%s-migration", db_path(db));
}

static bool upgrade(struct db *db, const struct db_format *format, struct error *err)
{
    char *lock_path = lock_path_of(db);
    int lock = lock_migration(lock_path, O_CREAT);
    bool ok = migrate(db, format, err);

    if (lock >= 0) {
        unlink(lock_path);
        close(lock);
    }
    free(lock_path);
    return ok;
}

/* Returns false at once if no program is migrating the database. */
static bool wait_for_migration(const struct db *db)
{
    char *lock_path = lock_path_of(db);
    int lock = lock_migration(lock_path, 0);

    free(lock_path);
    return lock >= 0 && close(lock) == 0;
}

static bool prepare_connection(struct db *db, const struct db_format *format, struct error *err)
{
    int64_t version = 0;

    if (format->ignores_version) {
        return run_script(db, format->pragmas, err);
    }
    bool was_created = condition_was_created(db_path(db));
    if (!read_version(db, format, &version, err)) {
        return false;
    }
    if (was_created && version == 0) {
        return condition_fail_as_missing(db_path(db), "is not Bandada's database", err);
    }
    if (!run_script(db, format->pragmas, err)) {
        return false;
    }
    if (version < format->migration_count && format->read_only) {
        return FAIL(err, ERROR_UNAVAILABLE, "database_not_ready",
                    "%s has an older format; bandada-ingest updates it when it starts",
                    db_path(db));
    }
    return version == format->migration_count ||
           (version == 0 ? migrate(db, format, err) : upgrade(db, format, err));
}

static bool prepare_patiently(struct db *db, const struct db_format *format, struct error *err)
{
    return prepare_connection(db, format, err) ||
           (strcmp(err->code, "database_busy") == 0 && wait_for_migration(db) &&
            prepare_connection(db, format, err));
}

struct db *db_open(const char *path, const struct db_format *format, struct error *err)
{
    struct db *db =
        condition_check_present(path, err) ? db_connect(path, format->read_only, err) : NULL;

    if (db && format->never_waits) {
        db_set_lock_timeout(db, 0);
    }
    if (db && !(format->never_waits ? prepare_connection : prepare_patiently)(db, format, err)) {
        db_close(db);
        return NULL;
    }
    if (db && !format->ignores_version) {
        condition_note_created(path);
    }
    return db;
}

struct db *db_open_as_it_is(const char *path, bool read_only, struct error *err)
{
    return db_open(
        path, &(struct db_format){ .pragmas = "", .read_only = read_only, .ignores_version = true },
        err);
}
