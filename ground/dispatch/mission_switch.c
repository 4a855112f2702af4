#include "ground/dispatch/mission_switch.h"

#include <stdlib.h>

#include "core/base/memory.h"
#include "ground/dispatch/mission_choice.h"
#include "sql/missions/queue.h"

struct choice_task {
    struct store_work work;
    struct mission_switch *switcher;
    bool is_first; /* It runs at start-up, on the loop's thread. */

    /* How things stood when the task began. */
    int64_t now_ms;
    struct scheduler scheduler;
    bool had_unstored_changes;
    int64_t change_count;
    int64_t *known_ids; /* Of the live missions, in order. */
    size_t known_count;

    struct queued_mission *queue;
    size_t queue_count;
    json_t *summaries;
    struct mission_choice choice;
};

static void prepare_choice(struct store_work *work)
{
    struct choice_task *task = (struct choice_task *)work;
    const struct mission_switch *switcher = task->switcher;
    const struct live_missions *live = switcher->live_missions;

    task->now_ms = switcher->fleet->now_ms;
    task->scheduler = scheduler_begin_choice(switcher->scheduler);
    mission_choice_begin(&task->choice, switcher->missions);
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
    /* Every queued mission is made live, so that no stop has to wait for the database. */
    bool ok = true;
    for (size_t i = 0; ok && i < task->queue_count; i++) {
        ok = load_summary_if_unknown(task, db, task->queue[i].id, err);
    }
    return ok && mission_choice_make(&task->choice, &task->scheduler, task->queue,
                                     task->queue_count, db, err);
}

static void drop_overdue(const struct mission_switch *switcher)
{
    FOR_EACH_ACTIVE_MISSION (active, switcher->missions) {
        const struct open_mission *mission = &active->progress.mission;
        if (mission->point_count > 0 && mission->terms.deadline_ms &&
            mission->terms.deadline_ms <= switcher->fleet->now_ms) {
            progress_drop_mission(&active->progress, mission->terms.linger_s);
        }
    }
}

/* Whether memory was ahead of what the task read, as after a pause or an abort. To act on such a
 * reading would undo the change. */
static bool is_out_of_date(const struct choice_task *task)
{
    const struct mission_switch *switcher = task->switcher;

    return task->had_unstored_changes ||
           task->change_count != switcher->store->mission_change_count;
}

static void act_on_choice(struct store_work *work, const struct error *failure)
{
    struct choice_task *task = (struct choice_task *)work;
    struct mission_switch *switcher = task->switcher;
    struct mission_choice *choice = &task->choice;

    if (failure) {
        store_note_failure(switcher->store, failure);
        return;
    }
    if (!task->is_first && is_out_of_date(task)) {
        return;
    }
    live_missions_keep_queued(switcher->live_missions, task->queue, task->queue_count);
    for (size_t i = 0; i < json_array_size(task->summaries); i++) {
        live_missions_take_summary(switcher->live_missions, json_array_get(task->summaries, i));
    }
    for (size_t i = 0; i < choice->chosen_count; i++) {
        struct open_mission *loaded = &choice->chosen[i].loaded;
        const struct live_mission *live = live_missions_find(switcher->live_missions, loaded->id);
        loaded->is_paused |= live && live->is_paused;
    }
    if (task->scheduler.has_overdue) {
        expiry_start(switcher->expiry);
    }
    drop_overdue(switcher);
    active_missions_line_up(switcher->missions, choice->chosen, choice->chosen_count,
                            choice->wanted);
    scheduler_confirm(switcher->scheduler, &task->scheduler);
}

static void release_choice(struct store_work *work)
{
    struct choice_task *task = (struct choice_task *)work;

    free(task->known_ids);
    free(task->queue);
    json_decref(task->summaries);
    mission_choice_release(&task->choice);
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

static void start_if_possible(const struct mission_switch *switcher, struct active_mission *active)
{
    const struct open_mission *mission = &active->progress.mission;

    if (mission->is_started || mission->is_paused || mission->point_count == 0) {
        return;
    }
    if (active->progress.vehicles.offered & fleet_state_available(switcher->fleet)) {
        progress_start(&active->progress);
        replanning_restart(&active->replanning);
    } else {
        replanning_wait_for_vehicles(&active->replanning);
    }
}

void mission_switch_step(struct mission_switch *switcher)
{
    const struct store *store = switcher->store;

    drop_overdue(switcher);
    sharing_review(switcher->sharing);

    bool is_stale = scheduler_poll(switcher->scheduler, switcher->fleet->now_ms);
    if (is_stale && !switcher->is_loading && store->unstored_mission_changes == 0 &&
        store_may_retry(store)) {
        reschedule(switcher, false);
    }
    if (!is_stale && store_is_ready(store)) {
        FOR_EACH_ACTIVE_MISSION (active, switcher->missions) {
            start_if_possible(switcher, active);
        }
    }
}
