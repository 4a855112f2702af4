/* Missions as the ground flies them and as the API reports them. queue.h has how they wait. */
#pragma once

#include "core/formats/registry.h"
#include "core/mesh/message.h"
#include "sql/db/db.h"
#include "sql/db/list_filter.h"

struct mission_event {
    int64_t mission_id;
    int64_t time_ms;
    int64_t drone_id; /* these two are 0 when the event is not about one */
    int64_t point_id;
    const char *code; /* a literal */
    const char *message;
};

/* Adds one that others fly, with an event that says so. */
bool missions_register(struct db *db, const struct mission_label *label, int64_t now_ms,
                       int64_t *mission_id, struct error *err);
bool missions_rename(struct db *db, const struct mission_label *label, int64_t now_ms,
                     struct error *err);

/* False also if there is no such mission. */
bool missions_is_by_hand(struct db *db, int64_t mission_id, bool *is_by_hand, struct error *err);

/* Fails as "mission_in_flight" while it is queued or running, or a vehicle is still out for it. */
bool missions_check_at_rest(struct db *db, int64_t mission_id, struct error *err);

/* With its tasks. It is ingest's alone to call, which deletes their samples too. */
bool missions_delete(struct db *db, int64_t mission_id, int64_t now_ms, struct error *err);

bool missions_start(struct db *db, int64_t mission_id, int64_t now_ms, struct error *err);

/* These fail as "mission_over" unless it is queued or running. An abort gives up its open points.
 */
bool missions_pause(struct db *db, int64_t mission_id, bool has_fleet, struct error *err);
bool missions_resume(struct db *db, int64_t mission_id, struct error *err);
bool missions_abort(struct db *db, int64_t mission_id, int64_t now_ms, struct error *err);

/* *stored is false for a repeat, and for a point that the mission no longer wants. */
bool missions_add_measurement(struct db *db, const struct mesh_measurement *measurement,
                              bool *stored, struct error *err);

/* One taken by hand gets a point of its own, in a mission that is not flown. */
bool missions_add_unasked(struct db *db, struct mesh_measurement *measurement, struct error *err);
bool missions_have_unasked(struct db *db, const struct mesh_measurement *measurement,
                           bool *is_there, struct error *err);

struct mission_reading {
    struct mesh_measurement measurement;
    int64_t task_id;
    int64_t sensor_id;
};

/* Measurements that may not have reached the broker. The caller frees the list. */
bool missions_load_undelivered(struct db *db, struct mission_reading **readings, size_t *count,
                               struct error *err);
bool missions_mark_delivered(struct db *db, struct error *err);

struct point_failure {
    const char *code;
    const char *reason;
};

/* `point_id` is 0 for all that are open. Then, one that a standing request has measured has not
 * failed. */
bool missions_give_up_points(struct db *db, int64_t mission_id, int64_t point_id,
                             struct point_failure failure, struct error *err);

/* Finishes one mission that has no open point and no vehicle left: as done or, if it has given up
 * a point, as failed. *mission_id is 0 when there is none. */
bool missions_finish_one(struct db *db, int64_t now_ms, int64_t *mission_id, bool *failed,
                         struct error *err);

/* Gives up what is left of one mission whose deadline has passed. *mission_id is 0 if there is
 * none. */
bool missions_expire_one(struct db *db, int64_t now_ms, int64_t *mission_id, struct error *err);

struct mission_script {
    int64_t mission_id;
    int64_t time_ms;
    const char *policy;
    const json_t *files;
    const json_t *conditions;
    bool stands_in; /* for the file, which has failed */
};

/* Unless it is the mission's latest already. *count is how many the mission has if it was added,
 * and otherwise 0. */
bool missions_add_script(struct db *db, const struct mission_script *script, int64_t *count,
                         struct error *err);

/* The files of the policy that last decided any mission, other than these. NULL if there are none.
 */
json_t *missions_last_script(struct db *db, const char *policy, const json_t *other_than);

/* Whether each point has a result, or the mission has ended. */
bool missions_is_settled(struct db *db, int64_t mission_id, bool *is_settled, struct error *err);

bool missions_add_event(struct db *db, const struct mission_event *event, struct error *err);

/* These return a new reference: summaries, newest first; one summary; that with its latest
 * measurements while more are to come, and then with all and its points; that with tasks, scripts
 * and events too, and only a standing request's lists cut short; and that uncut. */
json_t *missions_list(struct db *db, const struct list_filter *filter, struct error *err);
json_t *missions_summary(struct db *db, int64_t mission_id, struct error *err);
json_t *missions_results(struct db *db, int64_t mission_id, struct error *err);
json_t *missions_report(struct db *db, int64_t mission_id, struct error *err);
json_t *missions_whole(struct db *db, int64_t mission_id, struct error *err);

/* The events of all missions, in the order of their storing: the number of the newest; the number
 * before a mission's first; and those in a range of numbers, each as its mission's summary now with
 * "event" and its "number" added. */
bool missions_newest_event(struct db *db, int64_t *number, struct error *err);
bool missions_event_before(struct db *db, int64_t mission_id, int64_t *number, struct error *err);
json_t *missions_changes(struct db *db, int64_t after, int64_t through, int64_t limit,
                         struct error *err);

struct measurement_filter {
    int64_t mission_id; /* these two are 0 for any */
    int64_t point_id;
    int64_t start_ms;
    int64_t end_ms;
};

/* Up to `limit` measurements of any missions, by mission, point and time, from the one after
 * `after`, which is an earlier result or NULL. */
json_t *missions_measurements(struct db *db, const struct measurement_filter *filter,
                              const json_t *after, int64_t limit, struct error *err);
