/* The two database files: their migrations, and how a connection to each is set up. */
#include "core/base/memory.h"
#include "sql/db/internal.h"
#include "sql/db/open.h"

static const char FLEET_1[] = {
#include "sql/schema/fleet/001.sql.inc"
    , '\0'
};

static const char TELEMETRY_1[] = {
#include "sql/schema/telemetry/001.sql.inc"
    , '\0'
};

static const char *const FLEET_MIGRATIONS[] = { FLEET_1 };
static const char *const TELEMETRY_MIGRATIONS[] = { TELEMETRY_1 };

/* Several programs write this file, and SQLite before 3.51.3 can lose a commit when a checkpoint
 * of the write-ahead log races another writer. A rollback journal has no checkpoints. */
struct db *db_open_fleet(const char *path, struct error *err)
{
    static const struct db_format format = {
        .pragmas = "PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = FULL;"
                   "PRAGMA foreign_keys = ON",
        .migrations = FLEET_MIGRATIONS,
        .migration_count = COUNT_OF(FLEET_MIGRATIONS),
    };

    return db_open(path, &format, err);
}

/* An ordinary checkpoint gives way to readers, and a steady run of them would let the log grow for
 * ever. Well past its usual size, we wait the moment that ours need to finish. */
static int checkpoint(void *context, sqlite3 *handle, const char *name, int log_pages)
{
    enum { USUAL_LOG_PAGES = 8000, INSIST_LOG_PAGES = 10000 };
    static int refused_at_pages; /* by a backup, which reads for longer than is worth waiting */
    bool insist = log_pages >= INSIST_LOG_PAGES + refused_at_pages;

    (void)context;
    if (log_pages < USUAL_LOG_PAGES) {
        refused_at_pages = 0;
    } else if (sqlite3_wal_checkpoint_v2(
                   handle, name, insist ? SQLITE_CHECKPOINT_RESTART : SQLITE_CHECKPOINT_PASSIVE,
                   NULL, NULL) == SQLITE_BUSY &&
               insist) {
        refused_at_pages = log_pages;
    }
    return SQLITE_OK;
}

struct db *db_open_telemetry_to_write(const char *path, struct error *err)
{
    static const struct db_format format = {
        .pragmas = "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;"
                   "PRAGMA synchronous = FULL; PRAGMA secure_delete = OFF;"
                   "PRAGMA cache_size = -3000;"
                   "PRAGMA journal_size_limit = 33554432",
        .migrations = TELEMETRY_MIGRATIONS,
        .migration_count = COUNT_OF(TELEMETRY_MIGRATIONS),
    };
    struct db *db = db_open(path, &format, err);

    if (db) {
        sqlite3_wal_hook(db_handle(db), checkpoint, NULL);
    }
    return db;
}

/* Read-only, so that closing it never checkpoints beside the writer. */
struct db *db_open_telemetry_to_read(const char *path, struct error *err)
{
    static const struct db_format format = {
        .pragmas = "PRAGMA cache_size = -1000",
        .migration_count = COUNT_OF(TELEMETRY_MIGRATIONS),
        .read_only = true,
    };

    return db_open(path, &format, err);
}

bool db_empty_log(struct db *db, struct error *err)
{
    return sqlite3_wal_checkpoint_v2(db_handle(db), NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL) ==
               SQLITE_OK ||
           db_fail(db, err);
}
