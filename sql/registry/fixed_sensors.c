#include "sql/registry/fixed_sensors.h"

#include <stdlib.h>

#include "core/base/memory.h"
#include "sql/db/query.h"

struct fixed_sensor {
    int64_t sensor_id;
    int64_t task_id; /* 0 for the sensor's own place, which holds in every other task */
    struct sensor_place place;
};

void fixed_sensors_release(struct fixed_sensors *sensors)
{
    for (size_t i = 0; i < sensors->count; i++) {
        json_decref(sensors->items[i].place.former);
    }
    free(sensors->items);
    *sensors = (struct fixed_sensors){ 0 };
}

bool fixed_sensors_load(struct db *db, struct fixed_sensors *sensors, struct error *err)
{
    struct db_rows rows =
        db_query(db,
                 "SELECT id, 0, latitude, longitude, height, former_places FROM sensor"
                 " WHERE latitude NOTNULL OR former_places NOTNULL"
                 " UNION ALL SELECT sensor_id, task_id, latitude, longitude, height, former_places"
                 " FROM imported_sensor_place ORDER BY 1, 2",
                 NULL);
    struct fixed_sensors loaded = { 0 };
    size_t capacity = 0;

    while (db_next(&rows)) {
        const char *former = db_text_at(&rows, 5);
        loaded.items = memory_grow(loaded.items, &capacity, loaded.count + 1, sizeof *loaded.items);
        loaded.items[loaded.count++] = (struct fixed_sensor){
            .sensor_id = db_integer_at(&rows, 0),
            .task_id = db_integer_at(&rows, 1),
            .place.point = { db_real_at(&rows, 2), db_real_at(&rows, 3) },
            .place.height_m = db_real_at(&rows, 4),
            .place.former = *former ? json_loads(former, 0, NULL) : NULL,
        };
    }
    if (!db_finish(&rows, err)) {
        fixed_sensors_release(&loaded);
        return false;
    }
    fixed_sensors_release(sensors);
    *sensors = loaded;
    return true;
}

static int compare_ids(const void *left, const void *right)
{
    const struct fixed_sensor *a = left;
    const struct fixed_sensor *b = right;
    int64_t difference =
        a->sensor_id != b->sensor_id ? a->sensor_id - b->sensor_id : a->task_id - b->task_id;

    return (difference > 0) - (difference < 0);
}

static const struct fixed_sensor *find(const struct fixed_sensors *sensors, int64_t sensor_id,
                                       int64_t task_id)
{
    const struct fixed_sensor key = { .sensor_id = sensor_id, .task_id = task_id };

    return sensors->count ? bsearch(&key, sensors->items, sensors->count, sizeof key, compare_ids)
                          : NULL;
}

const struct sensor_place *fixed_sensors_find(const struct fixed_sensors *sensors,
                                              const struct stream_name *stream)
{
    const struct fixed_sensor *found = find(sensors, stream->source_id, stream->task_id);

    found = found ? found : find(sensors, stream->source_id, 0);
    return found ? &found->place : NULL;
}

bool fixed_sensors_keep_imported(struct db *db, int64_t task_id, bool is_new_task,
                                 const struct device *sensor, struct error *err)
{
    static const char sql[] =
        "REPLACE INTO imported_sensor_place SELECT ?1, ?2, ?3, ?4, ?5, ?6 FROM sensor WHERE id = ?2"
        " AND iif(?7, (latitude, longitude, height, former_places) IS NOT (?3, ?4, ?5, ?6),"
        "  json_array_length(?6) > json_array_length(coalesce("
        "   (SELECT coalesce(former_places, '[]') FROM imported_sensor_place"
        "    WHERE task_id = ?1 AND sensor_id = ?2), former_places, '[]')))";
    const struct sensor_place *place = &sensor->place;
    char *former = json_array_size(place->former) ? json_to_text(place->former) : NULL;
    bool ok = db_execute(db, sql,
                         DB_VALUES(db_integer(task_id), db_integer(sensor->id),
                                   db_real(place->point.latitude_deg),
                                   db_real(place->point.longitude_deg), db_real(place->height_m),
                                   db_text(former), db_integer(is_new_task)),
                         err);

    free(former);
    return ok;
}
