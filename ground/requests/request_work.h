/* Completes a request with what its protocol makes of it: the orders' parameters, the needs, the
 * space, and the points to fly. */
#pragma once

#include "ground/requests/plan_cache.h"
#include "ground/requests/request_reader.h"

/* The request borrows from this. */
struct request_work {
    struct work_question question;
    json_t *plan;
    char *params;
    struct requested_point *points;
};

/* Reads the protocol's files, and takes the plan from the cache if it is there. The work borrows
 * the zones, the fields and the places. Release the work even after a failure. */
bool request_work_open(struct request_work *work, const struct site_zones *zones,
                       const struct request_fields *fields, const struct request_places *places,
                       const struct mission_request *request, const struct plan_cache *cache,
                       struct error *err);

/* For work that has no plan yet. This waits for a child process. */
bool request_work_plan(struct request_work *work, struct plan_cache *cache, struct error *err);

/* For work that has its plan. */
bool request_work_apply(struct request_work *work, struct mission_request *request,
                        struct error *err);

void request_work_release(struct request_work *work);
