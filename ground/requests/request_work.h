/* Completes a request with what its protocol makes of it: the orders' parameters, the needs, the
 * space, and the points to fly. It waits for a child process, so it is for the store's thread. */
#pragma once

#include "ground/airspace/site_zones.h"
#include "ground/requests/request_reader.h"

/* What the request borrows. */
struct request_work {
    json_t *plan;
    char *params;
    struct requested_point *points;
};

/* Release the work even after a failure. */
bool request_work_apply(struct request_work *work, const struct site_zones *zones,
                        const struct request_fields *fields, const struct request_places *places,
                        struct mission_request *request, struct error *err);
void request_work_release(struct request_work *work);
