/* The missions that are open in memory: those that are flying, and those that are next in line for
 * some vehicle. Each has its own copy of the modules that track and plan one mission. */
#pragma once

#include "ground/assign/replanning.h"

/* Each set of vehicles has a bit for each id. All but the first two fields are written by
 * sharing.c. */
struct mission_share {
    size_t place;          /* In the line, from 0. */
    uint64_t wanted_ahead; /* By missions that are ahead of it in line, and are not open. */
    uint64_t claimed;      /* The vehicles that are to work for it. */
    uint64_t kept;         /* Those, and the vehicles that it awaits from other missions' points. */
    bool is_passed_over;   /* It has no vehicle, because standing requests keep them. */
    int64_t passed_over_since_ms; /* When that first happened since it closed a point, or 0. */
    size_t closed_count;
    int64_t preempted_by; /* The mission that an event has named. */
};

struct active_mission {
    bool is_open;
    int64_t opened_ms; /* When it was last chosen. */
    struct mission_share share;
    struct battery battery;
    struct reachability reachability;
    struct progress progress;
    struct point_survey survey;
    struct fleet_snapshot_sources snapshot;
    struct policy_fallback fallback;
    struct policy_history history;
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
    uint64_t wanted_by_queue; /* The vehicles that missions which are not open are waiting for. */
    size_t planned_slot;      /* The slot whose policy was asked last. */
};

#define FOR_EACH_ACTIVE_MISSION(each, missions)                                                    \
    for (struct active_mission **place_ = (missions)->line, *(each); ((each) = *place_); place_++)

/* Call this once the pointers are filled in. */
void active_missions_init(struct active_missions *missions);
void active_missions_release(struct active_missions *missions);

/* How many missions that have no vehicles may be open. */
size_t active_missions_most_in_wait(const struct fleet_state *fleet);

/* A mission that the scheduler has chosen to be open. */
struct chosen_mission {
    int64_t id;
    struct open_mission loaded; /* Zeroed if the copy in memory is still right. */
    uint64_t wanted_ahead;
};

/* Makes these the open missions, in this order, and takes over what was loaded. */
void active_missions_line_up(struct active_missions *missions, struct chosen_mission *chosen,
                             size_t count, uint64_t wanted_by_queue);

/* These return NULL unless the mission is open. */
struct active_mission *active_missions_find(const struct active_missions *missions,
                                            int64_t mission_id);
const struct open_mission *active_missions_mission(const struct active_missions *missions,
                                                   int64_t mission_id);

/* The open point that the vehicle is flying to, or NULL. */
const struct open_point *active_missions_point_of(const struct active_missions *missions,
                                                  const struct fleet_vehicle *vehicle);

/* Whether a paused mission keeps the vehicle, or has it at work. */
bool active_missions_is_paused_for(const struct active_missions *missions,
                                   const struct fleet_vehicle *vehicle);

/* These two invalidate pointers to the mission's points. The mission need not be open. */
void active_missions_note_measured(struct active_missions *missions, int64_t mission_id,
                                   int64_t point_id);
void active_missions_note_failed_attempt(struct active_missions *missions, int64_t mission_id,
                                         int64_t point_id, const char *reason);

/* Asks at once the policies of the missions that may be counting on the vehicle. */
void active_missions_replan(struct active_missions *missions, const struct fleet_vehicle *vehicle);

/* Forgets every plan, as when the zones have changed. */
void active_missions_restart_plans(struct active_missions *missions);

/* Whether a pause of the mission would keep its vehicles. That is so once the mission has started,
 * unless other missions have taken all its vehicles. */
bool active_missions_has_fleet(const struct active_missions *missions, int64_t mission_id);

/* These are ground_wants_plan and ground_take_plan: see ground.h. The missions take turns. */
bool active_missions_make_request(struct active_missions *missions, struct plan_request *request);
void active_missions_take_plan(struct active_missions *missions, int64_t mission_id,
                               const struct plan *plan);

/* Whether a survey is waiting for its next slice. */
bool active_missions_is_surveying(const struct active_missions *missions);
