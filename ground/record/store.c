#include "ground/record/store.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/log.h"
#include "core/base/memory.h"
#include "ground/record/commit.h"
#include "sql/missions/vehicles.h"

enum { RETRY_PERIOD_MS = 500, LOG_PERIOD_MS = 60000, STUCK_AFTER_MS = 20000 };
enum { VEHICLE_DELAY_MS = 1000 };
enum { MAX_WAITING_WRITES = 20000, MAX_LARGE_WRITES_PER_COMMIT = 64 };

/* Either a task or a commit. */
struct store_job {
    struct job job;
    struct store *store;
    struct db *db;
    struct store_work *task;
    struct commit commit;
    bool ok;
    struct error err;
};

static void push(struct store_queue *queue, struct store_work *work)
{
    work->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = work;
    queue->last = work;
}

static struct store_work *pop(struct store_queue *queue)
{
    struct store_work *work = queue->first;

    queue->first = work ? work->next : NULL;
    return work;
}

static void free_work(struct store_work *work)
{
    if (work && work->release) {
        work->release(work);
    }
    free(work);
}

static void free_queue(struct store_queue *queue)
{
    while (queue->first) {
        free_work(pop(queue));
    }
}

static void free_job(struct store_job *job)
{
    free_work(job->task);
    free_queue(&job->commit.writes);
    free(job->commit.records);
    free(job->commit.ended_mission_ids);
    free(job);
}

bool store_open(struct store *store, struct error *err)
{
    const struct fleet_state *fleet = store->fleet;
    struct db *db = fleet->config->db;
    struct vehicle_record record;

    /* The first commit is always needed: the last run may have left a mission ready to end. */
    store->commit_due_ms = fleet->now_ms;
    /* A mission would wait for ever for a vehicle that has lost its slot. */
    if (!vehicles_dismiss_above(db, (uint32_t)fleet->vehicle_count,
                                duty_row(DUTY_PARKED)->stored_name, err)) {
        return false;
    }
    for (size_t i = 0; i < fleet->vehicle_count; i++) {
        if (!vehicles_load(db, (uint32_t)i + 1, &record, err)) {
            return false;
        }
        fleet_vehicle_restore(&fleet->vehicles[i], &record, &fleet->config->limits, fleet->now_ms);
    }
    return true;
}

void store_release(struct store *store)
{
    if (store->job) {
        free_job(store->job);
    }
    free_queue(&store->writes);
    free_queue(&store->tasks);
    free(store->changed_mission_ids);
}

static void commit_within(struct store *store, int64_t delay_ms)
{
    if (store->fleet->now_ms + delay_ms < store->commit_due_ms) {
        store->commit_due_ms = store->fleet->now_ms + delay_ms;
    }
}

static void set_pending(const struct store_work *work, bool is_pending)
{
    if (work->is_pending) {
        *work->is_pending = is_pending;
    }
}

void store_write(struct store *store, struct store_work *write)
{
    set_pending(write, true);
    push(&store->writes, write);
    store->write_count++;
    store->unstored_mission_changes += write->is_mission_change;
    store->mission_change_count += write->is_mission_change;
    commit_within(store, write->delay_ms);
}

void store_add_task(struct store *store, struct store_work *task)
{
    set_pending(task, true);
    push(&store->tasks, task);
}

void store_note_failure(struct store *store, const struct error *err)
{
    const struct fleet_state *fleet = store->fleet;

    if (!store->is_failing && fleet->now_ms >= store->quiet_until_ms) {
        store->quiet_until_ms = fleet->now_ms + LOG_PERIOD_MS;
        log_error("%s; trying again", err->message);
    }
    store->is_failing = true;
    store->failure = *err;
    store->retry_ms = fleet->now_ms + ground_config_real_ms(fleet->config, RETRY_PERIOD_MS);
    commit_within(store, 0);
}

void store_note_changed_mission(struct store *store, int64_t mission_id)
{
    for (size_t i = store->changed_count; i-- > 0;) {
        if (store->changed_mission_ids[i] == mission_id) {
            return;
        }
    }
    store->changed_mission_ids =
        memory_grow(store->changed_mission_ids, &store->changed_capacity, store->changed_count + 1,
                    sizeof *store->changed_mission_ids);
    store->changed_mission_ids[store->changed_count++] = mission_id;
}

int64_t store_take_changed_mission(struct store *store)
{
    int64_t *ids = store->changed_mission_ids;

    if (store->changed_count == 0) {
        return 0;
    }
    int64_t first_id = ids[0];
    memmove(ids, ids + 1, --store->changed_count * sizeof *ids);
    return first_id;
}

static void finish_work(struct store_work *work)
{
    set_pending(work, false);
    if (work->finish) {
        work->finish(work, work->has_failed ? &work->failure : NULL);
    }
    free_work(work);
}

static void run_task(struct store_work *task, struct db *db)
{
    task->has_more = false;
    task->has_failed = !task->run(task, db, &task->failure);
}

static void finish_task(struct store *store, struct store_work *task)
{
    if (task->has_more && !task->has_failed) {
        push(&store->tasks, task);
    } else {
        finish_work(task);
    }
}

static void finish_commit(struct store *store, struct commit *commit)
{
    store->is_failing = false;
    for (size_t i = 0; i < commit->record_count; i++) {
        const struct vehicle_record *record = &commit->records[i];
        fleet_vehicle_confirm_save(fleet_state_find(store->fleet, record->id), record);
    }
    for (struct store_work *write; (write = pop(&commit->writes));) {
        store->write_count--;
        store->unstored_mission_changes -= write->is_mission_change;
        if (write->mission_id && !write->has_failed) {
            store_note_changed_mission(store, write->mission_id);
        }
        finish_work(write);
    }
    for (size_t i = 0; i < commit->ended_count; i++) {
        live_missions_remove(store->live_missions, commit->ended_mission_ids[i]);
        store_note_changed_mission(store, commit->ended_mission_ids[i]);
    }
}

/* The commit's writes go back in front of the writes that have been added since. */
static void take_back_commit(struct store *store, struct commit *commit)
{
    for (size_t i = 0; i < commit->record_count; i++) {
        fleet_vehicle_mark_unsaved(fleet_state_find(store->fleet, commit->records[i].id));
    }
    while (store->writes.first) {
        push(&commit->writes, pop(&store->writes));
    }
    store->writes = commit->writes;
    commit->writes = (struct store_queue){ 0 };
}

static void run_job(struct job *base)
{
    struct store_job *job = (struct store_job *)base;

    if (job->task) {
        run_task(job->task, job->db);
    } else {
        job->ok = commit_run(&job->commit, job->db, &job->err);
    }
}

static void finish_job(struct job *base)
{
    struct store_job *job = (struct store_job *)base;
    struct store *store = job->store;

    store->job = NULL;
    if (job->task) {
        finish_task(store, job->task);
        job->task = NULL;
    } else if (job->ok) {
        finish_commit(store, &job->commit);
    } else {
        take_back_commit(store, &job->commit);
        store_note_failure(store, &job->err);
    }
    free_job(job);
}

/* All changed vehicles go in one commit, so that the stored clearances never conflict. */
static struct commit gather_commit(struct store *store)
{
    const struct fleet_state *fleet = store->fleet;
    struct commit commit = { fleet->now_ms,
                             .records = memory_new(fleet->vehicle_count, sizeof *commit.records) };

    FOR_EACH_VEHICLE (vehicle, fleet) {
        if (vehicle->is_unsaved) {
            commit.records[commit.record_count++] = fleet_vehicle_begin_save(vehicle);
        }
    }
    for (int large = 0; store->writes.first && large < MAX_LARGE_WRITES_PER_COMMIT;) {
        large += !store->writes.first->is_small;
        push(&commit.writes, pop(&store->writes));
    }
    store->commit_due_ms = store->writes.first ? fleet->now_ms : MISSION_NEVER_MS;
    return commit;
}

static struct store_work *take_task(struct store *store)
{
    struct store_work *task = pop(&store->tasks);

    if (task->prepare) {
        task->prepare(task);
    }
    return task;
}

static void start_job(struct store *store, bool is_task)
{
    const struct ground_config *config = store->fleet->config;
    struct store_job *job = memory_new(1, sizeof *job);

    *job = (struct store_job){ .job = { .run = run_job, .finish = finish_job },
                               .store = store,
                               .db = config->db };
    if (is_task) {
        job->task = take_task(store);
    } else {
        job->commit = gather_commit(store);
    }
    store->is_turn_of_tasks = !is_task;
    store->job = job;
    store->job_since_ms = store->fleet->now_ms;
    job_submit(&config->store_runner, &job->job);
}

static void note_changed_vehicles(struct store *store)
{
    FOR_EACH_VEHICLE (vehicle, store->fleet) {
        if (vehicle->is_unsaved) {
            commit_within(store, vehicle->needs_save_now ? 0 : VEHICLE_DELAY_MS);
        }
    }
}

void store_step(struct store *store)
{
    note_changed_vehicles(store);

    bool is_commit_due = store->fleet->now_ms >= store->commit_due_ms && store_may_retry(store);
    bool is_task_due = store->tasks.first && (store->is_turn_of_tasks || !is_commit_due);
    if (!store->job && (is_commit_due || is_task_due)) {
        start_job(store, is_task_due);
    }
}

bool store_run_tasks_now(struct store *store, struct error *err)
{
    while (store->tasks.first && !store->is_failing) {
        struct store_work *task = take_task(store);
        run_task(task, store->fleet->config->db);
        finish_task(store, task);
    }
    *err = store->failure;
    return !store->is_failing;
}

bool store_flush(struct store *store)
{
    bool has_given_up = store->is_flushing && store->is_failing;

    note_changed_vehicles(store);
    if (!store->job && store->commit_due_ms != MISSION_NEVER_MS && !has_given_up) {
        store->is_flushing = true;
        start_job(store, false);
    }
    return !store->job;
}

bool store_is_idle(const struct store *store)
{
    return !store->job;
}

bool store_is_full(const struct store *store)
{
    return store->write_count >= MAX_WAITING_WRITES;
}

bool store_is_ready(const struct store *store)
{
    bool is_stuck = store->job && store->fleet->now_ms - store->job_since_ms >= STUCK_AFTER_MS;

    return !store->is_failing && !is_stuck;
}

const char *store_problem(const struct store *store)
{
    return store->is_failing ? store->failure.message : NULL;
}

bool store_may_retry(const struct store *store)
{
    return store->fleet->now_ms >= store->retry_ms;
}
