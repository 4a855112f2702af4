/* The missions that are queued or running, in memory. With these the ground can carry out a command
 * for a mission, and answer it, without the database. A zeroed struct is empty. */
#pragma once

#include "core/base/json.h"
#include "core/mission/queued_mission.h"

struct live_mission {
    int64_t id;
    json_t *summary; /* As it was last read. The fields below may be ahead of it. */
    bool is_paused;
    bool holds_fleet;   /* This run of the ground has paused it while it had the fleet. */
    int64_t started_ms; /* 0 unless this run of the ground has started the mission. */
    int64_t aborted_ms; /* 0 unless the mission has just been aborted. */
};

struct live_missions {
    struct live_mission *list; /* In order of id. */
    size_t count;
    size_t capacity;
};

/* Returns NULL if the mission is not known. Adding or removing a mission invalidates the pointer.
 */
const struct live_mission *live_missions_find(const struct live_missions *missions, int64_t id);

/* Cuts a mission's report or results down to its summary. Any thread may call this. */
void live_missions_trim_report(json_t *report);

/* Takes note of a summary that has just been read: adds the mission, updates it, or removes it if
 * it has ended. The summary is borrowed. */
void live_missions_take_summary(struct live_missions *missions, json_t *summary);

void live_missions_remove(struct live_missions *missions, int64_t id);

/* Removes each mission that is not in the queue. */
void live_missions_keep_queued(struct live_missions *missions, const struct queued_mission *queue,
                               size_t count);

/* These ignore a mission that is not known. */
void live_missions_set_paused(struct live_missions *missions, int64_t id, bool is_paused,
                              bool has_fleet);
void live_missions_note_start(struct live_missions *missions, int64_t id, int64_t now_ms);
void live_missions_note_abort(struct live_missions *missions, int64_t id, int64_t now_ms);

/* Returns a new reference to the summary as it will be once everything is stored. */
json_t *live_missions_describe(const struct live_mission *mission);

void live_missions_release(struct live_missions *missions);
