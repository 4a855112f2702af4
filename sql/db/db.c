#include "sql/db/db.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "sql/db/query.h"

enum { DEFAULT_PATIENCE_MS = 5000 };

struct compiled {
    const char *sql;
    sqlite3_stmt *statement;
};

struct db {
    sqlite3 *handle;
    char *path;
    int depth; /* of open transactions */
    struct compiled *compiled;
    size_t compiled_count;
    size_t compiled_capacity;
};

void db_expect_many_threads(void)
{
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

sqlite3 *db_handle(struct db *db)
{
    return db->handle;
}

bool db_fail(struct db *db, struct error *err)
{
    switch (sqlite3_errcode(db->handle)) {
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
        return FAIL(err, ERROR_UNAVAILABLE, "database_busy", "%s is locked by another program",
                    db->path);
    case SQLITE_FULL:
        return FAIL(err, ERROR_UNAVAILABLE, "disk_full",
                    "the disk that holds %s is full; make room before stopping the server",
                    db->path);
    case SQLITE_IOERR:
        return FAIL(err, ERROR_UNAVAILABLE, "disk_error", "the disk refuses %s: %s", db->path,
                    strerror(sqlite3_system_errno(db->handle)));
    case SQLITE_CONSTRAINT:
        return FAIL(err, ERROR_CONFLICT, "constraint", "%s", sqlite3_errmsg(db->handle));
    case SQLITE_CANTOPEN:
        return FAIL(err, ERROR_UNAVAILABLE, "database_not_ready", "cannot open %s: %s", db->path,
                    strerror(sqlite3_system_errno(db->handle)));
    default:
        return FAIL(err, ERROR_INTERNAL, "database_error", "%s: %s", db->path,
                    sqlite3_errmsg(db->handle));
    }
}

sqlite3_stmt *db_statement(struct db *db, const char *sql)
{
    sqlite3_stmt *statement;

    for (size_t i = 0; i < db->compiled_count; i++) {
        if (db->compiled[i].sql == sql && !sqlite3_stmt_busy(db->compiled[i].statement)) {
            return db->compiled[i].statement;
        }
    }
    if (sqlite3_prepare_v3(db->handle, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL)) {
        return NULL;
    }
    db->compiled = memory_grow(db->compiled, &db->compiled_capacity, db->compiled_count + 1,
                               sizeof *db->compiled);
    db->compiled[db->compiled_count++] = (struct compiled){ sql, statement };
    return statement;
}

static bool begin(struct db *db, const char *outermost, struct error *err)
{
    if (!db_execute(db, db->depth == 0 ? outermost : "SAVEPOINT nested", NULL, err)) {
        return false;
    }
    db->depth++;
    return true;
}

bool db_begin(struct db *db, struct error *err)
{
    /* A deferred transaction that reads and then writes fails at once if another has written. */
    return begin(db, "BEGIN IMMEDIATE", err);
}

bool db_begin_alone(struct db *db, struct error *err)
{
    return begin(db, "BEGIN EXCLUSIVE", err);
}

bool db_begin_reading(struct db *db, struct error *err)
{
    return begin(db, "BEGIN", err);
}

bool db_end(struct db *db, bool ok, struct error *err)
{
    bool nested = --db->depth > 0;

    if (ok && db_execute(db, nested ? "RELEASE nested" : "COMMIT", NULL, err)) {
        return true;
    }
    /* This fails only if SQLite has already rolled back by itself. */
    sqlite3_exec(db->handle, nested ? "ROLLBACK TO nested; RELEASE nested" : "ROLLBACK", NULL, NULL,
                 NULL);
    return false;
}

void db_set_patience(struct db *db, int patience_ms)
{
    sqlite3_busy_timeout(db->handle, patience_ms);
}

static bool run_script(struct db *db, const char *sql, struct error *err)
{
    return sqlite3_exec(db->handle, sql, NULL, NULL, NULL) == SQLITE_OK || db_fail(db, err);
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
                    db->path, (int)*version, format->migration_count);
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

static bool prepare_connection(struct db *db, const struct db_format *format, struct error *err)
{
    int access =
        format->read_only ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
    int64_t version = 0;

    if (sqlite3_open_v2(db->path, &db->handle, access | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK) {
        return db_fail(db, err);
    }
    db_set_patience(db, DEFAULT_PATIENCE_MS);
    if ((!format->is_foreign && !read_version(db, format, &version, err)) ||
        !run_script(db, format->pragmas, err)) {
        return false;
    }
    if (version < format->migration_count && format->read_only) {
        return FAIL(err, ERROR_UNAVAILABLE, "database_not_ready",
                    "%s has not been brought up to date by its writer yet", db->path);
    }
    return version == format->migration_count || migrate(db, format, err);
}

struct db *db_open(const char *path, const struct db_format *format, struct error *err)
{
    struct db *db = memory_new(1, sizeof *db);

    db->path = text_format("%s", path);
    if (!prepare_connection(db, format, err)) {
        db_close(db);
        return NULL;
    }
    return db;
}

void db_close(struct db *db)
{
    if (!db) {
        return;
    }
    for (size_t i = 0; i < db->compiled_count; i++) {
        sqlite3_finalize(db->compiled[i].statement);
    }
    sqlite3_close(db->handle);
    free(db->compiled);
    free(db->path);
    free(db);
}
