/* Puts the missions of the queue in line, and knows when that must be done again. It needs neither
 * the database nor the vehicles: dispatch/mission_choice.c loads the queue and opens the missions
 * that can get a vehicle. A zeroed scheduler is ready for its first choice. */
#pragma once

#include <stddef.h>

#include "core/mission/queued_mission.h"

/* One for each bit of a set of vehicles. */
enum { SCHEDULER_VEHICLE_IDS = 64 };

struct scheduler {
    bool is_stale; /* Something has changed that may give a vehicle to another mission. */
    int64_t stale_since_ms;
    bool has_changed_again;   /* Since the queue was last read. */
    int64_t next_due_ms;      /* When a point of a standing request next falls due. */
    int64_t next_deadline_ms; /* The earliest deadline of a mission that has an open point. */
    bool has_overdue;         /* Such a deadline has passed. That mission is never chosen. */
    int64_t vehicle_due_ms[SCHEDULER_VEHICLE_IDS]; /* As next_due_ms, for each vehicle. */
    int64_t linger_until_ms[SCHEDULER_VEHICLE_IDS];
};

/* Returns a new list of the missions that have a point due, first in line first. */
struct queued_mission *scheduler_line_up(struct scheduler *scheduler,
                                         const struct queued_mission *missions, size_t count,
                                         int64_t now_ms, size_t *line_length);

/* Has the choice made again at that time, even if nothing is known to have changed. */
void scheduler_choose_again_at(struct scheduler *scheduler, int64_t time_ms);

/* Call this when the queue or the available vehicles have changed. */
void scheduler_invalidate(struct scheduler *scheduler);

/* Whether to choose again. Once true, it stays true until scheduler_confirm is called. */
bool scheduler_poll(struct scheduler *scheduler, int64_t now_ms);

/* The choice is made away from the loop, with the copy that the first function returns. Give that
 * copy to the second once the chosen missions are open. The scheduler stays stale if it has been
 * invalidated in between. */
struct scheduler scheduler_begin_choice(struct scheduler *scheduler);
void scheduler_confirm(struct scheduler *scheduler, const struct scheduler *chosen_with);

/* Whether a choice is expected in a moment. A disk that keeps it for long is not waited for. */
bool scheduler_is_choosing(const struct scheduler *scheduler, int64_t now_ms);

/* Keeps the vehicles airborne for this long, in case another request comes. 0 ends a linger. */
void scheduler_linger(struct scheduler *scheduler, uint64_t vehicles, int64_t now_ms,
                      double linger_s);

/* Whether a vehicle that no mission needs should hover for the next mission, and not land. */
bool scheduler_expects_work(const struct scheduler *scheduler, uint32_t vehicle_id, int64_t now_ms);
