/* Checks one mission request, and stores it in the queue. This runs away from the loop, with its
 * own copy of the fleet. A request that is slow to check takes several steps, and holds no lock
 * between them. */
#pragma once

#include "core/base/json.h"
#include "ground/checks/reachability.h"
#include "ground/requests/plan_cache.h"

struct request_task;

struct request_outcome {
    json_t *summary;     /* NULL after a dry run, which has only a report. */
    char *report;        /* JSON text, for the caller. */
    char *results;       /* JSON text, for MQTT. */
    int64_t replaced_id; /* The mission that the request has replaced, or 0. */
};

/* Borrows `body`, an object, and the cache. Nothing else may use either of them meanwhile. Call
 * this on the loop. */
struct request_task *request_task_new(const struct reachability *reachability, json_t *body,
                                      struct plan_cache *cache);
void request_task_free(struct request_task *task);

/* Call this again for as long as it sets *has_more. After a failure, nothing has been queued. */
bool request_task_step(struct request_task *task, struct db *db, bool *has_more, struct error *err);

/* Whether the steps have stopped to wait for request_task_plan, after which they go on. */
bool request_task_awaits_plan(const struct request_task *task);

/* Runs the protocol's description. That may take seconds, so it is not for the store's thread. */
bool request_task_plan(struct request_task *task, struct error *err);

/* Valid after the last step, until the task is freed. */
const struct request_outcome *request_task_outcome(const struct request_task *task);
