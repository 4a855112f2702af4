/* Opens fleet.db and telemetry.db: lists their migrations, and sets up a connection to each. db.h
 * declares these functions. */
#include "core/base/memory.h"
#include "sql/db/internal.h"
#include "sql/db/open.h"

static const char FLEET_1[] = {
#include "sql/schema/fleet/001.sql.inc"
    , '\0'
};

static const char FLEET_2[] = {
#include "sql/schema/fleet/002.sql.inc"
    , '\0'
};

static const char TELEMETRY_1[] = {
#include "sql/schema/telemetry/001.sql.inc"
    , '\0'
};

static const char TELEMETRY_2[] = {
#include "sql/schema/telemetry/002.sql.inc"
    , '\0'
};

static const char *const FLEET_MIGRATIONS[] = { FLEET_1, FLEET_2 };
static const char *const TELEMETRY_MIGRATIONS[] = { TELEMETRY_1, TELEMETRY_2 };

/* fleet.db uses a rollback journal instead of a write-ahead log. Several programs write it, and
 * SQLite before 3.51.3 can lose a commit when a checkpoint of the log races with another writer. */
static struct db *open_fleet(const char *path, bool never_waits, struct error *err)
{
    const struct db_format format = {
        .pragmas = "PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = FULL;"
                   "PRAGMA foreign_keys = ON",
        .migrations = FLEET_MIGRATIONS,
        .migration_count = COUNT_OF(FLEET_MIGRATIONS),
        .never_waits = never_waits,
    };

    return db_open(path, &format, err);
}

struct db *db_open_fleet(const char *path, struct error *err)
{
    return open_fleet(path, false, err);
}

struct db *db_open_fleet_unless_locked(const char *path, struct error *err)
{
    return open_fleet(path, true, err);
}

struct db *db_open_fleet_past_locks(const char *path, struct error *err)
{
    return db_connect_past_locks(path, err);
}

/* A passive checkpoint gives way to readers, so with constant readers the log would grow without
 * limit. Once the log is well past its usual size, the checkpoint waits for the readers, whose
 * queries are short. */
static int checkpoint(void *context, sqlite3 *handle, const char *name, int log_pages)
{
    enum { USUAL_LOG_PAGES = 8000, WAIT_AT_LOG_PAGES = 10000 };
    /* The log's size when waiting last failed. A backup reads for too long to wait for, so the next
     * wait is put off until the log has grown again. */
    static int busy_at_pages;
    bool must_wait = log_pages >= WAIT_AT_LOG_PAGES + busy_at_pages;

    (void)context;
    if (log_pages < USUAL_LOG_PAGES) {
        busy_at_pages = 0;
    } else if (sqlite3_wal_checkpoint_v2(
                   handle, name, must_wait ? SQLITE_CHECKPOINT_RESTART : SQLITE_CHECKPOINT_PASSIVE,
                   NULL, NULL) == SQLITE_BUSY &&
               must_wait) {
        busy_at_pages = log_pages;
    }
    return SQLITE_OK;
}

struct db *db_open_telemetry_to_write(const char *path, struct error *err)
{
    static const struct db_format format = {
        .pragmas = "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;"
                   "PRAGMA synchronous = FULL; PRAGMA secure_delete = OFF;"
                   "PRAGMA cache_size = -1000;"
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

/* The connection is read-only, so that closing it never runs a checkpoint that races with the
 * writer. */
struct db *db_open_telemetry_to_read(const char *path, struct error *err)
{
    static const struct db_format format = {
        .pragmas = "PRAGMA cache_size = -1000",
        .migration_count = COUNT_OF(TELEMETRY_MIGRATIONS),
        .read_only = true,
    };

    return db_open(path, &format, err);
}

bool db_truncate_log(struct db *db, struct error *err)
{
    return sqlite3_wal_checkpoint_v2(db_handle(db), NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL) ==
               SQLITE_OK ||
           db_fail(db, err);
}
