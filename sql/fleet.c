#include "core/base/memory.h"
#include "sql/query.h"

static const char FORMAT_1[] = {
#include "sql/fleet/001.sql.inc"
    , '\0'
};

static const char *const MIGRATIONS[] = { FORMAT_1 };

/* Several programs write this file, and SQLite before 3.51.3 can lose a commit when a checkpoint
 * of the write-ahead log races another writer. A rollback journal has no checkpoints. */
static const struct db_format FLEET_FORMAT = {
    .pragmas = "PRAGMA journal_mode = TRUNCATE; PRAGMA synchronous = FULL;"
               "PRAGMA foreign_keys = ON",
    .migrations = MIGRATIONS,
    .migration_count = COUNT_OF(MIGRATIONS),
};

struct db *db_open_fleet(const char *path, struct error *err)
{
    return db_open(path, &FLEET_FORMAT, err);
}
