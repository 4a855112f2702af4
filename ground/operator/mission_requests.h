/* Takes mission requests into the queue. */
#pragma once

#include "ground/dispatch/zone_watch.h"

struct mission_requests {
    struct db *db;
    const struct fleet_state *fleet;
    const struct publisher *publisher;
    const struct separation *separation;
    const struct reachability *reachability;
    struct scheduler *scheduler;
    struct progress *progress;
    struct zone_watch *zone_watch;
};

/* Returns a new reference to the mission's report. After a failure, nothing has been queued. */
json_t *mission_requests_submit(const struct mission_requests *requests, json_t *body,
                                struct error *err);
