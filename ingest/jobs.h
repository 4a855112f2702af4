/* The changes that other programs ask ingest to make, because only ingest writes telemetry.db. Each
 * job is short, so that incoming messages are not delayed; a caller with more work sends more jobs.
 * Each function answers an ipc_command, and its context is the struct intake. */
#pragma once

#include "ingest/intake.h"

/* Takes [[missionId, taskId, kind, sourceId, payload], ...], and stores all the samples or none. */
json_t *jobs_import(void *context, json_t *arguments, struct error *err);

/* These take {"first", "last"}, a range of reject ids. If a replay stops before the end of the
 * range, its result has "next", the id to continue from. */
json_t *jobs_replay_rejects(void *context, json_t *arguments, struct error *err);
json_t *jobs_delete_rejects(void *context, json_t *arguments, struct error *err);

/* These take {"id"}. A change also takes "body", the body of the HTTP request. */
json_t *jobs_change_task(void *context, json_t *arguments, struct error *err);
json_t *jobs_delete_task(void *context, json_t *arguments, struct error *err);
json_t *jobs_delete_mission(void *context, json_t *arguments, struct error *err);

/* The job above hides a big mission, and leaves most of its rows for the caller to sweep away. In
 * case that caller was stopped, ingest calls this from time to time, to sweep one slice. */
void jobs_sweep_deleted_missions(struct intake *intake);
