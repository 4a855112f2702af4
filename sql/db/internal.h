/* The SQLite objects behind a connection. db.c implements this, for the files of sql/db alone. */
#pragma once

#include <sqlite3.h>

#include "core/base/error.h"

struct db;

/* Only opens the file: db_open also applies pragmas and migrations. Returns NULL on failure. */
struct db *db_connect(const char *path, bool read_only, struct error *err);

/* A read-only connection that takes no locks. `path` must not contain ?, # or %. */
struct db *db_connect_past_locks(const char *path, struct error *err);

sqlite3 *db_handle(struct db *db);
const char *db_path(const struct db *db);

/* Fills in *err from the connection's latest failure, and returns false. */
bool db_fail(struct db *db, struct error *err);

/* Each statement is compiled once for each connection, and is looked up by the address of `sql`,
 * so pass a literal. The connection owns the statement. Returns NULL on failure. */
sqlite3_stmt *db_statement(struct db *db, const char *sql);
