/* Requests: how they are queued, and whose turn it is. */
#pragma once

#include "core/base/json.h"
#include "core/geo/geo.h"
#include "sql/db/db.h"

/* A point that a request gives by its coordinates has this id plus its place in the list, from 1.
 */
#define QUEUE_OWN_POINT_IDS INT64_C(1000000000)

/* NAN, or 0 for the deadline, where the request is silent. */
struct mission_terms {
    int64_t priority;
    int64_t deadline_ms;
    double dwell_s;
    double height_m;
    double every_s;
    double linger_s;
    uint64_t vehicles; /* a bit for each id; all are set unless some were chosen */
};

#define QUEUE_ANY_VEHICLE UINT64_MAX

struct requested_point {
    int64_t id;
    const char *name; /* these three are NULL and NAN for a point of the site */
    struct geo_point place;
    double height_m;
};

struct mission_request {
    int64_t mission_id; /* 0 to have one picked */
    const char *name;   /* may be NULL */
    const char *policy;
    struct mission_terms terms;
    int64_t replaces; /* it takes this one's place in the queue, if that has one */
    const char *key;  /* NULL, or the idempotency key and a hash of the request */
    const char *hash;
    struct requested_point *points;
    size_t point_count;
};

/* Queues a mission with a copy of its points, all or nothing. A point named twice counts once. */
bool queue_add(struct db *db, const struct mission_request *request, int64_t now_ms,
               int64_t *mission_id, struct error *err);

/* The mission that has this key, which may be NULL, or else 0. Fails if it has another hash. */
bool queue_find_retried(struct db *db, const char *key, const char *hash, int64_t *mission_id,
                        struct error *err);

bool queue_count(struct db *db, int64_t *count, struct error *err);

struct queue_turn {
    int64_t mission_id;  /* 0 if none has a point that is due */
    int64_t next_due_ms; /* when a standing request next has another; INT64_MAX for never */
    int64_t next_deadline_ms;
};

/* `current_id` is the mission that has the fleet, and `vehicles` has a bit for each that can fly.
 */
bool queue_find_turn(struct db *db, int64_t now_ms, int64_t current_id, uint64_t vehicles,
                     struct queue_turn *turn, struct error *err);

/* A point of a mission that is due to be measured. */
struct open_point {
    int64_t id;
    char *name;
    struct geo_point place;
    double height_m;   /* the request's, or else its own; NAN for a vehicle's */
    double last_value; /* from any mission; NAN if it was never measured */
    int64_t last_time_ms;
    int failed_attempts; /* for the ground to count; not stored */
};

/* The mission whose points are being measured. There is at most one; the rest wait their turn. */
struct open_mission {
    int64_t id; /* 0 when there is none */
    char *policy;
    struct mission_terms terms;
    bool started;
    bool paused;
    struct open_point *points; /* in request order */
    size_t point_count;
};

/* Release it even after a failure. */
bool queue_open(struct db *db, int64_t mission_id, int64_t now_ms, struct open_mission *mission,
                struct error *err);
void open_mission_release(struct open_mission *mission);
