#include "sql/telemetry/arrivals.h"

#include "sql/db/query.h"

bool arrivals_range(struct db *db, int64_t *oldest, int64_t *newest, struct error *err)
{
    struct db_rows rows =
        db_query(db, "SELECT (SELECT min(id) FROM arrival), (SELECT max(id) FROM arrival)", NULL);
    bool found = db_next(&rows);

    *oldest = found ? db_integer_at(&rows, 0) : 0;
    *newest = found ? db_integer_at(&rows, 1) : 0;
    return db_finish(&rows, err);
}

bool arrivals_visit(struct db *db, int64_t after, int64_t through, arrival_visitor *visit,
                    void *context, struct error *err)
{
    struct db_rows rows = db_query(
        db,
        "SELECT arrival.id, time, stream_id, rank, mission_id, task_id, kind, source_id,"
        " members, drone_id FROM arrival CROSS JOIN stream ON stream.id = arrival.stream_id"
        " CROSS JOIN sample USING (stream_id, time, rank)"
        " WHERE arrival.id > ? AND arrival.id <= ? ORDER BY arrival.id",
        DB_VALUES(db_integer(after), db_integer(through)));

    for (bool wanted = true; wanted && db_next(&rows);) {
        struct arrival arrival = {
            .number = db_integer_at(&rows, 0),
            .drone_id = db_integer_at(&rows, 9),
            .sample.key = { db_integer_at(&rows, 1), db_integer_at(&rows, 2),
                            db_integer_at(&rows, 3) },
            .sample.stream = { db_integer_at(&rows, 4), db_integer_at(&rows, 5),
                               (enum stream_kind)db_integer_at(&rows, 6), db_integer_at(&rows, 7) },
        };
        arrival.sample.packed = db_blob_at(&rows, 8, &arrival.sample.packed_length);
        wanted = visit(context, &arrival);
    }
    return db_finish(&rows, err);
}

/* The newest arrival is always kept, because SQLite would number an empty table from 1 again. */
bool arrivals_trim(struct db *db, int64_t kept, struct error *err)
{
    return db_execute(db,
                      "DELETE FROM arrival WHERE id <= (SELECT max(id) FROM arrival) - max(?, 1)",
                      DB_VALUES(db_integer(kept)), err);
}
