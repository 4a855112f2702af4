/* A connection to one of the two databases. It belongs to one thread at a time. */
#pragma once

#include "core/base/error.h"

struct db;

/* For a program with many threads, before any opens one: SQLite's tally of its memory is one lock
 * that they would all queue for. */
void db_expect_many_threads(void);

/* Opens fleet.db, creating it or bringing its format up to date. */
struct db *db_open_fleet(const char *path, struct error *err);

/* telemetry.db has one writer, which creates it; all other connections only read. */
struct db *db_open_telemetry_to_write(const char *path, struct error *err);
struct db *db_open_telemetry_to_read(const char *path, struct error *err);

/* For the writer, in a quiet moment: moves its log into the database and gives back the space. */
bool db_empty_log(struct db *db, struct error *err);

void db_close(struct db *db);

/* A transaction that writes, or one that only reads from one snapshot. They nest. Each one that
 * began is ended with db_end, which commits if `ok`, and returns whether all went well. */
bool db_begin(struct db *db, struct error *err);
bool db_begin_reading(struct db *db, struct error *err);
/* One that also waits for readers, so that its commit cannot fail on their account. */
bool db_begin_alone(struct db *db, struct error *err);
bool db_end(struct db *db, bool ok, struct error *err);

/* How long a statement waits for another program's lock before it fails as "database_busy". */
void db_set_patience(struct db *db, int patience_ms);
