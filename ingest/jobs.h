/* What other programs ask of ingest, as the only writer of telemetry.db. Each job is short, so that
 * messages are not held up; a caller with much to do comes back for more. They are control
 * commands, whose context is the intake. */
#pragma once

#include "ingest/intake.h"

/* [[missionId, taskId, kind, sourceId, payload], ...], all or nothing. */
json_t *jobs_import(void *context, json_t *arguments, struct error *err);

/* {"first", "last"}: a range of reject ids. A replay's result has "next" if it stopped short. */
json_t *jobs_replay_rejects(void *context, json_t *arguments, struct error *err);
json_t *jobs_delete_rejects(void *context, json_t *arguments, struct error *err);

/* {"id"}, and for a change the request's {"body"}. */
json_t *jobs_change_task(void *context, json_t *arguments, struct error *err);
json_t *jobs_delete_task(void *context, json_t *arguments, struct error *err);
json_t *jobs_delete_mission(void *context, json_t *arguments, struct error *err);
