#include "ground/operator/mission_requests.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "ground/requests/request_task.h"

/* The size of a request is the number of values in its JSON, and one for every 100 bytes of a text.
 * Each takes about 100 bytes of memory. */
enum { MAX_WAITING_SIZE = 500000, BYTES_PER_VALUE = 100 };

struct plan_job {
    struct job job;
    struct mission_requests *requests;
    struct request_task *request;
    bool ok;
    struct error err;
};

struct waiting_request {
    json_t *body;
    size_t size;
    struct ground_caller caller;
    struct request_task *task; /* NULL until its first step. */
    struct plan_job planning;
    struct waiting_request *next;
};

/* Deals with the first waiting request. */
struct submit_task {
    struct store_work work;
    struct mission_requests *requests;
    struct request_task *request;
    bool is_abandoned;
};

static void answer_first(struct mission_requests *requests, const char *json,
                         const struct error *refusal)
{
    struct waiting_request *first = requests->first;

    requests->first = first->next;
    requests->waiting_size -= first->size;
    first->caller.answer(first->caller.context, json, refusal);
    request_task_free(first->task);
    json_decref(first->body);
    free(first);
}

static void prepare_step(struct store_work *work)
{
    struct submit_task *task = (struct submit_task *)work;
    struct mission_requests *requests = task->requests;
    struct waiting_request *first = requests->first;

    task->is_abandoned =
        first->caller.is_waiting && !first->caller.is_waiting(first->caller.context);
    if (!first->task) {
        first->task = request_task_new(requests->reachability, first->body, &requests->plans);
    }
    task->request = first->task;
}

static bool run_step(struct store_work *work, struct db *db, struct error *err)
{
    const struct submit_task *task = (struct submit_task *)work;

    if (task->is_abandoned) {
        return FAIL(err, ERROR_UNAVAILABLE, "ground_unavailable", "the caller has hung up");
    }
    return request_task_step(task->request, db, &work->has_more, err);
}

static void take_outcome(struct mission_requests *requests, const struct request_outcome *outcome)
{
    if (outcome->replaced_id) {
        struct active_mission *replaced =
            active_missions_find(requests->missions, outcome->replaced_id);
        if (replaced && replaced->progress.mission.point_count > 0) {
            progress_set_paused(&replaced->progress, false, false);
            progress_drop_mission(&replaced->progress, 0);
        }
        live_missions_remove(requests->live_missions, outcome->replaced_id);
        store_note_changed_mission(requests->store, outcome->replaced_id);
    }
    live_missions_take_summary(requests->live_missions, outcome->summary);
    scheduler_invalidate(requests->scheduler);
    publisher_send_results(requests->publisher, json_integer_at(outcome->summary, "missionId"),
                           outcome->results);
}

static void add_steps(struct mission_requests *requests);

static void start_first(struct mission_requests *requests)
{
    /* The zones are reloaded first, because the caller may have changed them a moment ago. */
    zone_watch_reload(requests->zone_watch);
    add_steps(requests);
}

static void conclude_first(struct mission_requests *requests, const struct error *failure)
{
    const struct request_outcome *outcome = request_task_outcome(requests->first->task);

    if (!failure && outcome->summary) {
        take_outcome(requests, outcome);
    }
    answer_first(requests, failure ? NULL : outcome->report, failure);
    if (requests->first) {
        start_first(requests);
    }
}

static void run_plan(struct job *job)
{
    struct plan_job *planning = (struct plan_job *)job;

    planning->ok = request_task_plan(planning->request, &planning->err);
}

static void finish_plan(struct job *job)
{
    const struct plan_job planning = *(struct plan_job *)job; /* The answer frees the job. */

    if (planning.ok) {
        add_steps(planning.requests);
    } else {
        conclude_first(planning.requests, &planning.err);
    }
}

static void finish_steps(struct store_work *work, const struct error *failure)
{
    const struct submit_task *task = (struct submit_task *)work;
    struct mission_requests *requests = task->requests;
    struct plan_job *planning = &requests->first->planning;

    if (failure || !request_task_awaits_plan(task->request)) {
        conclude_first(requests, failure);
        return;
    }
    *planning = (struct plan_job){ { .run = run_plan, .finish = finish_plan },
                                   requests,
                                   .request = task->request };
    job_submit(&requests->store->fleet->config->request_runner, &planning->job);
}

static void add_steps(struct mission_requests *requests)
{
    struct submit_task *task = memory_new(1, sizeof *task);

    *task = (struct submit_task){
        .work = { .prepare = prepare_step, .run = run_step, .finish = finish_steps },
        .requests = requests,
    };
    store_add_task(requests->store, &task->work);
}

/* jansson's parser limits the depth. */
static size_t size_of(json_t *value) /* NOLINT(misc-no-recursion) */
{
    size_t size = 1 + json_string_length(value) / BYTES_PER_VALUE;
    const char *key;
    json_t *member;

    for (size_t i = 0; i < json_array_size(value); i++) {
        size += size_of(json_array_get(value, i));
    }
    json_object_foreach (value, key, member) {
        size += size_of(member) + strlen(key) / BYTES_PER_VALUE;
    }
    return size;
}

void mission_requests_submit(struct mission_requests *requests, json_t *body,
                             struct ground_caller caller)
{
    struct error err;

    if (requests->waiting_size >= MAX_WAITING_SIZE) {
        error_set(&err, ERROR_UNAVAILABLE, "database_busy",
                  "too many requests are waiting to be stored");
        ground_caller_refuse(&caller, &err);
        return;
    }
    struct waiting_request *request = memory_new(1, sizeof *request);
    request->body = json_is_object(body) ? json_incref(body) : json_pack("{s:O?}", "points", body);
    request->size = size_of(request->body);
    request->caller = caller;
    requests->waiting_size += request->size;
    *(requests->first ? &requests->last->next : &requests->first) = request;
    requests->last = request;
    if (requests->first == request) {
        start_first(requests);
    }
}

void mission_requests_release(struct mission_requests *requests)
{
    struct error err;

    error_set(&err, ERROR_UNAVAILABLE, "ground_unavailable", "bandada-ground is stopping");
    while (requests->first) {
        answer_first(requests, NULL, &err);
    }
    plan_cache_release(&requests->plans);
}
