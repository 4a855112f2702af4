/* A request for a mission, after it has been read and checked. docs/missions.md explains the terms.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "core/equipment/equipment.h"
#include "core/mission/item_path.h"

/* A point that a request gives by its coordinates gets this id plus its position in the request's
 * list, counted from 1. */
#define MISSION_COORDINATE_POINT_IDS INT64_C(1000000000)

#define MISSION_ANY_VEHICLE UINT64_MAX

/* A term that the request leaves out is NAN, or 0 for the deadline. */
struct mission_terms {
    int64_t priority;
    int64_t deadline_ms;
    double dwell_s;
    double height_m;
    double every_s; /* Only a standing request has a period. A watch's period is 0. */
    double linger_s;
    uint64_t vehicles; /* A bit for each vehicle id that may fly the mission. */

    /* What all the mission's orders share. The path and the seconds belong to each point. */
    struct mesh_work work;
    struct protocol_needs needs;

    char watch[EQUIPMENT_MAGNITUDE_BYTES]; /* The magnitude. Empty unless this is a watch. */
    double above_ground_m; /* In place of `height_m`, or 0. Each point has the height it gives. */
};

/* A point of the site has only its id: the name is NULL, and the numbers are NAN. */
struct requested_point {
    int64_t id;
    const char *name;
    struct geo_point place;
    double height_m;
    struct item_path path;
    double seconds;        /* On the job, after arriving. 0 for the request's dwell. */
    double above_ground_m; /* Or 0. Until the request is resolved, `height_m` repeats it. */
};

struct mission_request {
    int64_t mission_id; /* 0 lets the database pick an id. */
    const char *name;   /* May be NULL. */
    const char *policy;
    const char *params; /* A JSON object, with the protocol's defaults filled in, or NULL. */
    struct mission_terms terms;
    int64_t replaces; /* The mission whose place in the queue this request takes, or 0. */
    const char *key;  /* The idempotency key, or NULL. */
    const char *hash; /* Tells a retry from a different request with the same key. */
    struct requested_point *points;
    size_t point_count;
};
