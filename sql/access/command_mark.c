#include "sql/access/command_mark.h"

#include "sql/db/query.h"

bool command_mark_load(struct db *db, struct command_mark *mark, struct error *err)
{
    struct db_rows rows =
        db_query(db, "SELECT database_id, stored_through FROM command_mark", NULL);

    *mark = (struct command_mark){ 0 };
    if (db_next(&rows)) {
        *mark = (struct command_mark){ db_integer_at(&rows, 0), db_integer_at(&rows, 1) };
    }
    return db_finish(&rows, err);
}

bool command_mark_advance(struct db *db, int64_t stored_through, struct error *err)
{
    return db_execute(db, "UPDATE command_mark SET stored_through = ?",
                      DB_VALUES(db_integer(stored_through)), err);
}
