/* The ground's way to the disk. The loop hands the store a piece of work, goes on, and is told
 * later how the work ended. The store runs one job at a time on its runner, so results come back in
 * the order in which the database saw the work.
 *
 * A write is retried until it is stored. Writes are stored in order, many in each commit, together
 * with the vehicles that have changed. A task is tried once. Commits and tasks take turns, so that
 * neither can keep the other waiting. */
#pragma once

#include "ground/fleet/fleet_state.h"
#include "ground/record/live_missions.h"
#include "ground/record/store_work.h"

struct store_job;

struct store {
    const struct fleet_state *fleet;
    struct live_missions *live_missions;

    struct store_queue writes;
    struct store_queue tasks;
    struct store_job *job; /* NULL while the store is idle. */
    int64_t job_since_ms;
    bool is_turn_of_tasks;
    bool is_flushing;
    int64_t commit_due_ms;
    size_t write_count; /* Including those of the job. */

    size_t unstored_mission_changes;
    int64_t mission_change_count;
    int64_t *changed_mission_ids;
    size_t changed_count;
    size_t changed_capacity;

    bool is_failing; /* From a failure until the next successful commit. */
    struct error failure;
    int64_t retry_ms;
    int64_t quiet_until_ms; /* No other failure is logged until then. */
};

/* Restores every vehicle of the fleet from its record. This waits, so it is only for start-up. */
bool store_open(struct store *store, struct error *err);

/* Drops all unfinished work. The runner must not be running the store's job, or finish it later. */
void store_release(struct store *store);

void store_write(struct store *store, struct store_work *write);
void store_add_task(struct store *store, struct store_work *task);

/* Starts the next job, if the store is idle and has work. Call this after each round of decisions.
 */
void store_step(struct store *store);

/* Runs the waiting tasks on the caller's thread, for start-up. Fails if one of them calls
 * store_note_failure. */
bool store_run_tasks_now(struct store *store, struct error *err);

/* For a ground that is about to close: commits without delay, and starts no task. Returns true once
 * everything is stored, or a commit has failed. */
bool store_flush(struct store *store);

bool store_is_idle(const struct store *store);

/* Whether so many writes are waiting that a write that the ground can do without must be dropped.
 */
bool store_is_full(const struct store *store);

/* False while the database is failing or stuck. No vehicle is given work meanwhile. */
bool store_is_ready(const struct store *store);

/* Why the latest decisions are not on disk yet, or NULL. */
const char *store_problem(const struct store *store);

/* Notes the failure of a task that the ground cannot do without, and will add again. */
void store_note_failure(struct store *store, const struct error *err);

/* False for a moment after a failure, so that such a task is not added again at once. */
bool store_may_retry(const struct store *store);

/* The missions that have changed in the database, for the publisher. The second function returns
 * each mission once, and 0 if there is none left. */
void store_note_changed_mission(struct store *store, int64_t mission_id);
int64_t store_take_changed_mission(struct store *store);
