/* Takes mission requests into the queue, one at a time and in the order of their arrival. The
 * store's thread checks and queues a request, but never waits for the request's protocol: that is a
 * job for the request runner. */
#pragma once

#include "ground/dispatch/zone_watch.h"
#include "ground/operator/caller.h"
#include "ground/record/publisher.h"
#include "ground/requests/plan_cache.h"

struct waiting_request;

struct mission_requests {
    struct store *store;
    struct live_missions *live_missions;
    const struct publisher *publisher;
    const struct reachability *reachability;
    struct scheduler *scheduler;
    struct active_missions *missions;
    struct zone_watch *zone_watch;

    struct waiting_request *first;
    struct waiting_request *last;
    size_t waiting_size;
    struct plan_cache plans;
};

/* This is ground_request: see ground.h. */
void mission_requests_submit(struct mission_requests *requests, json_t *body,
                             struct ground_caller caller);

/* Refuses the requests that are still waiting. Call this just before the store is released. The
 * request runner must not be running a job, or finish one later. */
void mission_requests_release(struct mission_requests *requests);
