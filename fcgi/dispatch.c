#include "fcgi/dispatch.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "fcgi/access/audit_trail.h"
#include "fcgi/access/identity.h"
#include "fcgi/access/origin.h"
#include "fcgi/access/rate_limit.h"
#include "fcgi/api/metrics.h"
#include "fcgi/handlers.h"
#include "fcgi/http/reply.h"
#include "fcgi/routes.h"

/* Fills in the request's parameters as it goes. A slash at the end makes no difference. */
static bool match_path(const char *pattern, const char *path, struct request *request)
{
    request->parameter_count = 0;
    while (*pattern) {
        if (*pattern != ':') {
            if (*pattern++ != *path++) {
                return false;
            }
            continue;
        }
        struct path_parameter *parameter = &request->parameters[request->parameter_count++];
        size_t name_length = strcspn(++pattern, "/");
        size_t value_length = strcspn(path, "/");
        if (value_length == 0 || value_length >= sizeof parameter->value) {
            return false;
        }
        *(char *)mempcpy(parameter->name, pattern, name_length) = '\0';
        *(char *)mempcpy(parameter->value, path, value_length) = '\0';
        pattern += name_length;
        path += value_length;
    }
    return *path == '\0' || strcmp(path, "/") == 0;
}

static bool refuse_route(struct request *request, const char *method, const char *path,
                         struct error *err)
{
    struct buffer allowed = { 0 };

    for (const struct route *route = ROUTES; route->path; route++) {
        if (match_path(route->path, path, request)) {
            buffer_append_format(&allowed, "%s%s", allowed.length ? ", " : "", route->method);
        }
    }
    if (allowed.length == 0) {
        return FAIL(err, ERROR_NOT_FOUND, "unknown_route", "there is no route %.100s", path);
    }
    buffer_append_format(&request->headers, "Allow: %s\r\n", allowed.data);
    error_set(err, ERROR_WRONG_METHOD, "wrong_method", "%.100s does not take %.20s (Allow: %s)",
              path, method, allowed.data);
    buffer_free(&allowed);
    return false;
}

static bool find_route(struct request *request, struct error *err)
{
    const char *path = request_variable(request, "PATH_INFO");
    const char *method = request_variable(request, "REQUEST_METHOD");

    method = strcmp(method, "HEAD") == 0 ? "GET" : method; /* nginx drops the body */
    for (const struct route *route = ROUTES; route->path; route++) {
        if (strcmp(route->method, method) == 0 && match_path(route->path, path, request)) {
            request->route = route;
            return true;
        }
    }
    return refuse_route(request, method, path, err);
}

static void note_creation(struct request *request, const json_t *answer)
{
    char *key = text_format("%sId", request->route->path + 1);

    request->created_id = json_integer_at(answer, key);
    free(key);
}

static bool call_handler(struct request *request, struct error *err)
{
    const struct route *route = request->route;

    if (route->write) {
        bool ok = route->write(request, err);
        if (*request->refusal.code) {
            *err = request->refusal;
        }
        return ok && !*request->refusal.code;
    }
    json_t *answer = route->answer(request, err);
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

/* A wrong token counts against its address like any stranger's request. An operator's command does
 * not count: a runaway script must not cost anybody their recall. */
static bool admit(struct request *request, struct error *err)
{
    bool ok = identity_find(request, err) && find_route(request, err) &&
              identity_check_role(request, err);

    if ((ok && request->route->answer == command_send) || throttle_admit(request, err)) {
        return ok;
    }
    request->route = NULL; /* which keeps a flood out of the audit log */
    return false;
}

static bool serve(struct request *request, struct error *err)
{
    if (!guard_admit(request, err)) {
        return false;
    }
    if (request->is_foreign &&
        strcmp(request_variable(request, "REQUEST_METHOD"), "OPTIONS") == 0) {
        reply_begin(request, HTTP_NO_CONTENT, REPLY_JSON, "Access-Control-Max-Age: 600\r\n");
        return true;
    }
    return admit(request, err) &&
           request_read_query(request, request->route->query ? request->route->query : "", err) &&
           request_read_body(request, route_max_body(request->route), err) &&
           call_handler(request, err);
}

void dispatch(struct request *request)
{
    struct error err;
    bool ok = serve(request, &err);

    metrics_count(ok ? NULL : &err);
    if (!ok) {
        reply_error(request, &err);
    }
    if (!request->transport.is_handed_over) {
        trail_record(request, ok ? NULL : &err);
        reply_finish(request);
    }
    request_release(request);
}
