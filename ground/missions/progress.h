/* Owns one open mission, and closes its points as they are measured or given up. Closing a point
 * frees the vehicle that was flying to it, and a mission with no point left stays
 * open only until the scheduler has made its next choice. */
#pragma once

#include "core/mission/open_mission.h"
#include "ground/checks/reachability.h"
#include "ground/missions/scheduler.h"
#include "ground/missions/script_mistakes.h"
#include "ground/record/journal.h"

/* Each set of vehicles has a bit for each id. All but the first are written by assign/sharing.c. */
struct mission_vehicles {
    uint64_t eligible;
    uint64_t offered;          /* The eligible vehicles that no other mission keeps from it. */
    uint64_t taken;            /* The available vehicles that other missions do keep from it. */
    uint64_t kept_for_a_while; /* By a pause, or by a point of an ordinary request. */
};

struct progress {
    const struct fleet_state *fleet;
    struct store *store;
    struct live_missions *live_missions;
    struct journal *journal;
    const struct separation *separation;
    const struct reachability *reachability;
    struct scheduler *scheduler;

    struct open_mission mission;
    struct mission_vehicles vehicles;
    struct script_mistakes mistakes;
    bool holds_fleet;    /* If it is paused, it keeps its vehicles. */
    size_t closed_count; /* Rises with each point that closes. */
};

/* Takes over a freshly loaded mission in place of the open mission. If it is the same mission, its
 * points keep their counts of failed attempts. */
void progress_open(struct progress *progress, struct open_mission loaded);
void progress_release(struct progress *progress);

void progress_start(struct progress *progress);

/* Whether the mission has started, and has an open point. */
bool progress_is_flying(const struct progress *progress);

/* The caller stores the change. */
void progress_set_paused(struct progress *progress, bool is_paused, bool holds_fleet);

/* Whether the mission is paused, and keeps its vehicles. */
bool progress_is_fleet_paused(const struct progress *progress);

/* Whether the mission has no point only because the next choice is still being read. That may bring
 * more points of a standing request. */
bool progress_is_between_loads(const struct progress *progress);

/* Whether the mission is to be flown by a swarm, and not by a policy; and whether it is flying so.
 */
bool progress_would_swarm(const struct separation *separation, const struct open_mission *mission);
bool progress_is_swarm(const struct progress *progress);

/* Updates the set of eligible vehicles. */
void progress_review_eligible(struct progress *progress);

/* Whether the vehicle is on offer to the mission. */
bool progress_can_use_vehicle(const struct progress *progress, const struct fleet_vehicle *vehicle);

/* The functions below invalidate pointers to the mission's points. */

void progress_note_measured(struct progress *progress, int64_t point_id);

/* Puts a failure at the point down to the vehicle. Returns false once that has been done so often
 * that the failure must count as an attempt, since no working vehicle may ever take the point. */
bool progress_excuse_failure(struct progress *progress, int64_t point_id);

/* Gives the point up if this was its last attempt. */
void progress_note_failed_attempt(struct progress *progress, int64_t point_id, const char *reason);

/* Gives up every point if the failure shows that this edition of the protocol cannot work. */
void progress_note_script_failure(struct progress *progress, uint32_t edition_label,
                                  const char *reason);
bool progress_give_up_if_unreachable(struct progress *progress, struct open_point *point);
void progress_give_up_all(struct progress *progress, const char *code, const char *reason);

/* Closes every point in memory, as for an abort or a deadline, and lets the vehicles linger for so
 * long. The caller stores the change. */
void progress_drop_mission(struct progress *progress, double linger_s);
