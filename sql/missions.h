/* Missions as the ground flies them and as the API reports them. */
#pragma once

#include "core/formats/registry.h"
#include "core/mesh/message.h"
#include "sql/db.h"
#include "sql/list_filter.h"

/* A point of a mission that is neither measured nor given up. */
struct open_point {
    int64_t id;
    char *name;
    struct geo_point place;
    double last_value; /* from any mission; NAN if it was never measured */
    int64_t last_time_ms;
    int failed_attempts; /* for the ground to count; not stored */
};

/* The mission whose points are being measured. There is at most one; the rest wait their turn. */
struct open_mission {
    int64_t id; /* 0 when there is none */
    char *policy;
    bool started;
    bool paused;
    struct open_point *points; /* in request order */
    size_t point_count;
};

struct mission_request {
    int64_t mission_id; /* 0 to have one picked */
    const char *name;   /* may be NULL */
    const char *policy;
    int64_t *point_ids;
    size_t point_count;
};

struct mission_event {
    int64_t mission_id;
    int64_t time_ms;
    int64_t drone_id; /* these two are 0 when the event is not about one */
    int64_t point_id;
    const char *message;
};

/* Queues a mission with a copy of its points, all or nothing. A point named twice counts once.
 * Without points, it is an external one: flown by others. */
bool missions_add(struct db *db, const struct mission_request *request, int64_t now_ms,
                  int64_t *mission_id, struct error *err);

/* The same for an external one, with an event that says so. */
bool missions_register(struct db *db, const struct mission_label *label, int64_t now_ms,
                       int64_t *mission_id, struct error *err);
bool missions_rename(struct db *db, const struct mission_label *label, int64_t now_ms,
                     struct error *err);

/* Fails as "mission_in_flight" while it is queued or running, or a vehicle is still out for it. */
bool missions_check_at_rest(struct db *db, int64_t mission_id, struct error *err);

/* With its tasks. It is ingest's alone to call, which deletes their samples too. */
bool missions_delete(struct db *db, int64_t mission_id, int64_t now_ms, struct error *err);

bool missions_count_queued(struct db *db, int64_t *count, struct error *err);

/* The mission under way, or else the one queued longest. Release it even after a failure. */
bool missions_load_open(struct db *db, struct open_mission *mission, struct error *err);
void open_mission_release(struct open_mission *mission);

bool missions_start(struct db *db, int64_t mission_id, int64_t now_ms, struct error *err);

/* Both fail as "mission_over" unless it is queued or running. An abort gives up its open points. */
bool missions_set_paused(struct db *db, int64_t mission_id, bool paused, struct error *err);
bool missions_abort(struct db *db, int64_t mission_id, int64_t now_ms, struct error *err);

/* *stored is false if the point is not one of the mission's open ones. */
bool missions_add_measurement(struct db *db, const struct mesh_measurement *measurement,
                              bool *stored, struct error *err);

struct mission_reading {
    struct mesh_measurement measurement;
    int64_t task_id;
    int64_t sensor_id;
};

/* Measurements that may not have reached the broker. The caller frees the list. */
bool missions_load_undelivered(struct db *db, struct mission_reading **readings, size_t *count,
                               struct error *err);
bool missions_mark_delivered(struct db *db, struct error *err);

bool missions_give_up_point(struct db *db, int64_t mission_id, int64_t point_id, const char *reason,
                            struct error *err);

/* Finishes one mission that has no open point and no vehicle left: as done or, if it has given up
 * a point, as failed. *mission_id is 0 when there is none. */
bool missions_finish_one(struct db *db, int64_t now_ms, int64_t *mission_id, bool *failed,
                         struct error *err);

bool missions_add_event(struct db *db, const struct mission_event *event, struct error *err);

/* These return a new reference: summaries, newest first; one summary; that with its measurements,
 * only the latest while more are to come; and that with all of them, its points, tasks and events
 * too. */
json_t *missions_list(struct db *db, const struct list_filter *filter, struct error *err);
json_t *missions_summary(struct db *db, int64_t mission_id, struct error *err);
json_t *missions_results(struct db *db, int64_t mission_id, struct error *err);
json_t *missions_report(struct db *db, int64_t mission_id, struct error *err);

/* The events of all missions, in the order of their storing: the number of the newest, and those
 * in a range of numbers, each as its mission's summary now with "event" and its "number" added. */
bool missions_newest_event(struct db *db, int64_t *number, struct error *err);
json_t *missions_changes(struct db *db, int64_t after, int64_t through, int64_t limit,
                         struct error *err);

struct measurement_filter {
    int64_t mission_id; /* these two are 0 for any */
    int64_t point_id;
    int64_t start_ms;
    int64_t end_ms;
};

/* Up to `limit` measurements of any missions, flat, by mission and then point, from the one after
 * `after`, which is an earlier result or NULL. */
json_t *missions_measurements(struct db *db, const struct measurement_filter *filter,
                              const json_t *after, int64_t limit, struct error *err);
