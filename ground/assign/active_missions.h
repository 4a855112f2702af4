/* The missions that are open in memory: those that are flying, and those that are next in line for
 * some vehicle. Each has its own copy of the modules that track and plan one mission. */
#pragma once

#include "ground/assign/replanning.h"

struct active_mission {
    struct battery battery;
    struct reachability reachability;
    struct progress progress;
    struct point_survey survey;
    struct fleet_snapshot_sources snapshot;
    struct policy_fallback fallback;
    struct replanning replanning;
};

struct active_missions {
    const struct fleet_state *fleet;
    struct store *store;
    struct live_missions *live_missions;
    struct journal *journal;
    const struct site_zones *zones;
    const struct separation *separation;
    const struct availability *availability;
    struct scheduler *scheduler;

    /* A slot never moves, because the store's unfinished work may point into it. */
    struct active_mission *slots;
    size_t slot_count;
    struct active_mission **line; /* The open missions, first in line first, and then NULL. */
};

#define FOR_EACH_ACTIVE_MISSION(each, missions)                                                    \
    for (struct active_mission **place_ = (missions)->line, *(each); ((each) = *place_); place_++)

/* Call this once the pointers are filled in. */
void active_missions_init(struct active_missions *missions);
void active_missions_release(struct active_missions *missions);

/* These return NULL unless the mission is open. */
struct active_mission *active_missions_find(const struct active_missions *missions,
                                            int64_t mission_id);
const struct open_mission *active_missions_mission(const struct active_missions *missions,
                                                   int64_t mission_id);

/* The open point that the vehicle is flying to, or NULL. */
const struct open_point *active_missions_point_of(const struct active_missions *missions,
                                                  const struct fleet_vehicle *vehicle);

/* Whether a paused mission keeps the vehicle. */
bool active_missions_is_paused_for(const struct active_missions *missions,
                                   const struct fleet_vehicle *vehicle);

/* These two invalidate pointers to the mission's points. The mission need not be open. */
void active_missions_note_measured(struct active_missions *missions, int64_t mission_id,
                                   int64_t point_id);
void active_missions_note_failed_attempt(struct active_missions *missions, int64_t mission_id,
                                         int64_t point_id, const char *reason);

/* Asks the policy of the vehicle's mission at once. */
void active_missions_replan(struct active_missions *missions, const struct fleet_vehicle *vehicle);

/* Forgets every plan, as when the zones have changed. */
void active_missions_restart_plans(struct active_missions *missions);
