/* Collects mission events in memory, and stores them with the changed vehicles at the end of each
 * round of decisions. A decision takes effect before it is stored, so a full or locked disk never
 * keeps a vehicle from being sent home. docs/ lists the event codes, which must be literals. */
#pragma once

#include "ground/record/publisher.h"
#include "ground/record/store.h"

struct journal {
    const struct fleet_state *fleet;
    struct store *store;
    struct publisher *publisher;

    struct event_list unstored; /* The journal owns their messages. */
    bool has_committed;
};

/* Logs the event, stamps it with the time, and keeps a copy. An event without a mission is only
 * logged. */
void journal_add(struct journal *journal, struct mission_event event);

/* Adds an event about a whole mission. */
void journal_mission(struct journal *journal, int64_t mission_id, const char *code,
                     const char *format, ...) __attribute__((format(printf, 4, 5)));

/* Adds an event about one point of a mission. */
void journal_point(struct journal *journal, int64_t mission_id, int64_t point_id, const char *code,
                   const char *format, ...) __attribute__((format(printf, 5, 6)));

/* Adds an event to the vehicle's mission, about the vehicle and the point that it is flying to. The
 * message is put after the words "Vehicle N". */
void journal_vehicle(struct journal *journal, const struct fleet_vehicle *vehicle, const char *code,
                     const char *format, ...) __attribute__((format(printf, 4, 5)));

/* Adds an event to the measurement's own mission, which may have ended long ago. */
void journal_measurement(struct journal *journal, const struct mesh_measurement *measurement,
                         bool is_manual);

/* Stores what has changed, finishes the missions that are complete, and publishes the missions that
 * had events. After a failure, everything is kept for a later call. */
void journal_flush(struct journal *journal);

void journal_release(struct journal *journal);
