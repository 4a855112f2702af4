#include "sql/results/shots.h"

#include "sql/db/query.h"
#include "sql/db/slices.h"
#include "sql/missions/report_columns.h"

enum { PAGE_ROWS = 500 };

bool shots_add(struct db *db, uint32_t drone_id, int64_t task_id, const struct result *result,
               struct error *err)
{
    const struct mesh_shot *shot = &result->shot;
    const struct mesh_position *position = &shot->position;

    return db_execute(
        db,
        "INSERT INTO shot (mission_id, point_id, camera_id, drone_id, time, image_index, file,"
        "   latitude, longitude, altitude, height, roll, pitch, yaw, serial)"
        " SELECT ?1, ?2, (SELECT min(camera_id) FROM task_camera WHERE task_id = ?3),"
        "   ?, ?, ?, nullif(?, ''), ?, ?, ?, ?, ?, ?, ?, last_serial + 1"
        " FROM mission_point JOIN mission ON id = mission_id"
        " WHERE mission_id = ?1 AND point_id = ?2 AND hidden ISNULL ON CONFLICT DO NOTHING",
        DB_VALUES(db_integer(result->mission_id), db_integer(result->point_id), db_integer(task_id),
                  db_integer(drone_id), db_integer(shot->time_ms), db_integer(shot->image_index),
                  db_text(shot->file), db_real(position->point.latitude_deg),
                  db_real(position->point.longitude_deg), db_real(position->altitude_m),
                  db_real(position->height_m), db_real(shot->roll_deg), db_real(shot->pitch_deg),
                  db_real(shot->yaw_deg)),
        err);
}

json_t *shots_next_page(struct db *db, int64_t mission_id, struct shot_cursor *cursor,
                        struct error *err)
{
    if (!db_begin_page(db, err)) {
        return NULL;
    }
    json_t *page = db_select_json(db,
                                  "SELECT " SHOT_COLUMNS
                                  " FROM shot WHERE mission_id = ? AND (time, drone_id) > (?, ?)"
                                  " ORDER BY time, drone_id LIMIT ?",
                                  DB_VALUES(db_integer(mission_id), db_integer(cursor->time_ms),
                                            db_integer(cursor->drone_id), db_integer(PAGE_ROWS)),
                                  err);
    const json_t *last = json_array_get(page, PAGE_ROWS - 1);

    *cursor = (struct shot_cursor){ json_integer_at(last, "time"), json_integer_at(last, "droneId"),
                                    .is_at_end = !last };
    return json_keep_if(db_end_page(db, page, err), page);
}
