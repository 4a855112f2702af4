/* Stores missions as the ground flies them, and reads them back for the API. queue.h has the
 * missions that wait to be flown. */
#pragma once

#include "core/formats/registry.h"
#include "core/mesh/message.h"
#include "sql/db/db.h"
#include "sql/db/list_filter.h"

struct mission_event {
    int64_t mission_id;
    int64_t time_ms;
    int64_t drone_id; /* 0 unless the event is about a vehicle. */
    int64_t point_id; /* 0 unless the event is about a point. */
    const char *code; /* A string literal. */
    const char *message;
};

/* Adds a mission that the ground does not fly, with a "registered" event. */
bool missions_register(struct db *db, const struct mission_label *label, int64_t now_ms,
                       int64_t *mission_id, struct error *err);
bool missions_rename(struct db *db, const struct mission_label *label, int64_t now_ms,
                     struct error *err);

/* Call this after a failure that concerns a mission's id. If a hidden mission has the id, and is
 * the cause, this adds to the message why the mission is hidden. Always returns false. */
bool missions_explain_hidden(struct db *db, int64_t mission_id, struct error *err);

/* Whether the mission records a manual control session. False if there is no such mission. */
bool missions_is_manual(struct db *db, int64_t mission_id, bool *is_manual, struct error *err);

/* Fails as "mission_in_flight" while the mission is queued or running, or a vehicle is still out
 * for it. */
bool missions_check_at_rest(struct db *db, int64_t mission_id, struct error *err);

bool missions_start(struct db *db, int64_t mission_id, int64_t now_ms, struct error *err);

/* These fail as "mission_over" unless the mission is queued or running. An abort gives up the
 * open points. It does not end a mission whose points are all measured, which becomes done when its
 * vehicles have landed or moved on. */
bool missions_pause(struct db *db, int64_t mission_id, bool has_fleet, struct error *err);
bool missions_resume(struct db *db, int64_t mission_id, struct error *err);
bool missions_abort(struct db *db, int64_t mission_id, int64_t now_ms, struct error *err);

/* Appends the name of an item of a path or an area, or else "point" and the id. */
bool missions_append_point_title(struct db *db, int64_t mission_id, int64_t point_id,
                                 struct buffer *text, struct error *err);

/* Marks a point as done. *is_new is false for a repeat, and for a point that the mission no longer
 * wants. */
bool missions_complete_point(struct db *db, int64_t mission_id, int64_t point_id, uint32_t drone_id,
                             int64_t time_ms, bool *is_new, struct error *err);

/* Adds a single measurement, which makes its point done. *stored is false in the same cases. */
bool missions_add_measurement(struct db *db, const struct mesh_measurement *measurement,
                              bool *stored, struct error *err);

/* A measurement that was taken under manual control gets a new point in its session's mission.
 * The point's id is written into the measurement. */
bool missions_add_manual_measurement(struct db *db, struct mesh_measurement *measurement,
                                     struct error *err);
bool missions_has_manual_measurement(struct db *db, const struct mesh_measurement *measurement,
                                     bool *is_stored, struct error *err);

struct point_failure {
    const char *code;
    const char *reason;
};

/* A `point_id` of 0 gives up all the open points. In that case, a point that a standing request has
 * measured at least once does not count as failed. */
bool missions_give_up_points(struct db *db, int64_t mission_id, int64_t point_id,
                             struct point_failure failure, struct error *err);

/* Finishes one mission that has no open point and no vehicle left: as done or, if it has given up
 * a point, as failed. *mission_id is 0 if there is no such mission. */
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
    bool is_fallback; /* The script stands in for the policy's file, which has failed. */
};

/* Records a script that plans the mission, unless it is the mission's latest script already. *count
 * is the number of scripts that the mission has, or 0 if nothing was added. */
bool missions_add_script(struct db *db, const struct mission_script *script, int64_t *count,
                         struct error *err);

/* Returns a new reference to the policy's files as they were when they last planned any mission,
 * passing over the version `other_than`. Returns NULL if there is no such version. */
json_t *missions_last_script(struct db *db, const char *policy, const json_t *other_than);

struct flown_script {
    int64_t mission_id;
    int64_t drone_id;
    int64_t time_ms;
    json_t *files; /* A bundle, whose first file is the script. */
    bool is_fallback;
};

/* Records that a vehicle has run a script for a mission. Does nothing if that is on record, or if
 * there is no such mission. */
bool missions_add_flown_script(struct db *db, const struct flown_script *script, struct error *err);

/* Removes a mission's record of the scripts of its policy and its vehicles. */
bool missions_delete_scripts(struct db *db, int64_t mission_id, struct error *err);

/* Adds the `vehicleScripts` of an exported mission. */
bool missions_restore_flown_scripts(struct db *db, int64_t mission_id, const json_t *scripts,
                                    struct error *err);

/* Returns a new list of the vehicles' scripts, as a mission's report has them. */
json_t *missions_flown_scripts(struct db *db, int64_t mission_id, bool has_texts,
                               struct error *err);

/* Whether each point has a result, or the mission has ended. */
bool missions_is_settled(struct db *db, int64_t mission_id, bool *is_settled, struct error *err);

bool missions_add_event(struct db *db, const struct mission_event *event, struct error *err);

/* The same, and says whether the mission keeps the event. A watch keeps none about its legs. */
bool missions_offer_event(struct db *db, const struct mission_event *event, bool *is_kept,
                          struct error *err);

/* The functions that return JSON return a new reference, or NULL after a failure. */

/* Summaries of missions, newest first. */
json_t *missions_list(struct db *db, const struct list_filter *filter, struct error *err);
json_t *missions_summary(struct db *db, int64_t mission_id, struct error *err);

/* Whether the summary is that of a patrol or a watch. */
bool missions_is_standing(const json_t *summary);

/* The summary with the latest measurements. Once no more can come, it has the measurements and
 * shots of the report, and the points. */
json_t *missions_results(struct db *db, int64_t mission_id, struct error *err);

/* The summary with the measurements, shots, points, tasks, events and scripts. A standing request
 * has only its latest measurements, shots and events. So has a mission with too many for the
 * memory; report_writer.h has no such limit. */
json_t *missions_report(struct db *db, int64_t mission_id, struct error *err);

/* {"tasks", "scripts"}, as the report has them. */
json_t *missions_tasks_and_scripts(struct db *db, int64_t mission_id, bool has_texts,
                                   struct error *err);

/* The events of all missions are numbered in the order in which they were stored. These two give
 * the newest number, and the number before a mission's first event. */
bool missions_newest_event(struct db *db, int64_t *number, struct error *err);
bool missions_event_before(struct db *db, int64_t mission_id, int64_t *number, struct error *err);

/* The events in a range of numbers. Each is given as its mission's current summary, with "event"
 * and "number" added. */
json_t *missions_changes(struct db *db, int64_t after, int64_t through, int64_t limit,
                         struct error *err);
