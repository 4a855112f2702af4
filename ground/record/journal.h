/* Decisions take effect in memory and are stored afterwards, together, so that a full or locked
 * disk never keeps a vehicle from being sent home. */
#pragma once

#include "ground/state.h"

/* An event of the open mission. `point_id` may be 0. docs/missions.md lists the codes. */
void journal_mission(struct ground *ground, int64_t point_id, const char *code, const char *format,
                     ...) __attribute__((format(printf, 4, 5)));

/* An event of the vehicle's mission, about the point that it is flying to. The message follows
 * the words "Vehicle N". */
void journal_member(struct ground *ground, const struct member *member, const char *code,
                    const char *format, ...) __attribute__((format(printf, 4, 5)));

/* An event of the measurement's own mission, which may be long past. */
void journal_measurement(struct ground *ground, const struct mesh_measurement *taken,
                         bool is_by_hand);

/* Copies the event and its message. Without a mission it goes to the log alone. */
void journal_add(struct ground *ground, const struct mission_event *event);

/* Notes that the database refused something that will be tried again. */
void journal_trouble(struct ground *ground, const struct error *err);

/* False for a while after trouble: waiting for a lock at every turn would cost us our slot. */
bool journal_can_store(const struct ground *ground);

/* Stores what changed, finishes the missions that this completes, and publishes them. */
void journal_flush(struct ground *ground);

void journal_release(struct journal *journal);
