/* The registry's tasks: one drone's part in a mission, with the sensors and cameras that it has. */
#pragma once

#include "core/formats/registry.h"
#include "core/telemetry/topic.h"
#include "sql/db/db.h"
#include "sql/db/list_filter.h"

/* Fills in the id. All that it names must be registered. */
bool tasks_add(struct db *db, struct task *task, struct error *err);

/* Adds its sensors and cameras to those that the stored task has. */
bool tasks_attach_devices(struct db *db, const struct task *task, struct error *err);

bool tasks_load(struct db *db, int64_t id, struct task *task, struct error *err);

/* These two are ingest's alone, inside a transaction: it keeps telemetry.db in step. */
bool tasks_change(struct db *db, const struct task *task, struct error *err);
bool tasks_delete(struct db *db, int64_t id, struct error *err);

/* Fails, as ERROR_NOT_FOUND, unless the task exists, belongs to that mission and uses that source.
 * A mission or a source of 0 is not checked. */
bool tasks_check_stream(struct db *db, const struct stream_name *stream, struct error *err);

/* These return a new reference. The list is in order of id. */
json_t *tasks_get(struct db *db, int64_t id, struct error *err);
json_t *tasks_list(struct db *db, const struct list_filter *filter, struct error *err);
