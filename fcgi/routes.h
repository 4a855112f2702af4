#pragma once

#include "fcgi/request.h"

struct route {
    const char *method;
    const char *path; /* a part such as ":taskId" matches any */

    /* One of these. The first returns a new reference to the reply; the second writes its own. */
    json_t *(*answer)(struct request *request, struct error *err);
    bool (*write)(struct request *request, struct error *err);

    int variant;       /* for a handler that serves several routes */
    const char *query; /* the names that it takes, with spaces between */
    size_t max_body;
    int status; /* of a success, if not 200 */
};

/* Finds the request's route, checks what the route's row asks for, and sends the reply. */
void routes_serve(struct request *request);
