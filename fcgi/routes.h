/* The HTTP API as a table. A row carries its own policy and its own documentation. */
#pragma once

#include "fcgi/http/request.h"

/* What the audit log keeps of a request that is not a GET. */
enum trail { TRAIL_BODY, TRAIL_NO_BODY, TRAIL_SECRET, TRAIL_NONE };

struct route {
    const char *method;
    const char *path; /* a part such as ":taskId" matches any */
    enum role role;
    const char *summary;
    const char *takes; /* each a schema of schemas.json, a media type, or NULL for no body */
    const char *gives;

    /* One of these. The first returns a new reference to the reply; the second writes its own. */
    json_t *(*answer)(struct request *request, struct error *err);
    bool (*write)(struct request *request, struct error *err);

    int variant;       /* for a handler that serves several routes */
    const char *query; /* the names that it takes, with spaces between */
    size_t max_body;   /* if not the usual for JSON */
    int status;        /* of a success, if not 200 or, with no body, 204 */
    enum trail trail;
    bool is_public_read; /* opened to anybody by that setting */
};

/* It ends with a zeroed row. */
extern const struct route ROUTES[];

int route_status(const struct route *route);
size_t route_max_body(const struct route *route);
