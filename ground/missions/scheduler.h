/* Decides which mission gets the fleet, and knows when that must be decided again. It needs neither
 * the database nor the vehicles: dispatch/mission_switch.c loads the queue and acts on the choice.
 * A zeroed scheduler is ready for its first choice. */
#pragma once

#include <stddef.h>

#include "core/mission/queued_mission.h"

struct scheduler {
    bool is_stale; /* Something has changed that may give the fleet to another mission. */
    int64_t stale_since_ms;
    bool has_changed_again;   /* Since the queue was last read. */
    int64_t next_due_ms;      /* When a point of a standing request next falls due. */
    int64_t next_deadline_ms; /* The earliest deadline of a mission that has an open point. */
    bool has_overdue;         /* Such a deadline has passed. That mission is never chosen. */
    int64_t linger_until_ms;
};

/* Returns the id of the mission that should have the fleet, or 0 if no point is due. `current_id`
 * is the mission that has the fleet, or 0. `available` has a bit for each vehicle that can fly. */
int64_t scheduler_choose(struct scheduler *scheduler, const struct queued_mission *missions,
                         size_t count, int64_t now_ms, int64_t current_id, uint64_t available);

/* Call this when the queue or the available vehicles have changed. */
void scheduler_invalidate(struct scheduler *scheduler);

/* Whether to choose again. Once true, it stays true until scheduler_confirm is called. */
bool scheduler_poll(struct scheduler *scheduler, int64_t now_ms);

/* The choice is made away from the loop, with the copy that the first function returns. Give that
 * copy to the second once the chosen mission is open. The scheduler stays stale if it has been
 * invalidated in between. */
struct scheduler scheduler_begin_choice(struct scheduler *scheduler);
void scheduler_confirm(struct scheduler *scheduler, const struct scheduler *chosen_with);

/* Whether a choice is expected in a moment. A disk that keeps it for long is not waited for. */
bool scheduler_is_choosing(const struct scheduler *scheduler, int64_t now_ms);

/* Keeps the vehicles airborne for this long, in case another request comes. */
void scheduler_linger(struct scheduler *scheduler, int64_t now_ms, double linger_s);
void scheduler_stop_lingering(struct scheduler *scheduler);

/* Whether vehicles without a mission should hover for the next mission, and not land. */
bool scheduler_expects_work(const struct scheduler *scheduler, int64_t now_ms);
