#include "ground/dispatch/mission_switch.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "sql/missions/queue.h"

struct choice_task {
    struct store_work work;
    struct mission_switch *switcher;
    bool is_first; /* It runs at start-up, on the loop's thread. */

    /* How things stood when the task began. */
    int64_t now_ms;
    struct scheduler scheduler;
    int64_t current_id;
    bool is_current_standing;
    uint64_t available;
    bool had_unstored_changes;
    int64_t change_count;
    int64_t *known_ids; /* Of the live missions, in order. */
    size_t known_count;

    struct queued_mission *queue;
    size_t queue_count;
    json_t *summaries;
    bool is_unchanged;
    struct open_mission loaded;
};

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

static void prepare_choice(struct store_work *work)
{
    struct choice_task *task = (struct choice_task *)work;
    const struct mission_switch *switcher = task->switcher;
    const struct live_missions *live = switcher->live_missions;

    task->now_ms = switcher->fleet->now_ms;
    task->scheduler = scheduler_begin_choice(switcher->scheduler);
    task->current_id = switcher->progress->mission.id;
    task->is_current_standing = open_mission_is_standing(&switcher->progress->mission);
    task->available = available_vehicles(switcher);
    task->had_unstored_changes = switcher->store->unstored_mission_changes > 0;
    task->change_count = switcher->store->mission_change_count;
    task->known_ids = memory_new(live->count, sizeof *task->known_ids);
    for (; task->known_count < live->count; task->known_count++) {
        task->known_ids[task->known_count] = live->list[task->known_count].id;
    }
}

static int compare_ids(const void *a, const void *b)
{
    int64_t first = *(const int64_t *)a;
    int64_t second = *(const int64_t *)b;

    return (first > second) - (first < second);
}

static bool load_summary_if_unknown(struct choice_task *task, struct db *db, int64_t id,
                                    struct error *err)
{
    return bsearch(&id, task->known_ids, task->known_count, sizeof id, compare_ids) ||
           json_array_append_new(task->summaries, missions_summary(db, id, err)) == 0;
}

/* The stops that have been replayed are only in memory, and the disk may be too full for them. */
static void apply_replayed_stops(struct choice_task *task)
{
    for (size_t i = 0; i < task->queue_count; i++) {
        struct queued_mission *queued = &task->queue[i];
        const struct live_mission *live =
            live_missions_find(task->switcher->live_missions, queued->id);
        if (live && live->aborted_ms) {
            queued->first_due_ms = queued->next_due_ms = MISSION_NEVER_MS;
        } else if (live && live->is_paused && !queued->is_paused) {
            queued->is_paused = true;
            queued->holds_fleet = live->holds_fleet;
        }
    }
}

static bool choose_and_load(struct store_work *work, struct db *db, struct error *err)
{
    struct choice_task *task = (struct choice_task *)work;

    if (!queue_load(db, task->now_ms, &task->queue, &task->queue_count, err)) {
        return false;
    }
    if (task->is_first) {
        apply_replayed_stops(task);
    }
    int64_t chosen_id = scheduler_choose(&task->scheduler, task->queue, task->queue_count,
                                         task->now_ms, task->current_id, task->available);
    /* Every queued mission is made live, so that no stop has to wait for the database. */
    bool ok = true;
    for (size_t i = 0; ok && i < task->queue_count; i++) {
        ok = load_summary_if_unknown(task, db, task->queue[i].id, err);
    }
    /* A standing request is loaded again even if it keeps the fleet: more points may be due. */
    task->is_unchanged = chosen_id && chosen_id == task->current_id && !task->is_current_standing;
    return ok &&
           (task->is_unchanged || queue_open(db, chosen_id, task->now_ms, &task->loaded, err));
}

/* Takes over the loaded mission. If its id is 0, no mission is left open. */
static void switch_to(const struct mission_switch *switcher, struct open_mission *loaded)
{
    const struct open_mission *current = &switcher->progress->mission;

    if (loaded->id != current->id) {
        if (current->is_started && loaded->id) {
            journal_mission(switcher->journal, current->id, "preempted",
                            "Preempted by mission %" PRId64 ", and will continue afterwards.",
                            loaded->id);
        }
        replanning_restart(switcher->replanning);
    } else if (loaded->point_count != current->point_count) {
        replanning_ask_now(switcher->replanning);
    }
    progress_open(switcher->progress, *loaded);
    *loaded = (struct open_mission){ 0 };
}

static void drop_if_overdue(const struct mission_switch *switcher)
{
    const struct mission_terms terms = switcher->progress->mission.terms;

    if (terms.deadline_ms && terms.deadline_ms <= switcher->fleet->now_ms) {
        progress_drop_mission(switcher->progress);
        scheduler_linger(switcher->scheduler, switcher->fleet->now_ms, terms.linger_s);
    }
}

/* Whether memory was ahead of what the task read, as after a pause or an abort. To act on such a
 * reading would undo the change. */
static bool is_out_of_date(const struct choice_task *task)
{
    const struct mission_switch *switcher = task->switcher;

    return task->had_unstored_changes ||
           task->change_count != switcher->store->mission_change_count ||
           task->current_id != switcher->progress->mission.id;
}

static void act_on_choice(struct store_work *work, const struct error *failure)
{
    struct choice_task *task = (struct choice_task *)work;
    struct mission_switch *switcher = task->switcher;

    if (failure) {
        store_note_failure(switcher->store, failure);
        return;
    }
    drop_if_overdue(switcher);
    if (!task->is_first && is_out_of_date(task)) {
        return;
    }
    live_missions_keep_queued(switcher->live_missions, task->queue, task->queue_count);
    for (size_t i = 0; i < json_array_size(task->summaries); i++) {
        live_missions_take_summary(switcher->live_missions, json_array_get(task->summaries, i));
    }
    const struct live_mission *chosen =
        live_missions_find(switcher->live_missions, task->loaded.id);
    task->loaded.is_paused |= chosen && chosen->is_paused;
    if (task->scheduler.has_overdue) {
        expiry_start(switcher->expiry);
    }
    if (!task->is_unchanged) {
        switch_to(switcher, &task->loaded);
    }
    scheduler_confirm(switcher->scheduler, &task->scheduler);
}

static void release_choice(struct store_work *work)
{
    struct choice_task *task = (struct choice_task *)work;

    free(task->known_ids);
    free(task->queue);
    json_decref(task->summaries);
    open_mission_release(&task->loaded);
}

static void reschedule(struct mission_switch *switcher, bool is_first)
{
    struct choice_task *task = memory_new(1, sizeof *task);

    *task = (struct choice_task){ .work = { .prepare = prepare_choice, .run = choose_and_load, .finish = act_on_choice, .release = release_choice, .is_pending = &switcher->is_loading, }, .switcher = switcher, .is_first = is_first, .summaries = json_array(), };
    store_add_task(switcher->store, &task->work);
}

void mission_switch_open(struct mission_switch *switcher)
{
    reschedule(switcher, true);
}

void mission_switch_step(struct mission_switch *switcher)
{
    const struct open_mission *mission = &switcher->progress->mission;
    const struct store *store = switcher->store;

    drop_if_overdue(switcher);

    bool is_stale = scheduler_poll(switcher->scheduler, switcher->fleet->now_ms);
    if (is_stale && !switcher->is_loading && store->unstored_mission_changes == 0 &&
        store_may_retry(store)) {
        reschedule(switcher, false);
    }
    if (is_stale || !store_is_ready(store) || !mission->id || mission->is_started ||
        mission->is_paused) {
        return;
    }
    if (!(available_vehicles(switcher) & mission->terms.vehicles)) {
        replanning_wait_for_vehicles(switcher->replanning);
    } else {
        progress_start(switcher->progress);
        replanning_restart(switcher->replanning);
    }
}
