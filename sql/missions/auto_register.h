/* Registers the mission, task, drone or sensor that a telemetry message names, if it is new. */
#pragma once

#include "core/telemetry/topic.h"
#include "sql/db/db.h"

/* Adds the stream's mission, task and source, wherever they are missing. It never moves a task to
 * another mission or drone: in that case it fails as tasks_check_stream does, and adds nothing. */
bool auto_register_stream(struct db *db, const struct stream_name *stream, int64_t now_ms,
                          struct error *err);
