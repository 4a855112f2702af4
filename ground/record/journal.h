/* Writes mission events to the log and, by way of the store, to fleet.db. docs/ lists the event
 * codes, which must be literals. */
#pragma once

#include "ground/record/store.h"
#include "sql/missions/missions.h"

struct journal {
    const struct fleet_state *fleet;
    struct store *store;
};

/* Logs the event, stamps it with the time, and has a copy stored. An event without a mission is
 * only logged, and so is any event while the store is full. */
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

/* The same, for a mission and a point that the vehicle need not have. The point may be 0. */
void journal_vehicle_in(struct journal *journal, const struct fleet_vehicle *vehicle,
                        int64_t mission_id, int64_t point_id, const char *code, const char *format,
                        ...) __attribute__((format(printf, 6, 7)));

/* For an event that a write of the store adds in its own transaction: logs it, and does no more. */
void journal_log(int64_t mission_id, const char *message);
