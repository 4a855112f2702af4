#include "sql/results/readings.h"

#include "core/base/memory.h"
#include "core/base/text.h"
#include "sql/db/query.h"
#include "sql/missions/missions.h"
#include "sql/registry/equipment.h"

#define KEY_VALUES(key)                                                                            \
    db_integer((key).mission_id), db_integer((key).point_id), db_integer((key).time_ms),           \
        db_integer((key).sequence)

#define HAS_KEY "(mission_id, point_id, time, sequence) = (?1, ?2, ?3, ?4)"

/* The message that the next reading may join. */
struct open_message {
    struct reading_key key;
    int64_t sensor_id;
    uint32_t count;
};

/* Only the first reading of a message waits to be delivered. */
static bool insert_reading(struct db *db, struct reading_key key, uint32_t drone_id,
                           int64_t sensor_id, const struct mesh_reading *reading, bool is_first,
                           struct error *err)
{
    const struct mesh_position *position = &reading->position;

    return db_execute(
        db,
        "INSERT INTO measurement (mission_id, point_id, time, sequence, drone_id, sensor_id,"
        "   magnitude, value, unit, latitude, longitude, altitude, height, samples, spread, tilt,"
        "   delivered, serial)"
        " SELECT ?1, ?2, ?3, ?4, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, last_serial + 1"
        " FROM mission_point JOIN mission ON id = mission_id"
        " WHERE mission_id = ?1 AND point_id = ?2 AND hidden ISNULL ON CONFLICT DO NOTHING",
        DB_VALUES(KEY_VALUES(key), db_integer(drone_id), db_optional(sensor_id),
                  db_text(reading->magnitude), db_real(reading->value), db_text(reading->unit),
                  db_real(position->point.latitude_deg), db_real(position->point.longitude_deg),
                  db_real(position->altitude_m), db_real(position->height_m),
                  db_optional(reading->sample_count), db_real(reading->spread),
                  db_real(reading->tilt_deg), db_integer(!is_first)),
        err);
}

static bool may_join(const struct open_message *message, struct reading_key key, int64_t sensor_id)
{
    return message->count > 0 && message->count < READING_MESSAGE_MAX_VALUES &&
           message->key.mission_id == key.mission_id && message->key.point_id == key.point_id &&
           message->key.time_ms == key.time_ms && message->sensor_id == sensor_id &&
           message->key.sequence + message->count == key.sequence;
}

bool readings_add(struct db *db, uint32_t drone_id, const struct result *results, size_t count,
                  struct reading_key *added, size_t *added_count, struct error *err)
{
    struct open_message message = { 0 };

    *added_count = 0;
    for (const struct result *result = results; result < results + count; result++) {
        if (result->kind != RESULT_READING) {
            continue;
        }
        const struct mesh_reading *reading = &result->reading;
        const struct reading_key key = { result->mission_id, result->point_id, reading->time_ms,
                                         reading->sequence };
        int64_t sensor_id = 0;
        if (!equipment_find_sensor(db, drone_id, key.mission_id, reading->magnitude, &sensor_id,
                                   err)) {
            return false;
        }
        bool joins = may_join(&message, key, sensor_id);
        if (!insert_reading(db, key, drone_id, sensor_id, reading, !joins, err)) {
            return false;
        }
        if (db_changes(db) == 0) {
            continue;
        }
        if (!joins) {
            message = (struct open_message){ key, sensor_id, .count = 1 };
            added[(*added_count)++] = key;
        } else if (!db_execute(db, "UPDATE measurement SET message_size = ?5 WHERE " HAS_KEY,
                               DB_VALUES(KEY_VALUES(message.key), db_integer(++message.count)),
                               err)) {
            return false;
        }
    }
    return true;
}

/* The rows of format 1 name no sensor, because a vehicle then had only one. */
#define SENSOR_OF_ROW                                                                              \
    "coalesce(sensor_id, (SELECT sensor_id FROM vehicle WHERE drone_id = measurement.drone_id))"

#define TASK_OF_ROW                                                                                \
    "(SELECT min(id) FROM task WHERE mission_id = measurement.mission_id"                          \
    " AND +drone_id = measurement.drone_id)"

#define HAS_STREAM TASK_OF_ROW " NOTNULL AND " SENSOR_OF_ROW " NOTNULL"

bool readings_load_message(struct db *db, struct reading_key key, struct reading_message *message,
                           struct error *err)
{
    struct db_rows rows = db_query(
        db,
        "SELECT " TASK_OF_ROW ", " SENSOR_OF_ROW ", sequence, value, latitude, longitude, height,"
        " altitude, magnitude, unit, samples, spread, tilt FROM measurement"
        " WHERE (mission_id, point_id, time) = (?1, ?2, ?3) AND sequence >= ?4"
        "   AND sequence < ?4 + (SELECT message_size FROM measurement WHERE " HAS_KEY ")"
        "   AND " HAS_STREAM " ORDER BY sequence",
        DB_VALUES(KEY_VALUES(key)));

    *message = (struct reading_message){ .key = key };
    while (message->count < READING_MESSAGE_MAX_VALUES && db_next(&rows)) {
        struct mesh_reading *reading = &message->readings[message->count++];
        message->task_id = db_integer_at(&rows, 0);
        message->sensor_id = db_integer_at(&rows, 1);
        *reading = (struct mesh_reading){
            .time_ms = key.time_ms,
            .sequence = (uint32_t)db_integer_at(&rows, 2),
            .value = db_real_at(&rows, 3),
            .position = { { db_real_at(&rows, 4), db_real_at(&rows, 5) },
                          db_real_at(&rows, 6),
                          db_real_at(&rows, 7) },
            .sample_count = (uint32_t)db_integer_at(&rows, 10),
            .spread = db_real_at(&rows, 11),
            .tilt_deg = db_real_at(&rows, 12),
        };
        text_copy(reading->magnitude, sizeof reading->magnitude, db_text_at(&rows, 8));
        text_copy(reading->unit, sizeof reading->unit, db_text_at(&rows, 9));
    }
    return db_finish(&rows, err);
}

bool readings_load_undelivered(struct db *db, size_t limit, struct reading_message **messages,
                               size_t *count, struct error *err)
{
    size_t capacity = 0;
    bool ok = true;
    struct db_rows rows = db_query(db,
                                   "SELECT mission_id, point_id, time, sequence"
                                   " FROM measurement INDEXED BY measurement_undelivered"
                                   " WHERE NOT delivered AND " HAS_STREAM " LIMIT ?",
                                   DB_VALUES(db_integer((int64_t)limit)));

    *messages = NULL;
    for (*count = 0; ok && db_next(&rows); ++*count) {
        const struct reading_key key = { db_integer_at(&rows, 0), db_integer_at(&rows, 1),
                                         db_integer_at(&rows, 2),
                                         (uint32_t)db_integer_at(&rows, 3) };
        *messages = memory_grow(*messages, &capacity, *count + 1, sizeof **messages);
        ok = readings_load_message(db, key, &(*messages)[*count], err);
    }
    return db_finish(&rows, err) && ok;
}

bool readings_mark_delivered(struct db *db, struct reading_key key, struct error *err)
{
    return db_execute(db, "UPDATE measurement SET delivered = TRUE WHERE " HAS_KEY,
                      DB_VALUES(KEY_VALUES(key)), err);
}
