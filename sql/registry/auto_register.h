/* Registering what a message names, on first sight. */
#pragma once

#include "core/telemetry/topic.h"
#include "sql/db/db.h"

/* Adds whichever of the stream's mission, task and source are missing. It never moves a task to
 * another mission or drone: it fails as tasks_check_stream does, and adds nothing. */
bool enrolment_admit(struct db *db, const struct stream_name *stream, int64_t now_ms,
                     struct error *err);
