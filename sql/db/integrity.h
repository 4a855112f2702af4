/* Searches the databases for damage. Damage fails as "database_damaged", and is noted for /health.
 * A full check that finds no damage removes the note. */
#pragma once

#include "sql/db/db.h"

/* Checks every page and index, in one read transaction. Damage is reported as that of `path`. */
bool integrity_check(struct db *db, const char *path, struct error *err);

/* These check a database in the working directory, while the server may be writing it. */

/* Checks a copy of fleet.db in full. `unlocked` is called once the copy is made, after which the
 * check cannot hold up another program. */
bool integrity_check_fleet(void (*unlocked)(void), struct error *err);

/* A full check is one long read, during which the write-ahead log grows. A gentle check reads the
 * samples in short transactions with pauses, and does not check the list of free pages. */
bool integrity_check_telemetry(bool is_gentle, struct error *err);
