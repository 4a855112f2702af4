/* One HTTP request, and what a handler may use to answer it. */
#pragma once

#include <uriparser/Uri.h>

#include "core/base/json.h"
#include "fcgi/http/route.h"
#include "fcgi/http/transport.h"
#include "fcgi/http/worker.h"
#include "sql/access/roles.h"

enum { REQUEST_MAX_PARAMETERS = 4 };

/* The value of a part of the path that the route's pattern writes as ":name". */
struct path_parameter {
    char name[16];
    char value[72];
};

/* Only reply.c writes these fields. */
struct reply_state {
    struct buffer headers; /* whole lines, sent with a success and with an error alike */
    bool has_started;      /* the status line has been sent */
    bool is_cut_off;       /* the client has gone, or `refusal` says why we stopped */
    struct error refusal;
};

/* Only access/audit_trail.c writes these fields. */
struct audit_state {
    int64_t created_id;
    bool is_done; /* the request has been recorded, or is not to be recorded */
};

struct request {
    struct transport transport;
    struct worker *worker;
    const struct route *route; /* set by dispatch.c, as are the next two */
    int64_t arrived_ms;        /* by the monotonic clock */
    /* Fails if the caller has lost the right to this request since it began. */
    bool (*check_caller)(struct request *request, struct error *err);
    struct caller caller; /* set by access/identity.c */
    bool is_cross_origin; /* set by access/origin.c, for a page of a site in allow-origins */
    struct path_parameter parameters[REQUEST_MAX_PARAMETERS];
    size_t parameter_count;
    UriQueryListA *query;
    struct buffer body; /* the handler may change or free it */
    int upload_fd;      /* in place of the body, if the route has `is_upload`; otherwise 0 */
    struct reply_state reply;
    struct audit_state audit;
};

/* Whether `path` fits a route's pattern. If so, the request then has the path's parameters. A
 * trailing slash is ignored. */
bool request_match_path(struct request *request, const char *pattern, const char *path);

/* Returns a CGI variable, or "" if it is not set. */
const char *request_variable(const struct request *request, const char *name);

/* `allowed` lists the parameters that the query may have, separated by spaces. */
bool request_read_query(struct request *request, const char *allowed, struct error *err);
bool request_read_body(struct request *request, size_t limit, struct error *err);
void request_release(struct request *request);

/* Returns the parameter from the path, or else from the query, or else NULL. */
const char *request_text(const struct request *request, const char *name);

/* These leave the result unchanged if the parameter is absent, and fail if it is invalid. */
bool request_id(const struct request *request, const char *name, int64_t *id, struct error *err);
bool request_integer(const struct request *request, const char *name, int64_t min, int64_t max,
                     int64_t *count, struct error *err);
bool request_switch(const struct request *request, const char *name, bool *is_on,
                    struct error *err);

/* A DELETE needs either an id or ?all, so that a client whose id variable is empty does not delete
 * everything. */
bool request_check_id_or_all(const struct request *request, struct error *err);

/* Reads the parameters "start" and "end". A missing parameter leaves that end of the window
 * open. */
bool request_window(const struct request *request, int64_t *start_ms, int64_t *end_ms,
                    struct error *err);

/* Parses the body. Returns a new reference, or NULL on failure. */
json_t *request_json(const struct request *request, struct error *err);

/* The worker's connections to fleet.db and telemetry.db, or NULL on failure. Do not close them. */
struct db *request_fleet_db(struct request *request, struct error *err);
struct db *request_telemetry_db(struct request *request, struct error *err);

/* Also reads the :id in the path, which is 0 if the route has none. */
struct db *request_fleet_db_and_id(struct request *request, int64_t *id, struct error *err);
