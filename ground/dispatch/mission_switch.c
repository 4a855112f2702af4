#include "ground/dispatch/mission_switch.h"

#include <inttypes.h>
#include <stdlib.h>

/* A swarm vehicle counts even when it cannot be heard, because it is still at work. */
static uint64_t available_vehicles(const struct mission_switch *switcher)
{
    uint64_t vehicles = 0;

    FOR_EACH_VEHICLE (vehicle, switcher->fleet) {
        bool is_available = availability_allows_work(switcher->availability, vehicle) ||
                            vehicle->work.duty == DUTY_SWARM;
        vehicles |= (uint64_t)is_available << vehicle->id;
    }
    return vehicles;
}

static bool expire_missions(const struct mission_switch *switcher, struct error *err)
{
    const struct open_mission *mission = &switcher->progress->mission;
    int64_t expired_id;

    while (store_expire_mission(switcher->store, &expired_id, err)) {
        if (!expired_id) {
            return true;
        }
        journal_mission(switcher->journal, expired_id, "deadline_passed",
                        "The mission's deadline has passed.");
        if (expired_id == mission->id) {
            double linger_s = mission->terms.linger_s;
            progress_drop_mission(switcher->progress);
            scheduler_linger(switcher->scheduler, switcher->fleet->now_ms, linger_s);
        }
    }
    return false;
}

static bool choose_mission(const struct mission_switch *switcher, int64_t *mission_id,
                           struct error *err)
{
    struct queued_mission *queue;
    size_t count;
    bool ok = store_load_queue(switcher->store, &queue, &count, err);

    if (ok) {
        *mission_id =
            scheduler_choose(switcher->scheduler, queue, count, switcher->fleet->now_ms,
                             switcher->progress->mission.id, available_vehicles(switcher));
    }
    free(queue);
    return ok;
}

/* An id of 0 leaves no mission open. */
static bool switch_to(const struct mission_switch *switcher, int64_t mission_id, struct error *err)
{
    const struct open_mission *current = &switcher->progress->mission;
    struct open_mission loaded;

    if (!store_load_mission(switcher->store, mission_id, &loaded, err)) {
        return false;
    }
    if (mission_id != current->id) {
        if (current->is_started && mission_id) {
            journal_mission(switcher->journal, current->id, "preempted",
                            "Preempted by mission %" PRId64 ", and will continue afterwards.",
                            mission_id);
        }
        replanning_restart(switcher->replanning);
    } else if (loaded.point_count != current->point_count) {
        replanning_ask_now(switcher->replanning);
    }
    progress_open(switcher->progress, loaded);
    return true;
}

bool mission_switch_reschedule(const struct mission_switch *switcher, struct error *err)
{
    const struct open_mission *current = &switcher->progress->mission;
    int64_t chosen_id;

    if (!expire_missions(switcher, err) || !choose_mission(switcher, &chosen_id, err)) {
        return false;
    }
    /* A standing request is loaded again even if it keeps the fleet: more points may be due. */
    bool is_unchanged =
        current->id && current->id == chosen_id && !open_mission_is_standing(current);
    if (!is_unchanged && !switch_to(switcher, chosen_id, err)) {
        return false;
    }
    scheduler_confirm(switcher->scheduler);
    return true;
}

void mission_switch_step(const struct mission_switch *switcher)
{
    const struct open_mission *mission = &switcher->progress->mission;
    struct error err;

    if (scheduler_poll(switcher->scheduler, switcher->fleet->now_ms) &&
        !mission_switch_reschedule(switcher, &err)) {
        store_note_failure(switcher->store, &err);
        return;
    }
    if (!mission->id || mission->is_started || mission->is_paused) {
        return;
    }
    if (!(available_vehicles(switcher) & mission->terms.vehicles)) {
        replanning_wait_for_vehicles(switcher->replanning);
    } else if (progress_start(switcher->progress)) {
        replanning_restart(switcher->replanning);
    }
}
