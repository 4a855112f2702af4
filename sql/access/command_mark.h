/* How much of the ground's command log has reached fleet.db. */
#pragma once

#include <stdint.h>

#include "sql/db/db.h"

struct command_mark {
    int64_t database_id;    /* Random. It tells this database's commands from another database's. */
    int64_t stored_through; /* The number of the last command that is stored. */
};

bool command_mark_load(struct db *db, struct command_mark *mark, struct error *err);
bool command_mark_advance(struct db *db, int64_t stored_through, struct error *err);
