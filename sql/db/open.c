#include "sql/db/open.h"

#include <stdlib.h>

#include "core/base/text.h"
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

static bool prepare_connection(struct db *db, const struct db_format *format, struct error *err)
{
    int64_t version = 0;

    if ((!format->ignores_version && !read_version(db, format, &version, err)) ||
        !run_script(db, format->pragmas, err)) {
        return false;
    }
    if (version < format->migration_count && format->read_only) {
        return FAIL(err, ERROR_UNAVAILABLE, "database_not_ready",
                    "%s has an older format; bandada-ingest updates it when it starts",
                    db_path(db));
    }
    return version == format->migration_count || migrate(db, format, err);
}

struct db *db_open(const char *path, const struct db_format *format, struct error *err)
{
    struct db *db = db_connect(path, format->read_only, err);

    if (db && !prepare_connection(db, format, err)) {
        db_close(db);
        return NULL;
    }
    return db;
}
