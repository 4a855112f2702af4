/* Telemetry topics: PREFIX/telemetry/mission/ID/task/ID/drone/ID, or the same with sensor. */
#pragma once

#include <stdint.h>

#include "core/base/error.h"

/* Topics forwarded by another server have the form PREFIX/telemetry/site/N/mission/... Their ids
 * are increased by N * TOPIC_SITE_STEP, because every site has its own mission 1. */
enum { TOPIC_SITE_STEP = 1000000000, TOPIC_MAX_SITE = 1000000 };

/* These values are stored in the database. */
enum stream_kind { STREAM_DRONE = 0, STREAM_SENSOR = 1, STREAM_KIND_COUNT };

struct stream_name {
    int64_t mission_id;
    int64_t task_id;
    enum stream_kind kind;
    int64_t source_id; /* the drone's or the sensor's */
};

/* "drone" or "sensor"; "droneId" or "sensorId". */
const char *stream_kind_name(enum stream_kind kind);
const char *stream_kind_key(enum stream_kind kind);

bool topic_read(const char *prefix, const char *topic, struct stream_name *name, struct error *err);

/* The caller frees the topic. */
char *topic_write(const char *prefix, const struct stream_name *name);
