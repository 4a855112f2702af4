#include "ground/assign/active_missions.h"

#include <assert.h>
#include <stdlib.h>

#include "core/base/memory.h"

enum { EXTRA_IN_WAIT = 8 };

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
    slot->history = (struct policy_history){
        .fleet = missions->fleet,
        .store = missions->store,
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
        .history = &slot->history,
    };
    replanning_restart(&slot->replanning);
}

size_t active_missions_most_in_wait(const struct fleet_state *fleet)
{
    return fleet->vehicle_count + EXTRA_IN_WAIT;
}

void active_missions_init(struct active_missions *missions)
{
    const struct fleet_state *fleet = missions->fleet;

    /* A slot is not used again while its policy is running. */
    missions->slot_count =
        fleet->vehicle_count + active_missions_most_in_wait(fleet) + PLAN_MOST_AT_ONCE;
    missions->slots = memory_new(missions->slot_count, sizeof *missions->slots);
    missions->line = memory_new(missions->slot_count + 1, sizeof(struct active_mission *));
    for (size_t i = 0; i < missions->slot_count; i++) {
        connect_slot(missions, &missions->slots[i]);
    }
}

void active_missions_release(struct active_missions *missions)
{
    for (size_t i = 0; i < missions->slot_count; i++) {
        struct active_mission *slot = &missions->slots[i];
        replanning_release(&slot->replanning);
        policy_fallback_release(&slot->fallback);
        policy_history_release(&slot->history);
        progress_release(&slot->progress);
    }
    free(missions->slots);
    free(missions->line);
}

/* A closed mission keeps its slot until another mission needs it. A standing request thus remembers
 * its failed attempts and its failed scripts between its rounds. */
static struct active_mission *find_slot(const struct active_missions *missions, int64_t mission_id)
{
    for (size_t i = 0; i < missions->slot_count; i++) {
        if (missions->slots[i].progress.mission.id == mission_id) {
            return &missions->slots[i];
        }
    }
    return NULL;
}

static struct active_mission *clear_oldest_slot(const struct active_missions *missions)
{
    struct active_mission *oldest = NULL;

    for (size_t i = 0; i < missions->slot_count; i++) {
        struct active_mission *slot = &missions->slots[i];
        if (!slot->is_open && !slot->replanning.is_answer_owed &&
            (!oldest || slot->opened_ms < oldest->opened_ms)) {
            oldest = slot;
        }
    }
    assert(oldest);
    oldest->share = (struct mission_share){ 0 };
    policy_history_release(&oldest->history);
    return oldest;
}

static void open_in_slot(struct active_mission *slot, struct open_mission *loaded, bool was_open)
{
    size_t previous_count = was_open ? slot->progress.mission.point_count : 0;

    progress_open(&slot->progress, *loaded);
    *loaded = (struct open_mission){ 0 };
    if (previous_count == 0) {
        slot->progress.vehicles = (struct mission_vehicles){ 0 };
        replanning_restart(&slot->replanning);
    } else if (previous_count != slot->progress.mission.point_count) {
        replanning_note_new_points(&slot->replanning);
    }
}

static bool is_chosen(const struct chosen_mission *chosen, size_t count, int64_t mission_id)
{
    for (size_t i = 0; i < count; i++) {
        if (chosen[i].id == mission_id) {
            return true;
        }
    }
    return false;
}

void active_missions_line_up(struct active_missions *missions, struct chosen_mission *chosen,
                             size_t count, uint64_t wanted_by_queue)
{
    bool *was_open = memory_new(missions->slot_count, sizeof *was_open);

    for (size_t i = 0; i < missions->slot_count; i++) {
        struct active_mission *slot = &missions->slots[i];
        bool stays = is_chosen(chosen, count, slot->progress.mission.id);
        was_open[i] = slot->is_open && stays;
        slot->is_open = stays;
    }
    for (size_t i = 0; i < count; i++) {
        struct active_mission *slot = find_slot(missions, chosen[i].id);
        slot = slot ? slot : clear_oldest_slot(missions);
        if (chosen[i].loaded.id) {
            open_in_slot(slot, &chosen[i].loaded, was_open[slot - missions->slots]);
        }
        slot->is_open = true;
        slot->opened_ms = missions->fleet->now_ms;
        slot->share.place = i;
        slot->share.wanted_ahead = chosen[i].wanted_ahead;
        missions->line[i] = slot;
    }
    missions->line[count] = NULL;
    missions->wanted_by_queue = wanted_by_queue;
    free(was_open);
    FOR_EACH_VEHICLE (vehicle, missions->fleet) {
        if (vehicle->work.duty == DUTY_MEASURING && !active_missions_point_of(missions, vehicle)) {
            fleet_vehicle_set_duty(vehicle, DUTY_IDLE);
        }
    }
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
    int64_t mission_id = fleet_vehicle_duty(vehicle)->flies_mission ? vehicle->work.mission_id
                                                                    : vehicle->share.mission_id;
    const struct active_mission *active = active_missions_find(missions, mission_id);

    return active && progress_is_fleet_paused(&active->progress);
}

void active_missions_note_measured(struct active_missions *missions, int64_t mission_id,
                                   int64_t point_id)
{
    struct active_mission *active = active_missions_find(missions, mission_id);

    if (active) {
        progress_note_measured(&active->progress, point_id);
        replanning_note_measured(&active->replanning, point_id);
    } else {
        /* If that mission is a standing request, the point has a new due time. */
        scheduler_invalidate(missions->scheduler);
    }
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
    FOR_EACH_ACTIVE_MISSION (active, missions) {
        if (progress_can_use_vehicle(&active->progress, vehicle) ||
            vehicle->work.mission_id == active->progress.mission.id) {
            replanning_ask_now(&active->replanning);
        }
    }
}

void active_missions_restart_plans(struct active_missions *missions)
{
    FOR_EACH_ACTIVE_MISSION (active, missions) {
        replanning_restart(&active->replanning);
    }
}

bool active_missions_has_fleet(const struct active_missions *missions, int64_t mission_id)
{
    const struct active_mission *active = active_missions_find(missions, mission_id);

    return active && active->progress.mission.is_started &&
           (active->share.claimed || !active->progress.vehicles.taken);
}

bool active_missions_make_request(struct active_missions *missions, struct plan_request *request)
{
    size_t planning = 0;

    for (size_t i = 0; i < missions->slot_count; i++) {
        planning += missions->slots[i].replanning.is_answer_owed;
    }
    for (size_t i = 1; planning < PLAN_MOST_AT_ONCE && i <= missions->slot_count; i++) {
        size_t index = (missions->planned_slot + i) % missions->slot_count;
        struct active_mission *slot = &missions->slots[index];
        if (slot->is_open && replanning_make_request(&slot->replanning, request)) {
            missions->planned_slot = index;
            return true;
        }
    }
    return false;
}

void active_missions_take_plan(struct active_missions *missions, int64_t mission_id,
                               const struct plan *plan)
{
    struct active_mission *slot = find_slot(missions, mission_id);

    if (slot && !slot->is_open) {
        replanning_restart(&slot->replanning);
    }
    if (slot) {
        replanning_take_plan(&slot->replanning, plan);
    }
}

bool active_missions_is_surveying(const struct active_missions *missions)
{
    FOR_EACH_ACTIVE_MISSION (active, missions) {
        if (point_survey_is_under_way(&active->survey) && progress_is_flying(&active->progress) &&
            !active->progress.mission.is_paused && active->progress.vehicles.offered) {
            return true;
        }
    }
    return false;
}
