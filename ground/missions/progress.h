/* Owns the open mission, and closes its points as they are measured or given up. Closing a point
 * frees the vehicle that was flying to it, and closing the last point closes the mission. */
#pragma once

#include "core/mission/open_mission.h"
#include "ground/checks/reachability.h"
#include "ground/missions/scheduler.h"
#include "ground/record/journal.h"

struct progress {
    const struct fleet_state *fleet;
    struct store *store;
    struct live_missions *live_missions;
    struct journal *journal;
    const struct separation *separation;
    const struct reachability *reachability;
    struct scheduler *scheduler;

    struct open_mission mission;
    /* A started mission that has closed still has the fleet until the next choice is made. */
    int64_t closed_id;
    bool is_closed_paused;
};

/* Takes over a freshly loaded mission in place of the open mission. If it is the same mission, its
 * points keep their counts of failed attempts. */
void progress_open(struct progress *progress, struct open_mission loaded);
void progress_release(struct progress *progress);

void progress_start(struct progress *progress);

/* Ignores a mission that is neither open nor has the fleet. The caller stores the change. */
void progress_set_paused(struct progress *progress, int64_t mission_id, bool is_paused);

bool progress_has_fleet(const struct progress *progress, int64_t mission_id);

/* Whether the mission that has the fleet is paused. */
bool progress_is_fleet_paused(const struct progress *progress);

/* Whether no mission is open only because the next choice is still being read. That may be the same
 * standing request again, with more points. */
bool progress_is_between_loads(const struct progress *progress);

/* Whether the open mission is being flown by a swarm, and not by a policy. */
bool progress_is_swarm(const struct progress *progress);

/* Whether the request allows the vehicle, and the vehicle may go to the request's height. */
bool progress_can_use_vehicle(const struct progress *progress, const struct fleet_vehicle *vehicle);

/* The functions below invalidate pointers to the mission's points. */

void progress_note_measured(struct progress *progress, int64_t mission_id, int64_t point_id);

/* Gives the point up if this was its last attempt. */
void progress_note_failed_attempt(struct progress *progress, int64_t point_id, const char *reason);
bool progress_give_up_if_unreachable(struct progress *progress, struct open_point *point);
void progress_give_up_all(struct progress *progress, const char *code, const char *reason);

/* Closes the mission in memory, as for an abort or a deadline. The caller stores the change. */
void progress_drop_mission(struct progress *progress);
