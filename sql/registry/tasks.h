/* The registry's tasks. A task is one drone's part in a mission, with the sensors and cameras that
 * the drone carries. A task of fixed sensors has no drone. */
#pragma once

#include "core/formats/registry.h"
#include "core/telemetry/topic.h"
#include "sql/db/db.h"
#include "sql/db/list_filter.h"

/* Fills in task->id if it is 0. The task's mission and devices must already be registered. */
bool tasks_add(struct db *db, struct task *task, struct error *err);

/* Adds the sensors and cameras in `task` to the stored task, which keeps the ones that it has. */
bool tasks_attach_devices(struct db *db, const struct task *task, struct error *err);

bool tasks_load(struct db *db, int64_t id, struct task *task, struct error *err);

/* Only ingest may call these two, inside a transaction, because it must update telemetry.db to
 * match. */
bool tasks_change(struct db *db, const struct task *task, struct error *err);
bool tasks_delete(struct db *db, int64_t id, struct error *err);

/* Fails as ERROR_NOT_FOUND unless the stream's task exists, belongs to the stream's mission, and
 * uses the stream's drone or sensor. A mission or source id of 0 is not checked. */
bool tasks_check_stream(struct db *db, const struct stream_name *stream, struct error *err);

/* These return a new reference. The list is in order of id. */
json_t *tasks_get(struct db *db, int64_t id, struct error *err);
json_t *tasks_list(struct db *db, const struct list_filter *filter, struct error *err);
