/* Keeps each vehicle's equipment report, and gives its sensors and its camera their ids. */
#pragma once

#include "core/equipment/report.h"
#include "sql/db/db.h"

/* *is_known is false until the vehicle has reported. */
bool equipment_load(struct db *db, uint32_t vehicle_id, struct equipment *equipment, bool *is_known,
                    struct error *err);

/* Registers what is new. The first sensor always has the id from the vehicle's enrolment, and each
 * other sensor keeps its id for as long as it keeps its name. Call it in a transaction. */
bool equipment_save(struct db *db, uint32_t vehicle_id, const struct equipment *equipment,
                    struct error *err);

/* Adds the sensors and the camera that the vehicle now has to one of its tasks. */
bool equipment_add_to_task(struct db *db, uint32_t vehicle_id, int64_t task_id, struct error *err);

/* Finds the sensor that reads the magnitude in the vehicle's task of that mission. Any other
 * magnitude, such as one that a protocol has calculated, belongs to the vehicle's first sensor. */
bool equipment_find_sensor(struct db *db, uint32_t vehicle_id, int64_t mission_id,
                           const char *magnitude, int64_t *sensor_id, struct error *err);
