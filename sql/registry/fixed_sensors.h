/* The places of all the fixed sensors, loaded at once, for placing many readings. */
#pragma once

#include "core/formats/registry.h"
#include "core/telemetry/topic.h"
#include "sql/db/db.h"

/* A zeroed list is empty. */
struct fixed_sensors {
    struct fixed_sensor *items;
    size_t count;
};

/* Replaces the list. After a failure, the list is as it was. */
bool fixed_sensors_load(struct db *db, struct fixed_sensors *sensors, struct error *err);
void fixed_sensors_release(struct fixed_sensors *sensors);

/* Returns NULL if the stream's sensor has never had a place. */
const struct sensor_place *fixed_sensors_find(const struct fixed_sensors *sensors,
                                              const struct stream_name *stream);

/* Keeps the place that an imported task gives its sensor, if the registered sensor of that id has
 * another. The id may stand for different instruments on the two servers. A task that was
 * here before keeps its place, unless the export knows of more moves. */
bool fixed_sensors_keep_imported(struct db *db, int64_t task_id, bool is_new_task,
                                 const struct device *sensor, struct error *err);
