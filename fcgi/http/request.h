/* One HTTP request, and what a handler may use to answer it. */
#pragma once

#include <uriparser/Uri.h>

#include "core/base/json.h"
#include "fcgi/http/transport.h"
#include "fcgi/http/worker.h"
#include "sql/access/roles.h"

enum { REQUEST_MAX_PARAMETERS = 4 };

/* A part of the path that the route spells ":name". */
struct path_parameter {
    char name[16];
    char value[72];
};

struct request {
    struct transport transport;
    struct worker *worker;
    const struct route *route;
    struct caller caller;
    bool is_foreign; /* from a page of one of the allowed origins */
    struct path_parameter parameters[REQUEST_MAX_PARAMETERS];
    size_t parameter_count;
    UriQueryListA *query;
    struct buffer body;
    struct buffer headers; /* whole lines, for whatever the reply turns out to be */
    int64_t created_id;    /* these two are for the audit log */
    bool is_recorded;
    bool is_cut_off; /* by the client, or by us for `refusal` */
    struct error refusal;
    bool replying; /* the status has gone out */
};

/* A CGI variable; "" if it is not set. */
const char *request_variable(const struct request *request, const char *name);

/* `allowed` lists the names that the query may have, with spaces between. */
bool request_read_query(struct request *request, const char *allowed, struct error *err);
bool request_read_body(struct request *request, size_t limit, struct error *err);
void request_release(struct request *request);

/* A value from the path or else from the query; NULL if neither has it. */
const char *request_text(const struct request *request, const char *name);

/* These leave the result alone when the request has no such value. */
bool request_id(const struct request *request, const char *name, int64_t *id, struct error *err);
bool request_count(const struct request *request, const char *name, int64_t least, int64_t most,
                   int64_t *count, struct error *err);
bool request_switch(const struct request *request, const char *name, bool *is_on,
                    struct error *err);

/* A script whose id is empty must not remove them all. */
bool request_check_id_or_all(const struct request *request, struct error *err);

/* From "start" and "end"; all of time without them. */
bool request_window(const struct request *request, int64_t *start_ms, int64_t *end_ms,
                    struct error *err);

/* The body, as a new reference. */
json_t *request_json(const struct request *request, struct error *err);

struct db *request_fleet(struct request *request, struct error *err);
struct db *request_telemetry(struct request *request, struct error *err);

/* For the routes of one registry entry: fleet.db, and the path's :id. */
struct db *request_fleet_and_id(struct request *request, int64_t *id, struct error *err);

/* Has ingest do a job. Takes over `arguments`, and returns a new reference. */
json_t *request_ingest(const char *job, json_t *arguments, struct error *err);
json_t *request_ingest_for_id(const struct request *request, const char *job, struct error *err);
