/* Copies fleet.db while other programs write it. A reader of a database with a rollback journal
 * blocks every writer, so almost all of the work is done without a lock. */
#pragma once

#include "sql/db/db.h"

/* Makes the empty file `copy`, which is open to read and write, a consistent copy of `source`. The
 * copy is not synced. If `companion` is not NULL, a read transaction is begun on that connection at
 * the moment that the copy shows, and is left open. */
bool snapshot_take(struct db *source, int copy, struct db *companion, struct error *err);
