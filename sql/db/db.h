/* A connection to fleet.db or telemetry.db, and its transactions. Only one thread at a time may use
 * a connection. */
#pragma once

#include "core/base/error.h"

struct db;

enum { DB_LOCK_TIMEOUT_MS = 5000 }; /* unless db_set_lock_timeout changes it */

/* Call this in a multithreaded program before the first connection is opened. It turns off SQLite's
 * memory statistics, whose one lock would make all the threads wait for each other. */
void db_expect_many_threads(void);

/* Opens fleet.db, and creates or migrates it if necessary. Each db_open function returns NULL on
 * failure, and otherwise a connection for the caller to close. */
struct db *db_open_fleet(const char *path, struct error *err);

/* The same, but fails at once as "database_busy" if a writer has the file locked. The connection
 * does not wait for locks either, until db_set_lock_timeout is called. */
struct db *db_open_fleet_unless_locked(const char *path, struct error *err);

/* Opens fleet.db for one short read that ignores a writer's lock. The read sees every transaction
 * that has committed, because with a rollback journal a commit is in the file itself. It may also
 * see part of the writer's transaction: in a table that the writer is changing, it can see the new
 * rows, miss a row, or fail. */
struct db *db_open_fleet_past_locks(const char *path, struct error *err);

/* Only one connection, ingest's, may write telemetry.db. That connection also creates and migrates
 * the file. */
struct db *db_open_telemetry_to_write(const char *path, struct error *err);
struct db *db_open_telemetry_to_read(const char *path, struct error *err);

/* Opens an empty database in a nameless file, which goes when the connection is closed. */
struct db *db_open_temporary(struct error *err);

/* Moves the write-ahead log into the database, and truncates the log. The writer calls this when it
 * is idle. */
bool db_truncate_log(struct db *db, struct error *err);

void db_close(struct db *db);

/* db_begin starts a transaction that writes, and db_begin_reading one that only reads. Transactions
 * nest. End each one that has begun with db_end, which commits if `ok` and otherwise rolls back,
 * and returns whether it committed. */
bool db_begin(struct db *db, struct error *err);
bool db_begin_reading(struct db *db, struct error *err);
/* Like db_begin, but also waits for readers, so that a reader cannot make the commit fail. */
bool db_begin_exclusive(struct db *db, struct error *err);
bool db_end(struct db *db, bool ok, struct error *err);

/* How long a statement waits for another program's lock before it fails as "database_busy". */
void db_set_lock_timeout(struct db *db, int timeout_ms);
