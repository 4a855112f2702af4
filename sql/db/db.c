#include "sql/db/db.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "sql/db/condition.h"
#include "sql/db/internal.h"

struct compiled {
    const char *sql;
    sqlite3_stmt *statement;
};

struct db {
    sqlite3 *handle;
    char *path;
    int depth; /* how many transactions are open */
    bool ignores_locks;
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

const char *db_path(const struct db *db)
{
    return db->path;
}

/* SQLite goes on using a file that has been deleted or replaced, and what it writes is then lost.
 */
static bool check_in_place(struct db *db, struct error *err)
{
    int has_moved = 0;

    if (!condition_check_present(db->path, err)) {
        return false;
    }
    sqlite3_file_control(db->handle, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
    return !has_moved ||
           FAIL(err, ERROR_UNAVAILABLE, "database_missing",
                "%s was moved or replaced while it was open; restart the server", db->path);
}

bool db_fail(struct db *db, struct error *err)
{
    int code = sqlite3_errcode(db->handle);

    /* A file that has vanished or been emptied causes all sorts of misleading errors. */
    if (code != SQLITE_CANTOPEN && code != SQLITE_NOMEM && !check_in_place(db, err)) {
        return false;
    }
    /* What looks like damage to such a connection may be a page that a writer has half written. */
    if (db->ignores_locks && (code == SQLITE_CORRUPT || code == SQLITE_NOTADB)) {
        code = SQLITE_BUSY;
    }
    switch (code) {
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
        return condition_fail_as_damaged(db->path, sqlite3_errmsg(db->handle), err);
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
        return FAIL(err, ERROR_UNAVAILABLE, "database_busy", "%s is locked by another program",
                    db->path);
    case SQLITE_FULL:
        return FAIL(err, ERROR_UNAVAILABLE, "disk_full", "the disk that holds %s is full",
                    db->path);
    case SQLITE_IOERR:
        return FAIL(err, ERROR_UNAVAILABLE, "disk_error", "the disk failed to read or write %s: %s",
                    db->path, strerror(sqlite3_system_errno(db->handle)));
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

static bool run_transaction_command(struct db *db, const char *sql, struct error *err)
{
    sqlite3_stmt *statement = db_statement(db, sql);
    bool ok = (statement && sqlite3_step(statement) == SQLITE_DONE) || db_fail(db, err);

    sqlite3_reset(statement);
    return ok;
}

static bool begin(struct db *db, const char *outermost, struct error *err)
{
    if (!run_transaction_command(db, db->depth == 0 ? outermost : "SAVEPOINT nested", err)) {
        return false;
    }
    db->depth++;
    return true;
}

bool db_begin(struct db *db, struct error *err)
{
    /* The write lock is taken at the start. A deferred transaction that reads and then writes would
     * fail without waiting if another connection had written in between. */
    return begin(db, "BEGIN IMMEDIATE", err);
}

bool db_begin_exclusive(struct db *db, struct error *err)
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

    ok = ok && (nested || sqlite3_txn_state(db->handle, NULL) != SQLITE_TXN_WRITE ||
                check_in_place(db, err));
    if (ok && run_transaction_command(db, nested ? "RELEASE nested" : "COMMIT", err)) {
        return true;
    }
    /* This fails only if SQLite has already rolled back by itself. */
    sqlite3_exec(db->handle, nested ? "ROLLBACK TO nested; RELEASE nested" : "ROLLBACK", NULL, NULL,
                 NULL);
    return false;
}

void db_set_lock_timeout(struct db *db, int timeout_ms)
{
    sqlite3_busy_timeout(db->handle, timeout_ms);
}

static struct db *connect_to(const char *path, const char *name, int access, struct error *err)
{
    struct db *db = memory_new(1, sizeof *db);

    db->path = text_format("%s", path);
    if (sqlite3_open_v2(name, &db->handle, access | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK) {
        db_fail(db, err);
        db_close(db);
        return NULL;
    }
    db_set_lock_timeout(db, DB_LOCK_TIMEOUT_MS);
    return db;
}

struct db *db_connect(const char *path, bool read_only, struct error *err)
{
    int access = read_only ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;

    return connect_to(path, path, access, err);
}

/* With "immutable", SQLite takes no lock and looks for no journal. Unlike a descriptor of our own,
 * such a connection can be closed without dropping the locks of this process's other connections.
 *
 * A commit writes the file's new size into the header before it writes the new pages. SQLite calls
 * such a file corrupt, except with writable_schema. The connection still cannot write. */
struct db *db_connect_past_locks(const char *path, struct error *err)
{
    char *uri = text_format("file:%s?immutable=1", path);
    struct db *db = connect_to(path, uri, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, err);

    if (db) {
        db->ignores_locks = true;
        sqlite3_db_config(db->handle, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, NULL);
    }
    free(uri);
    return db;
}

struct db *db_open_temporary(struct error *err)
{
    struct db *db = db_connect("", false, err);

    if (db) {
        free(db->path);
        db->path = text_format("a temporary file (in $TMPDIR, or else /var/tmp)");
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
