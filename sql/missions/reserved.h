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

/* Reserves the streams of those sensors of the task that its vehicle has reported. */
bool reserved_add_vehicle_sensors(struct db *db, int64_t task_id, struct error *err);

/* Reserves the streams of a task that an import has added, unless an outside program has picked all
 * their ids. Such a program may go on publishing after its history has moved to this server. */
bool reserved_add_imported_task(struct db *db, const struct task *task, int64_t exported_id,
                                struct error *err);

bool reserved_has_stream(struct db *db, const struct stream_name *stream, bool *is_reserved,
                         struct error *err);

/* For a message without the ground's mark, in a reserved stream. Fails as "id_taken" unless the
 * stream was flown before the ground marked its messages, and the sample is from that time. */
bool reserved_check_unmarked_sample(struct db *db, const struct stream_name *stream,
                                    int64_t time_ms, struct error *err);

/* For a saved sample that names only ids. Fails as "id_taken" if its stream is reserved and the
 * sample comes from another mission: its time is far outside the mission's, and our vehicle did not
 * have the task at that time. */
bool reserved_check_saved_sample(struct db *db, const struct stream_name *stream, int64_t time_ms,
                                 struct error *err);
