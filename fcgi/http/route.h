/* One row of the route table: a method and a path, with their handler, policy and documentation. */
#pragma once

#include "core/base/json.h"
#include "sql/access/roles.h"

enum { HTTP_OK = 200, HTTP_CREATED = 201, HTTP_NO_CONTENT = 204 };

struct request;

/* What the audit log keeps of a request that is not a GET. */
enum audit_detail { AUDIT_BODY, AUDIT_NO_BODY, AUDIT_SECRET, AUDIT_NONE };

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
    enum audit_detail audit;
    bool is_public_read; /* opened to anybody by that setting */
};

/* The row's value, or the default if the row gives none. */
int route_status(const struct route *route);
size_t route_max_body(const struct route *route);
