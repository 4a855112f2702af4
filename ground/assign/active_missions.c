#include "ground/assign/active_missions.h"

#include <stdlib.h>

#include "core/base/memory.h"

static void connect_slot(const struct active_missions *missions, struct active_mission *slot)
{
    slot->battery = (struct battery){
        .fleet = missions->fleet,
        .zones = missions->zones,
        .separation = missions->separation,
        .mission = &slot->progress.mission,
    };
    slot->reachability = (struct reachability){
        .fleet = missions->fleet,
        .zones = missions->zones,
        .battery = &slot->battery,
    };
    slot->progress = (struct progress){
        .live_missions = missions->live_missions,
        .fleet = missions->fleet,
        .store = missions->store,
        .journal = missions->journal,
        .separation = missions->separation,
        .reachability = &slot->reachability,
        .scheduler = missions->scheduler,
    };
    slot->survey = (struct point_survey){
        .fleet = missions->fleet,
        .availability = missions->availability,
        .battery = &slot->battery,
        .progress = &slot->progress,
    };
    slot->snapshot = (struct fleet_snapshot_sources){
        .fleet = missions->fleet,
        .zones = missions->zones,
        .survey = &slot->survey,
        .battery = &slot->battery,
        .progress = &slot->progress,
    };
    slot->fallback = (struct policy_fallback){
        .fleet = missions->fleet,
        .store = missions->store,
        .journal = missions->journal,
        .mission = &slot->progress.mission,
    };
    slot->replanning = (struct replanning){
        .fleet = missions->fleet,
        .store = missions->store,
        .journal = missions->journal,
        .availability = missions->availability,
        .battery = &slot->battery,
        .progress = &slot->progress,
        .survey = &slot->survey,
        .snapshot = &slot->snapshot,
        .fallback = &slot->fallback,
    };
    replanning_restart(&slot->replanning);
}

void active_missions_init(struct active_missions *missions)
{
    missions->slot_count = 1;
    missions->slots = memory_new(missions->slot_count, sizeof *missions->slots);
    missions->line = memory_new(missions->slot_count + 1, sizeof(struct active_mission *));
    for (size_t i = 0; i < missions->slot_count; i++) {
        connect_slot(missions, &missions->slots[i]);
    }
    missions->line[0] = missions->slots;
}

void active_missions_release(struct active_missions *missions)
{
    for (size_t i = 0; i < missions->slot_count; i++) {
        struct active_mission *slot = &missions->slots[i];
        replanning_release(&slot->replanning);
        policy_fallback_release(&slot->fallback);
        progress_release(&slot->progress);
    }
    free(missions->slots);
    free(missions->line);
}

struct active_mission *active_missions_find(const struct active_missions *missions,
                                            int64_t mission_id)
{
    FOR_EACH_ACTIVE_MISSION (active, missions) {
        if (mission_id && active->progress.mission.id == mission_id) {
            return active;
        }
    }
    return NULL;
}

const struct open_mission *active_missions_mission(const struct active_missions *missions,
                                                   int64_t mission_id)
{
    const struct active_mission *active = active_missions_find(missions, mission_id);

    return active ? &active->progress.mission : NULL;
}

const struct open_point *active_missions_point_of(const struct active_missions *missions,
                                                  const struct fleet_vehicle *vehicle)
{
    const struct open_mission *mission =
        active_missions_mission(missions, vehicle->work.mission_id);

    return mission ? open_mission_find_point(mission, vehicle->work.point_id) : NULL;
}

bool active_missions_is_paused_for(const struct active_missions *missions,
                                   const struct fleet_vehicle *vehicle)
{
    (void)vehicle;
    return progress_is_fleet_paused(&missions->slots->progress);
}

void active_missions_note_measured(struct active_missions *missions, int64_t mission_id,
                                   int64_t point_id)
{
    progress_note_measured(&missions->slots->progress, mission_id, point_id);
}

void active_missions_note_failed_attempt(struct active_missions *missions, int64_t mission_id,
                                         int64_t point_id, const char *reason)
{
    struct active_mission *active = active_missions_find(missions, mission_id);

    if (active) {
        progress_note_failed_attempt(&active->progress, point_id, reason);
    }
}

void active_missions_replan(struct active_missions *missions, const struct fleet_vehicle *vehicle)
{
    (void)vehicle;
    replanning_ask_now(&missions->slots->replanning);
}

void active_missions_restart_plans(struct active_missions *missions)
{
    FOR_EACH_ACTIVE_MISSION (active, missions) {
        replanning_restart(&active->replanning);
    }
}
