#include "fcgi/routes.h"

#include <stdio.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/script/files.h"
#include "core/site/site.h"
#include "fcgi/guard.h"
#include "fcgi/handlers.h"
#include "fcgi/reply.h"
#include "sql/devices.h"

enum { JSON_BODY = 128 << 10, REQUEST_BODY = 1 << 20, TRIAL_BODY = 4 << 20 };

#define LIST "limit cursor "
#define SAMPLES "format points spaced limit cursor "
#define WINDOW "start end"

// clang-format off
#define CHANGE_ROUTES(name, prefix, kind)                                                          \
    { "PATCH", name "/:id", prefix##_change, .variant = (kind), .max_body = JSON_BODY },           \
    { "PUT", name "/:id", prefix##_change, .variant = (kind), .max_body = JSON_BODY },             \
    { "DELETE", name "/:id", prefix##_delete, .variant = (kind), .status = HTTP_NO_CONTENT }

#define ENTRY_ROUTES(name, prefix, kind)                                                           \
    { "POST", name, prefix##_create, .variant = (kind), .max_body = JSON_BODY,                     \
      .status = HTTP_CREATED },                                                                    \
    { "GET", name "/:id", prefix##_read, .variant = (kind) },                                      \
    CHANGE_ROUTES(name, prefix, kind)

#define TELEMETRY_ROUTES(path)                                                                     \
    { "GET", "/telemetry" path, .write = telemetry_read, .query = SAMPLES WINDOW },                \
    { "GET", "/telemetry" path "/last", .write = telemetry_read, .query = SAMPLES WINDOW,          \
      .variant = TELEMETRY_LAST }
// clang-format on

static const struct route ROUTES[] = {
    TELEMETRY_ROUTES("/mission/:missionId"),
    TELEMETRY_ROUTES("/task/:taskId"),
    TELEMETRY_ROUTES("/task/:taskId/drone/:droneId"),
    TELEMETRY_ROUTES("/task/:taskId/sensor/:sensorId"),
    { "GET", "/telemetry/drone/:droneId/start/:start/end/:end", .write = telemetry_read,
      .query = SAMPLES },
    { "GET", "/telemetry/sensor/:sensorId/start/:start/end/:end", .write = telemetry_read,
      .query = SAMPLES },
    { "GET", "/events", .write = events_open, .query = "missionId taskId droneId cursor" },

    { "GET", "/drone", device_list, .variant = DEVICE_DRONE, .query = LIST "q" },
    ENTRY_ROUTES("/drone", device, DEVICE_DRONE),
    { "GET", "/sensor", device_list, .variant = DEVICE_SENSOR, .query = LIST "q" },
    ENTRY_ROUTES("/sensor", device, DEVICE_SENSOR),
    { "GET", "/camera", device_list, .variant = DEVICE_CAMERA, .query = LIST "q" },
    ENTRY_ROUTES("/camera", device, DEVICE_CAMERA),
    { "GET", "/task", task_list, .query = LIST "missionId droneId sensorId" },
    ENTRY_ROUTES("/task", task, 0),
    { "GET", "/mission", mission_list, .query = LIST "q state droneId" },
    { "POST", "/mission", mission_create, .query = "wait", .max_body = REQUEST_BODY,
      .status = HTTP_CREATED },
    { "GET", "/mission/:id", mission_read, .query = "wait" },
    CHANGE_ROUTES("/mission", mission, 0),
    { "GET", "/mission/:missionId/export", .write = telemetry_export_mission },
    { "GET", "/measurement", .write = measurement_list,
      .query = "format missionId pointId " WINDOW },

    { "POST", "/mission/:missionId/:command", command_send, .max_body = JSON_BODY },
    { "POST", "/drone/:droneId/:command", command_send, .max_body = JSON_BODY },
    { "POST", "/fleet/:command", command_send, .max_body = JSON_BODY },

    { "GET", "/site", .answer = site_get },
    { "PATCH", "/site", site_patch, .max_body = JSON_BODY },
    { "PUT", "/site", site_patch, .max_body = JSON_BODY },
    { "GET", "/site/export", .write = site_export, .query = "format" },
    { "GET", "/point", .write = point_list },
    { "GET", "/point/:id", .answer = point_read },
    { "POST", "/point/import", .write = point_import, .query = "name as dryRun",
      .max_body = SITE_MAX_FILE_BYTES },
    { "POST", "/point/grid", .write = point_grid, .query = "dryRun", .max_body = JSON_BODY },
    { "POST", "/point", part_create, .variant = KIND_POINT, .max_body = JSON_BODY,
      .status = HTTP_CREATED },
    CHANGE_ROUTES("/point", part, KIND_POINT),
    { "DELETE", "/point", part_delete, .variant = KIND_POINT, .query = "all",
      .status = HTTP_NO_CONTENT },
    { "GET", "/pad", part_list, .variant = KIND_PAD },
    ENTRY_ROUTES("/pad", part, KIND_PAD),
    { "GET", "/area", part_list, .variant = KIND_AREA },
    ENTRY_ROUTES("/area", part, KIND_AREA),
    { "GET", "/map", .answer = map_read },
    { "GET", "/tile/:z/:x/:y", .write = map_tile },

    { "GET", "/script", .answer = script_list },
    { "GET", "/script/:kind/:name", .answer = script_get },
    { "GET", "/script/:kind/:name/version", .answer = script_versions },
    { "PUT", "/script/:kind/:name", script_save, .max_body = SCRIPT_MAX_BYTES },
    { "DELETE", "/script/:kind/:name", script_delete, .status = HTTP_NO_CONTENT },
    { "POST", "/script/:kind/:name/check", script_check, .max_body = SCRIPT_MAX_BYTES },
    { "POST", "/trial", trial_post, .max_body = TRIAL_BODY },

    { "GET", "/reject", reject_list, .query = LIST "q" },
    { "POST", "/reject/replay", .answer = reject_replay },
    { "POST", "/reject/:id/replay", .answer = reject_replay },
    { "DELETE", "/reject", reject_delete, .status = HTTP_NO_CONTENT },
    { "DELETE", "/reject/:id", reject_delete, .status = HTTP_NO_CONTENT },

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
        bool ok = route->write(request, err);
        if (*request->refusal.code) {
            *err = request->refusal;
        }
        return ok && !*request->refusal.code;
    }
    json_t *answer = route->answer(request, err);
    if (answer && route->status == HTTP_NO_CONTENT) {
        reply_begin(request, route->status, REPLY_JSON, "");
    } else if (answer) {
        reply_json(request, route->status ? route->status : HTTP_OK, answer);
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
    if (request->fcgi) {
        reply_finish(request);
    }
    buffer_free(&allow);
}
