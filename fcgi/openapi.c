#include "fcgi/openapi.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "fcgi/http/reply.h"

static const char TEMPLATE[] = {
#include "fcgi/schemas.json.inc"
    , '\0'
};

static json_t *content_of(const char *what)
{
    if (strchr(what, '/')) {
        return json_pack("{s:{}}", what);
    }
    return json_pack("{s:{s:{s:s+}}}", REPLY_JSON, "schema", "$ref", "#/components/schemas/", what);
}

static void add_parameter(json_t *list, json_t *known, const char *name, bool is_in_path)
{
    json_t *parameter = json_pack("{s:s, s:s, s:b}", "name", name, "in",
                                  is_in_path ? "path" : "query", "required", is_in_path);

    json_object_update(parameter, json_object_get(known, name));
    json_array_append_new(list, parameter);
}

/* Also appends the route's path to `path`, with each :name written as {name}. */
static json_t *parameters_of(const struct route *route, json_t *known, struct buffer *path)
{
    char *parts = text_format("%s", route->path);
    char *names = text_format("%s", route->query ? route->query : "");
    json_t *list = json_array();
    char *rest;

    for (char *part = strtok_r(parts, "/", &rest); part; part = strtok_r(NULL, "/", &rest)) {
        if (*part == ':') {
            add_parameter(list, known, part + 1, true);
            buffer_append_format(path, "/{%s}", part + 1);
        } else {
            buffer_append_format(path, "/%s", part);
        }
    }
    for (char *name = strtok_r(names, " ", &rest); name; name = strtok_r(NULL, " ", &rest)) {
        add_parameter(list, known, name, false);
    }
    free(names);
    free(parts);
    return list;
}

static json_t *responses_of(const struct route *route)
{
    char *status = text_format("%d", route_status(route));
    json_t *content = route->gives ? content_of(route->gives) : NULL;

    if (route->query && text_is_listed("format", route->query)) {
        json_attach(content, "*/*", json_object());
    }
    json_t *responses =
        json_pack("{s:{s:s, s:o*}, s:{s:s, s:o}}", status, "description", "Success", "content",
                  content, "default", "description", "An error", "content", content_of("Error"));
    if (route->query && text_is_listed("dryRun", route->query)) {
        json_attach(responses, "200",
                    json_pack("{s:s, s:o}", "description", "A dry run", "content",
                              route->dry_run_gives ? content_of(route->dry_run_gives)
                                                   : json_incref(content)));
    }
    free(status);
    return responses;
}

static void add_operation(json_t *paths, const struct route *route, json_t *known)
{
    struct buffer path = { 0 };
    json_t *operation = json_pack(
        "{s:s, s:[s#], s:s, s:o, s:o}", "summary", route->summary, "tags", route->path + 1,
        (int)strcspn(route->path + 1, "/"), "x-role", role_name(route->role), "parameters",
        parameters_of(route, known, &path), "responses", responses_of(route));
    char *method = text_format("%s", route->method);

    if (route->takes) {
        json_attach(operation, "requestBody",
                    json_pack("{s:b, s:o}", "required", true, "content", content_of(route->takes)));
    }
    if (route->role == ROLE_ANYBODY) {
        json_attach(operation, "security", json_array());
    }
    for (char *letter = method; *letter; letter++) {
        *letter = (char)tolower(*letter);
    }
    if (!json_object_get(paths, path.data)) {
        json_attach(paths, path.data, json_object());
    }
    json_attach(json_object_get(paths, path.data), method, operation);
    free(method);
    buffer_free(&path);
}

json_t *openapi_describe(const struct route *routes, const char *mount, struct error *err)
{
    json_t *document = json_from_text(TEMPLATE, strlen(TEMPLATE), err);
    json_t *paths = json_object();

    for (const struct route *route = routes; route->path; route++) {
        add_operation(paths, route, json_object_get(document, "x-parameters"));
    }
    json_object_del(document, "x-parameters");
    json_attach(json_object_get(document, "info"), "version", json_string(BANDADA_VERSION));
    json_attach(document, "servers", json_pack("[{s:s}]", "url", *mount ? mount : "/"));
    json_attach(document, "paths", paths);
    return document;
}
