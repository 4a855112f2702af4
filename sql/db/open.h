/* Opens a database file, sets the connection up, and applies the migrations that the file lacks. */
#pragma once

#include "sql/db/db.h"

struct db_format {
    const char *pragmas;           /* run on each new connection */
    const char *const *migrations; /* the file's user_version counts how many have been applied */
    int migration_count;
    bool read_only;       /* a read-only connection cannot create or migrate the file */
    bool ignores_version; /* for another program's file, or for a file that is only copied */
    bool never_waits;     /* for another connection's lock */
};

/* The caller closes the connection with db_close. Returns NULL on failure. */
struct db *db_open(const char *path, const struct db_format *format, struct error *err);

/* Opens a database of any format, and does not migrate it. */
struct db *db_open_as_it_is(const char *path, bool read_only, struct error *err);
