#include "fcgi/routes.h"

#include <stdio.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/formats/site.h"
#include "fcgi/guard.h"
#include "fcgi/handlers.h"
#include "fcgi/reply.h"
#include "sql/devices.h"

enum { JSON_BODY = 128 << 10 };

#define LIST "limit cursor "

#define DEVICE_ROUTES(name, kind)                                                                    \
    { "GET", "/" name, device_list, .variant = (kind), .query = LIST "q" }, { "POST",                \
                                                                              "/" name,              \
                                                                              device_create,         \
                                                                              .variant = (kind),     \
                                                                              .max_body = JSON_BODY, \
                                                                              .creates = true },     \
    {                                                                                                \
        "GET", "/" name "/:id", device_read, .variant = (kind)                                       \
    }

#define TELEMETRY_ROUTES(path)                                                                     \
    { "GET", "/telemetry" path, .write = telemetry_history },                                      \
    {                                                                                              \
        "GET", "/telemetry" path "/last", .write = telemetry_last                                  \
    }

static const struct route ROUTES[] = {
    TELEMETRY_ROUTES("/mission/:missionId"),
    TELEMETRY_ROUTES("/task/:taskId"),
    TELEMETRY_ROUTES("/task/:taskId/drone/:droneId"),
    TELEMETRY_ROUTES("/task/:taskId/sensor/:sensorId"),
    { "GET", "/telemetry/drone/:droneId/start/:start/end/:end", .write = telemetry_history },
    { "GET", "/telemetry/sensor/:sensorId/start/:start/end/:end", .write = telemetry_history },

    DEVICE_ROUTES("drone", DEVICE_DRONE),
    DEVICE_ROUTES("sensor", DEVICE_SENSOR),
    DEVICE_ROUTES("camera", DEVICE_CAMERA),

    { "GET", "/task", task_list, .query = LIST "missionId droneId sensorId" },
    { "POST", "/task", task_create, .max_body = JSON_BODY, .creates = true },
    { "GET", "/task/:id", .answer = task_read },

    { "GET", "/mission", mission_list, .query = LIST "q state droneId" },
    { "POST", "/mission", mission_create, .max_body = JSON_BODY, .creates = true },
    { "GET", "/mission/:id", .answer = mission_read },

    { "GET", "/point", .answer = point_list },
    { "POST", "/point/import", point_import, .query = "name", .max_body = SITE_MAX_FILE_BYTES,
      .creates = true },

    { "GET", "/reject", reject_list, .query = LIST "q" },
    { "GET", "/health", .answer = health_read },
};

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

/* On failure, `allow` is the header that lists the methods which the path does have. */
static bool find_route(struct request *request, struct buffer *allow, struct error *err)
{
    const char *path = request_variable(request, "PATH_INFO");
    const char *method = request_variable(request, "REQUEST_METHOD");

    method = strcmp(method, "HEAD") == 0 ? "GET" : method; /* nginx drops the body */
    for (const struct route *route = ROUTES; route < ROUTES + COUNT_OF(ROUTES); route++) {
        if (strcmp(route->method, method) == 0 && match_path(route->path, path, request)) {
            request->route = route;
            return true;
        }
    }
    for (const struct route *route = ROUTES; route < ROUTES + COUNT_OF(ROUTES); route++) {
        if (match_path(route->path, path, request)) {
            buffer_append_format(allow, "%s%s", allow->length ? ", " : "Allow: ", route->method);
        }
    }
    if (allow->length == 0) {
        return FAIL(err, ERROR_NOT_FOUND, "unknown_route", "there is no route %.100s", path);
    }
    error_set(err, ERROR_WRONG_METHOD, "wrong_method", "%.100s does not take %.20s (%s)", path,
              method, allow->data);
    buffer_append_text(allow, "\r\n");
    return false;
}

static bool call_handler(struct request *request, struct error *err)
{
    const struct route *route = request->route;

    if (!request_read_query(request, route->query ? route->query : "", err) ||
        !request_read_body(request, route->max_body, err)) {
        return false;
    }
    if (route->write) {
        return route->write(request, err);
    }
    json_t *answer = route->answer(request, err);
    if (answer) {
        reply_json(request, route->creates ? HTTP_CREATED : HTTP_OK, answer);
    }
    return json_discard(answer);
}

void routes_serve(struct request *request)
{
    struct buffer allow = { 0 };
    struct error err;

    if (!guard_admit(request, &err) || !find_route(request, &allow, &err) ||
        !call_handler(request, &err)) {
        reply_error(request, &err, allow.data ? allow.data : "");
    }
    reply_finish(request);
    buffer_free(&allow);
}
