/* One minute of one stream's readings of one magnitude, parsed and placed. It is the unit in which
 * readings are listed, thinned and cached. */
#pragma once

#include "core/field/readings.h"
#include "sql/telemetry/magnitude_index.h"

/* A row of the index of magnitudes, with what is known of its stream. */
struct minute_entry {
    int64_t minute;
    int64_t stream_id;
    int64_t revision;
    struct stream_name stream;
    int64_t start_ms; /* later than the minute's start, if retention has deleted part of it */
    bool has_drone;
    bool is_open; /* the stream has no later minute, so samples may come with no new revision */
};

/* Gives up to *count entries that follow `after`, the latest minute first, and sets *count. */
bool sensor_minute_list(struct db *db, const char *magnitude, const struct minute_entry *after,
                        struct minute_entry *entries, size_t *count, struct error *err);

struct minute_request {
    const char *magnitude; /* "" takes each sample's first number, whatever its magnitude */
    struct minute_entry entry;
    int64_t until_ms; /* no later sample counts */
    /* If the minute has more samples than this, it is cut into this many equal parts, and the last
     * reading of each part is taken. */
    int quota;
};

struct minute_reading {
    struct field_reading reading; /* its place is GEO_NOWHERE if no sample gives one */
    size_t unit_offset;           /* in the minute's `units` */
    bool has_own_place;           /* the sensor's sample gave the place, not the drone's */
    bool is_on_ground;            /* its drone said that it had landed */
};

struct sensor_minute {
    struct minute_reading *items; /* the newest first */
    size_t count;
    char *units; /* strings, one after another */
    bool is_thinned;

    /* What it was made from. A count is -1 if it cannot change without a new revision. */
    struct minute_entry entry;
    int64_t sample_count;
    int64_t drone_sample_count;
    int64_t latest_used_ms;
};

/* Release the minute even after a failure. */
bool sensor_minute_read(struct db *db, const struct minute_request *request,
                        struct sensor_minute *minute, struct error *err);
void sensor_minute_release(struct sensor_minute *minute);

/* Whether a minute that was read earlier, with the same quota, still answers the request. For most
 * minutes this needs no query. */
bool sensor_minute_check(struct db *db, const struct minute_request *request,
                         const struct sensor_minute *minute, bool *is_current, struct error *err);
