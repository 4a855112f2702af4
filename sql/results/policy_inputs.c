#include "sql/results/policy_inputs.h"

#include "core/base/memory.h"
#include "core/base/text.h"
#include "sql/db/query.h"

bool policy_inputs_load_memory(struct db *db, int64_t mission_id, char **memory, struct error *err)
{
    struct db_rows rows = db_query(db, "SELECT memory FROM policy_memory WHERE mission_id = ?",
                                   DB_VALUES(db_integer(mission_id)));

    *memory =
        db_next(&rows) && *db_text_at(&rows, 0) ? text_format("%s", db_text_at(&rows, 0)) : NULL;
    return db_finish(&rows, err);
}

bool policy_inputs_save_memory(struct db *db, int64_t mission_id, const char *memory,
                               struct error *err)
{
    return db_execute(db,
                      "REPLACE INTO policy_memory SELECT id, ? FROM mission"
                      " WHERE id = ? AND state IN ('queued', 'running')",
                      DB_VALUES(db_text(memory), db_integer(mission_id)), err);
}

/* Readings are indexed by mission, so only the running and the latest missions are searched. */
bool policy_inputs_load_readings(struct db *db, int64_t since_ms, size_t limit,
                                 struct recent_reading **readings, size_t *count, struct error *err)
{
    size_t capacity = 0;
    struct db_rows rows = db_query(
        db,
        "SELECT time, mission_id, point_id, drone_id, magnitude, unit, value, latitude, longitude,"
        "   height FROM ("
        " SELECT mission_id, point_id, time, sequence"
        " FROM measurement INDEXED BY measurement_by_mission WHERE time >= ?1 AND mission_id IN ("
        "   SELECT id FROM mission WHERE state = 'running' UNION SELECT id FROM ("
        "     SELECT id FROM mission WHERE state <> 'queued' AND hidden ISNULL"
        "     ORDER BY id DESC LIMIT 1000))"
        " ORDER BY time DESC LIMIT ?2)"
        " CROSS JOIN measurement USING (mission_id, point_id, time, sequence)"
        " ORDER BY time, mission_id, point_id, sequence",
        DB_VALUES(db_integer(since_ms), db_integer((int64_t)limit)));

    *readings = NULL;
    for (*count = 0; db_next(&rows); ++*count) {
        *readings = memory_grow(*readings, &capacity, *count + 1, sizeof **readings);

        struct recent_reading *reading = &(*readings)[*count];
        *reading = (struct recent_reading){
            .time_ms = db_integer_at(&rows, 0),
            .mission_id = db_integer_at(&rows, 1),
            .point_id = db_integer_at(&rows, 2),
            .vehicle_id = db_integer_at(&rows, 3),
            .value = db_real_at(&rows, 6),
            .place = { db_real_at(&rows, 7), db_real_at(&rows, 8) },
            .height_m = db_real_at(&rows, 9),
        };
        text_copy(reading->magnitude, sizeof reading->magnitude, db_text_at(&rows, 4));
        text_copy(reading->unit, sizeof reading->unit, db_text_at(&rows, 5));
    }
    return db_finish(&rows, err);
}
