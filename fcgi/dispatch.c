#include "fcgi/dispatch.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "fcgi/access/audit_trail.h"
#include "fcgi/access/identity.h"
#include "fcgi/access/origin.h"
#include "fcgi/access/rate_limit.h"
#include "fcgi/api/handlers.h"
#include "fcgi/api/metrics.h"
#include "fcgi/http/reply.h"
#include "fcgi/http/upload.h"
#include "fcgi/routes.h"

static const char *method_of(const struct request *request)
{
    const char *method = request_variable(request, "REQUEST_METHOD");

    return strcmp(method, "HEAD") == 0 ? "GET" : method; /* nginx drops the body */
}

static bool refuse_route(struct request *request, struct error *err)
{
    const char *path = request_variable(request, "PATH_INFO");
    const char *method = method_of(request);
    struct buffer allowed = { 0 };

    for (const struct route *route = ROUTES; route->path; route++) {
        if (request_match_path(request, route->path, path)) {
            buffer_append_format(&allowed, "%s%s", allowed.length ? ", " : "", route->method);
        }
    }
    if (allowed.length == 0) {
        return FAIL(err, ERROR_NOT_FOUND, "unknown_route", "there is no route %.100s", path);
    }
    reply_add_headers(request, "Allow: %s\r\n", allowed.data);
    error_set(err, ERROR_WRONG_METHOD, "wrong_method", "%.100s does not take %.20s (Allow: %s)",
              path, method, allowed.data);
    buffer_free(&allowed);
    return false;
}

enum lane dispatch_prepare(struct request *request)
{
    const char *path = request_variable(request, "PATH_INFO");
    const char *method = method_of(request);

    request->arrived_ms = monotonic_ms();
    request->check_caller = identity_check_again;
    for (const struct route *route = ROUTES; route->path; route++) {
        if (strcmp(route->method, method) == 0 && request_match_path(request, route->path, path)) {
            request->route = route;
            if (route->is_upload) {
                return LANE_UPLOAD;
            }
            return route->lane == LANE_STOP && command_is_release(request) ? LANE_RELEASE
                                                                           : route->lane;
        }
    }
    return LANE_ORDINARY;
}

/* The answer to POST /drone has the new id as "droneId", and likewise for the other resources. */
static void note_creation(struct request *request, const json_t *answer)
{
    char *key = text_format("%sId", request->route->path + 1);

    audit_trail_set_created_id(request, json_integer_at(answer, key));
    free(key);
}

static bool call_handler(struct request *request, struct error *err)
{
    const struct route *route = request->route;

    if (route->write) {
        bool ok = route->write(request, err);
        if (*request->reply.refusal.code) {
            *err = request->reply.refusal;
        }
        return ok && !*request->reply.refusal.code;
    }
    json_t *answer = route->answer(request, err);
    if (*request->reply.refusal.code) {
        *err = request->reply.refusal;
        json_decref(answer);
        return false;
    }
    if (json_is_true(json_object_get(answer, "dryRun"))) {
        reply_json(request, HTTP_OK, answer);
        return json_discard(answer);
    }
    if (answer && route->gives) {
        reply_json(request, route_status(route), answer);
    } else if (answer) {
        reply_begin(request, route_status(route), REPLY_JSON, "");
    }
    if (route->status == HTTP_CREATED) {
        note_creation(request, answer);
    }
    return json_discard(answer);
}

/* A request with a wrong token is rate-limited as an anonymous request. An operator's flight
 * command is never limited, so that a runaway script with the same token cannot block a recall. */
static bool check_access(struct request *request, struct error *err)
{
    bool ok = identity_find(request, err) && (request->route || refuse_route(request, err)) &&
              identity_check_role(request, err);

    if ((ok && request->route->answer == command_send) || rate_limit_check(request, err)) {
        return ok;
    }
    request->route = NULL; /* so that a flood does not fill the audit log */
    return false;
}

/* An upload can take minutes, in which its caller may lose the right to it. */
static bool read_body(struct request *request, struct error *err)
{
    size_t limit = route_max_body(request->route);

    return request->route->is_upload
               ? upload_receive(request, limit, err) && request->check_caller(request, err)
               : request_read_body(request, limit, err);
}

static bool serve(struct request *request, struct error *err)
{
    if (!origin_check_request(request, err)) {
        return false;
    }
    if (request->is_cross_origin &&
        strcmp(request_variable(request, "REQUEST_METHOD"), "OPTIONS") == 0) {
        reply_begin(request, HTTP_NO_CONTENT, REPLY_JSON, "Access-Control-Max-Age: 600\r\n");
        return true;
    }
    return check_access(request, err) &&
           request_read_query(request, request->route->query ? request->route->query : "", err) &&
           read_body(request, err) && call_handler(request, err);
}

/* `err` is NULL for a success. */
static void conclude(struct request *request, const struct error *err)
{
    metrics_count(err);
    if (err) {
        reply_error(request, err);
    }
    if (!request->transport.is_handed_over) {
        audit_trail_record(request, err);
        reply_finish(request);
    }
    request_release(request);
}

void dispatch(struct request *request, struct worker *worker)
{
    struct error err;

    request->worker = worker;
    conclude(request, serve(request, &err) ? NULL : &err);
}

void dispatch_refuse_as_busy(struct request *request, struct worker *worker)
{
    struct error err;

    request->worker = worker;
    /* The check adds the headers without which another site's page could not read the refusal. */
    if (origin_check_request(request, &err)) {
        error_set(&err, ERROR_UNAVAILABLE, "server_busy",
                  "too many requests of this kind are waiting; try again later");
    }
    conclude(request, &err);
}
