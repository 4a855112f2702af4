/* Keeps the minutes that were read lately, so that a load parses only what is new. */
#pragma once

#include "sql/field/sensor_minute.h"

/* A zeroed cache is empty. When the young generation is full or ten minutes old, it replaces the
 * old one. A minute that is used again moves back to the young one. */
struct minute_cache {
    void *young; /* tsearch trees */
    void *old;
    size_t young_bytes;
    int64_t young_until_ms; /* by the monotonic clock */
};

/* The minute is valid until the next call. Returns NULL after a failure. */
const struct sensor_minute *minute_cache_get(struct minute_cache *cache, struct db *db,
                                             const struct minute_request *request,
                                             struct error *err);
void minute_cache_release(struct minute_cache *cache);
