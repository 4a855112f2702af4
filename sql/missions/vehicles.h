/* Loads and saves the ground's record of each vehicle, and the tasks that the vehicle has flown. */
#pragma once

#include "core/mission/vehicle_record.h"
#include "core/telemetry/topic.h"
#include "sql/db/db.h"

/* Also succeeds for a vehicle that is not enrolled, whose sensor id is then 0. */
bool vehicles_load(struct db *db, uint32_t id, struct vehicle_record *record, struct error *err);

/* Registers a vehicle as a drone of the same id, with a sensor of its own. */
bool vehicles_enrol(struct db *db, uint32_t id, int64_t *sensor_id, struct error *err);

bool vehicles_save(struct db *db, const struct vehicle_record *record, struct error *err);

/* Also adds the equipment to the vehicle's present task. Call it in a transaction. */
bool vehicles_save_equipment(struct db *db, uint32_t id, const struct equipment *equipment,
                             struct error *err);

/* Finds the stream in which the vehicle's telemetry of that time belongs. The mission and task ids
 * are 0 if the vehicle had no task then. */
bool vehicles_find_stream(struct db *db, uint32_t id, int64_t time_ms, struct stream_name *stream,
                          struct error *err);

/* The last time at which the vehicle's telemetry belongs where that of `time_ms` does. INT64_MAX if
 * it still belongs there. */
bool vehicles_find_stint_end(struct db *db, uint32_t id, int64_t time_ms, int64_t *end_ms,
                             struct error *err);

/* Takes the vehicles whose ids are above `last_id` out of their missions, and gives them `duty`. */
bool vehicles_dismiss_above(struct db *db, uint32_t last_id, const char *duty, struct error *err);

/* Finds the vehicle's task in a mission. *task_id is 0 if the vehicle has never joined it. */
bool vehicles_find_task(struct db *db, uint32_t id, int64_t sensor_id, int64_t mission_id,
                        int64_t *task_id, struct error *err);

/* Finds the vehicle's task in a mission, and adds the task if it is missing. */
bool vehicles_ensure_task(struct db *db, uint32_t id, int64_t sensor_id, int64_t mission_id,
                          int64_t *task_id, struct error *err);

/* The vehicle's first task in the mission, whatever its sensors; 0 if it never flew the mission. */
bool vehicles_find_any_task(struct db *db, uint32_t id, int64_t mission_id, int64_t *task_id,
                            struct error *err);
