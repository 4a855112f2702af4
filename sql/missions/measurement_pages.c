#include "sql/missions/measurement_pages.h"

#include "sql/db/query.h"
#include "sql/db/slices.h"

enum { PAGE_ROWS = 500, ROWS_SEARCHED = 5000 };

#define VALUES_OF(cursor)                                                                          \
    db_integer((cursor)->mission_id), db_integer((cursor)->point_id),                              \
        db_integer((cursor)->time_ms), db_integer((cursor)->sequence)

static bool find_end_of_search(struct db *db, const struct measurement_filter *filter,
                               const struct measurement_cursor *cursor,
                               struct measurement_cursor *end, struct error *err)
{
    int64_t last_mission = filter->mission_id ? filter->mission_id : INT64_MAX;
    struct db_rows rows =
        db_query(db,
                 "SELECT mission_id, point_id, time, sequence FROM measurement"
                 " WHERE (mission_id, point_id, time, sequence) > (?, ?, ?, ?) AND mission_id <= ?"
                 " ORDER BY mission_id, point_id, time, sequence LIMIT 1 OFFSET ?",
                 DB_VALUES(VALUES_OF(cursor), db_integer(last_mission), db_integer(ROWS_SEARCHED)));

    *end = (struct measurement_cursor){ last_mission, INT64_MAX, INT64_MAX, INT64_MAX,
                                        .is_at_end = true };
    if (db_next(&rows)) {
        *end = (struct measurement_cursor){ db_integer_at(&rows, 0), db_integer_at(&rows, 1),
                                            db_integer_at(&rows, 2), db_integer_at(&rows, 3),
                                            .is_at_end = false };
    }
    return db_finish(&rows, err);
}

static json_t *read_page(struct db *db, const struct measurement_filter *filter,
                         struct measurement_cursor *cursor, struct error *err)
{
    struct measurement_cursor end;

    if (!find_end_of_search(db, filter, cursor, &end, err)) {
        return NULL;
    }
    json_t *page = db_select_json(
        db,
        "SELECT mission_id AS missionId, mission.name AS missionName, point_id AS pointId,"
        " mission_point.name AS pointName, drone_id AS droneId, sensor_id AS sensorId, time,"
        " nullif(sequence, 0) AS sequence, magnitude, value, unit,"
        " samples AS sampleCount, spread, tilt,"
        " taken.latitude AS 'position.latitude', taken.longitude AS 'position.longitude',"
        " altitude AS 'position.altitude', taken.height AS 'position.height'"
        " FROM measurement AS taken"
        " CROSS JOIN mission ON id = mission_id"
        " CROSS JOIN mission_point USING (mission_id, point_id)"
        " WHERE (mission_id, point_id, time, taken.sequence) > (?1, ?2, ?3, ?4)"
        "   AND (mission_id, point_id, time, taken.sequence) <= (?5, ?6, ?7, ?8)"
        "   AND (?9 IS NULL OR point_id = ?9) AND +time BETWEEN ?10 AND ?11 AND hidden ISNULL"
        "   AND (?13 IS NULL OR magnitude = ?13)"
        " ORDER BY mission_id, point_id, time, taken.sequence LIMIT ?12",
        DB_VALUES(VALUES_OF(cursor), VALUES_OF(&end), db_optional(filter->point_id),
                  db_integer(filter->start_ms), db_integer(filter->end_ms), db_integer(PAGE_ROWS),
                  db_text(filter->magnitude)),
        err);
    const json_t *last = json_array_get(page, PAGE_ROWS - 1);

    *cursor = end;
    if (last) {
        *cursor = (struct measurement_cursor){
            json_integer_at(last, "missionId"), json_integer_at(last, "pointId"),
            json_integer_at(last, "time"), json_integer_at(last, "sequence"), .is_at_end = false
        };
    }
    return page;
}

json_t *measurement_pages_next(struct db *db, const struct measurement_filter *filter,
                               struct measurement_cursor *cursor, struct error *err)
{
    if (!cursor->mission_id) {
        cursor->mission_id = filter->mission_id;
    }
    if (!db_begin_page(db, err)) {
        return NULL;
    }
    json_t *page = read_page(db, filter, cursor, err);
    return json_keep_if(db_end_page(db, page, err), page);
}
