/* The registry's drones, sensors and cameras. */
#pragma once

#include "core/formats/registry.h"
#include "core/telemetry/topic.h"
#include "sql/db/db.h"
#include "sql/db/list_filter.h"

/* Fills in device->id if it is 0. Fails as "id_taken" if the id exists. */
bool devices_add(struct db *db, struct device *device, struct error *err);

/* Adds the device, unless its id already exists. */
bool devices_ensure(struct db *db, const struct device *device, struct error *err);

bool devices_change(struct db *db, const struct device *device, struct error *err);

/* Fails as "in_use" while anything refers to the device. */
bool devices_delete(struct db *db, enum device_kind kind, int64_t id, struct error *err);

enum device_kind device_kind_of(enum stream_kind kind);

/* Fails as "unknown_drone", "unknown_sensor" or "unknown_camera" if the device is not
 * registered. */
bool devices_check(struct db *db, enum device_kind kind, int64_t id, struct error *err);

/* These return a new reference. The list is in order of id. */
json_t *devices_get(struct db *db, enum device_kind kind, int64_t id, struct error *err);
json_t *devices_list(struct db *db, enum device_kind kind, const struct list_filter *filter,
                     struct error *err);
