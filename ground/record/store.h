/* The ground's access to fleet.db. Every database call that the ground makes while it hears,
 * decides and transmits is in this module. Only the handlers in ground/operator/, which answer a
 * waiting caller, also use the database directly.
 *
 * A function that takes `err` leaves a failure to its caller. Every other function notes its own
 * failure, as store_note_failure does, and returns false. */
#pragma once

#include "core/mission/open_mission.h"
#include "core/mission/queued_mission.h"
#include "core/site/site.h"
#include "core/telemetry/topic.h"
#include "ground/fleet/fleet_state.h"
#include "sql/missions/missions.h"

struct store {
    struct db *db;
    const struct fleet_state *fleet;

    bool is_failing; /* From a failure until the next successful commit. */
    struct error failure;
    int64_t retry_ms;
};

/* Notes that the database refused something that will be tried again. */
void store_note_failure(struct store *store, const struct error *err);

/* False for a while after a failure: waiting for a lock in every round would cost the ground its
 * radio slot. Callers skip work that needs the database until this is true again. */
bool store_is_ready(const struct store *store);

/* Why the latest decisions are not on disk yet, or NULL. */
const char *store_problem(const struct store *store);

/* Vehicles. */

/* Restores every vehicle of the fleet from its record. */
bool store_load_vehicles(struct store *store, struct error *err);
bool store_enrol_vehicle(struct store *store, struct fleet_vehicle *vehicle);
bool store_ensure_task(struct store *store, const struct fleet_vehicle *vehicle, int64_t mission_id,
                       int64_t *task_id);
bool store_find_stream(struct store *store, const struct fleet_vehicle *vehicle, int64_t time_ms,
                       struct stream_name *stream);

/* The site. */

/* Loads the pads into a zeroed `site`, and the number that counts changes to the zones. */
bool store_load_pads(struct store *store, struct site *site, int64_t *zones_revision,
                     struct error *err);
bool store_load_zones(struct store *store, struct zones *zones, struct error *err);

/* Missions. */

/* The caller frees the list, even after a failure. */
bool store_load_queue(struct store *store, struct queued_mission **missions, size_t *count,
                      struct error *err);

/* After a failure there is nothing to release. */
bool store_load_mission(struct store *store, int64_t mission_id, struct open_mission *mission,
                        struct error *err);

/* Gives up the open points of one mission whose deadline has passed. *mission_id is 0 if there is
 * no such mission. */
bool store_expire_mission(struct store *store, int64_t *mission_id, struct error *err);
bool store_start_mission(struct store *store, int64_t mission_id);

/* `reasons` has an entry for each of the mission's points: NULL for a point that stays open. */
bool store_give_up_points(struct store *store, const struct open_mission *mission, const char *code,
                          char *const *reasons);

/* Returns a new reference, or NULL. */
json_t *store_load_results(struct store *store, int64_t mission_id, struct error *err);

/* Policy scripts: see missions_add_script and missions_last_script. */

bool store_add_script(struct store *store, const struct mission_script *script, int64_t *count);
json_t *store_load_last_script(struct store *store, const char *policy, const json_t *other_than);

/* Measurements. */

/* Stores the measurement of an ordered point, and fills in the reading's task. The task id is 0,
 * and nothing is stored, if the vehicle never flew that mission. *is_new is false for a repeat, and
 * for a point that the mission does not want any more. */
bool store_add_reading(struct store *store, struct mission_reading *reading, bool *is_new);

/* Loads the readings that may not have reached the broker. The caller frees the list, even after a
 * failure. */
bool store_load_undelivered(struct store *store, struct mission_reading **readings, size_t *count,
                            struct error *err);

/* Manual control. Each session is recorded as a mission of its own. */

bool store_add_manual_session(struct store *store, const struct fleet_vehicle *vehicle,
                              struct stream_name *session);

/* Finds the session that the vehicle was in at that time, and adds a session if there was none. */
bool store_ensure_manual_session(struct store *store, const struct fleet_vehicle *vehicle,
                                 int64_t time_ms, struct stream_name *session);
bool store_has_manual_measurement(struct store *store, const struct mesh_measurement *measurement,
                                  bool *is_stored);

/* Gives the measurement a new point, and fills in the point's id. */
bool store_add_manual_measurement(struct store *store, struct mesh_measurement *measurement);

/* The commit at the end of each round of decisions. */

struct event_list {
    struct mission_event *events;
    size_t count;
    size_t capacity;
};

/* In one transaction, saves the unsaved vehicles and the events, finishes the missions that are
 * complete, and if asked marks all readings as delivered. Adds an event to `endings` for each
 * mission that finished; the caller frees that list's array, even after a failure. */
bool store_commit(struct store *store, const struct event_list *events, bool marks_delivered,
                  struct event_list *endings);
