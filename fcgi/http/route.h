/* One row of the route table: a method and a path, with their handler, policy and documentation. */
#pragma once

#include "core/base/json.h"
#include "fcgi/http/lanes.h"
#include "sql/access/roles.h"

enum { HTTP_OK = 200, HTTP_CREATED = 201, HTTP_NO_CONTENT = 204 };

struct request;

/* What the audit log keeps of a request other than a GET: its body; no body; only the name and role
 * from a body that holds a password; or no entry at all. */
enum audit_detail { AUDIT_BODY, AUDIT_NO_BODY, AUDIT_SECRET, AUDIT_NONE };

struct route {
    const char *method;
    const char *path; /* a part such as ":taskId" matches any value */
    enum role role;
    const char *summary;
    /* The bodies of the request and of the reply. Each is the name of a schema in schemas.json, a
     * media type, or NULL for no body. */
    const char *takes;
    const char *gives;

    /* A row has one of these handlers. `answer` returns the reply's JSON as a new reference, and
     * `write` writes the reply itself. On failure they fill in *err and return NULL or false. */
    json_t *(*answer)(struct request *request, struct error *err);
    bool (*write)(struct request *request, struct error *err);

    const char *dry_run_gives; /* NULL if that is the same as `gives` */

    int variant;       /* for a handler that serves several routes */
    const char *query; /* the allowed parameters, separated by spaces */
    size_t max_body;   /* 0 for the default */
    int status;        /* on success; 0 for 200, or for 204 if the reply has no body */
    enum audit_detail audit;
    enum lane lane;
    /* The body goes to a file, in LANE_UPLOAD. The path needs a location in nginx/bandada.conf. */
    bool is_upload;
    bool is_public_read; /* the public-read setting opens this route to anybody */
};

/* The row's value, or the default if the row gives none. */
int route_status(const struct route *route);
size_t route_max_body(const struct route *route);
