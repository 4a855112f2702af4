/* Keeps outside programs out of the missions and streams whose ids the server has picked. Such a
 * program may pick the same ids later, and its telemetry must not become part of another mission.
 */
#pragma once

#include "core/formats/registry.h"
#include "core/telemetry/topic.h"
#include "sql/db/db.h"

/* Records that the server has picked the mission's id. Tasks are then added to the mission only on
 * request, and never by automatic registration. */
bool reserved_add_mission(struct db *db, int64_t mission_id, struct error *err);

/* Fails as "id_taken" if the mission is one that Bandada flies, or if the server picked its id. */
bool reserved_check_mission(struct db *db, int64_t mission_id, struct error *err);

/* Reserves the streams of the drone and the sensors that the task has. Use this for a task that the
 * server has made for itself. A sensor that somebody adds to the task later is not reserved. */
bool reserved_add_streams(struct db *db, int64_t task_id, struct error *err);

/* Reserves the streams of a task that an import has added, unless an outside program has picked all
 * their ids. Such a program may go on publishing after its history has moved to this server. */
bool reserved_add_imported_task(struct db *db, const struct task *task, int64_t exported_id,
                                struct error *err);

bool reserved_has_stream(struct db *db, const struct stream_name *stream, bool *is_reserved,
                         struct error *err);

/* Fills in *err as "id_taken" for a reserved stream, and returns false. */
bool reserved_refuse_stream(const struct stream_name *stream, struct error *err);

/* For a saved sample that names only ids. Fails as "id_taken" if its stream is reserved and its
 * time is far outside the mission's, because the sample then comes from another mission. */
bool reserved_check_saved_sample(struct db *db, const struct stream_name *stream, int64_t time_ms,
                                 struct error *err);

/* Fails as "id_taken" if the stream's source is the sensor of one of our vehicles. */
bool reserved_check_sensor(struct db *db, const struct stream_name *stream, struct error *err);
