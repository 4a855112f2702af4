#include "fcgi/http/request.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/telemetry/times.h"

bool request_match_path(struct request *request, const char *pattern, const char *path)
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

const char *request_variable(const struct request *request, const char *name)
{
    const char *value = FCGX_GetParam(name, transport_variables(&request->transport));

    return value ? value : "";
}

bool request_read_query(struct request *request, const char *allowed, struct error *err)
{
    const char *text = request_variable(request, "QUERY_STRING");

    if (*text && uriDissectQueryMallocA(&request->query, NULL, text, text + strlen(text)) != 0) {
        return FAIL(err, ERROR_INVALID, "bad_query", "the query cannot be read");
    }
    for (const UriQueryListA *item = request->query; item; item = item->next) {
        /* An unknown parameter is refused, because a misspelt filter would silently return the
         * wrong rows. "_" is allowed, because clients add it to bypass caches. */
        if (!text_is_listed(item->key, allowed) && strcmp(item->key, "_") != 0) {
            return FAIL(err, ERROR_INVALID, "unknown_parameter",
                        "this route has no parameter '%.40s'; it takes: %s", item->key,
                        *allowed ? allowed : "none");
        }
        if (item->value && !text_is_utf8(item->value, strlen(item->value))) {
            return FAIL(err, ERROR_INVALID, "bad_query", "%s is not UTF-8 text", item->key);
        }
    }
    return true;
}

bool request_read_body(struct request *request, size_t limit, struct error *err)
{
    int64_t length;

    if (limit == 0 || !text_to_integer(request_variable(request, "CONTENT_LENGTH"), &length)) {
        length = 0;
    }
    if (length < 0 || (size_t)length > limit) {
        return FAIL(err, ERROR_TOO_LARGE, "too_large",
                    "the body has %" PRId64 " bytes, and this route takes up to %zu", length,
                    limit);
    }
    char *space_for_body = buffer_reserve(&request->body, (size_t)length);
    buffer_advance(&request->body,
                   transport_read(&request->transport, space_for_body, (size_t)length));
    return request->body.length == (size_t)length ||
           FAIL(err, ERROR_INVALID, "bad_request", "the body ends before its stated length");
}

void request_release(struct request *request)
{
    if (request->upload_fd) {
        close(request->upload_fd);
    }
    uriFreeQueryListA(request->query);
    buffer_free(&request->body);
    buffer_free(&request->reply.headers);
}

const char *request_text(const struct request *request, const char *name)
{
    for (size_t i = 0; i < request->parameter_count; i++) {
        if (strcmp(request->parameters[i].name, name) == 0) {
            return request->parameters[i].value;
        }
    }
    for (const UriQueryListA *item = request->query; item; item = item->next) {
        if (strcmp(item->key, name) == 0) {
            return item->value ? item->value : "";
        }
    }
    return NULL;
}

static bool read_integer(const struct request *request, const char *name, const char *code,
                         int64_t min, int64_t max, int64_t *value, struct error *err)
{
    const char *text = request_text(request, name);

    return !text || (text_to_integer(text, value) && *value >= min && *value <= max) ||
           FAIL(err, ERROR_INVALID, code,
                "%s must be a whole number from %" PRId64 " to %" PRId64 ", not '%.40s'", name, min,
                max, text);
}

bool request_id(const struct request *request, const char *name, int64_t *id, struct error *err)
{
    return read_integer(request, name, "bad_id", 1, ID_MAX, id, err);
}

bool request_integer(const struct request *request, const char *name, int64_t min, int64_t max,
                     int64_t *count, struct error *err)
{
    return read_integer(request, name, "bad_parameter", min, max, count, err);
}

bool request_switch(const struct request *request, const char *name, bool *is_on, struct error *err)
{
    const char *text = request_text(request, name);
    const struct option_row row = { name, OPTION_SWITCH, .target = is_on };
    struct error why;

    return !text || option_assign(&row, *text ? text : NULL, &why) ||
           FAIL(err, ERROR_INVALID, "bad_parameter", "%s %s", name, why.message);
}

bool request_check_id_or_all(const struct request *request, struct error *err)
{
    bool is_for_all = false;

    return request_switch(request, "all", &is_for_all, err) &&
           (request_text(request, "id") || is_for_all ||
            FAIL(err, ERROR_INVALID, "missing_id", "give an id, or add ?all to delete every item"));
}

static bool read_time(const struct request *request, const char *name, int64_t *time_ms,
                      struct error *err)
{
    const char *given = request_text(request, name);

    return !given || time_from_query(given, name, time_ms, err);
}

bool request_window(const struct request *request, int64_t *start_ms, int64_t *end_ms,
                    struct error *err)
{
    *start_ms = 0;
    *end_ms = TIME_MAX_MS;
    return read_time(request, "start", start_ms, err) && read_time(request, "end", end_ms, err) &&
           (*start_ms <= *end_ms ||
            FAIL(err, ERROR_INVALID, "bad_range", "start, %s, is after end, %s",
                 time_to_text(*start_ms).text, time_to_text(*end_ms).text));
}

json_t *request_json(const struct request *request, struct error *err)
{
    if (request->body.length == 0) {
        error_set(err, ERROR_INVALID, "empty_request", "the request has no body; send JSON");
        return NULL;
    }
    return json_from_text(request->body.data, request->body.length, err);
}

struct db *request_fleet_db(struct request *request, struct error *err)
{
    return worker_fleet_db(request->worker, err);
}

struct db *request_telemetry_db(struct request *request, struct error *err)
{
    return worker_telemetry_db(request->worker, err);
}

struct db *request_fleet_db_and_id(struct request *request, int64_t *id, struct error *err)
{
    *id = 0;
    return request_id(request, "id", id, err) ? request_fleet_db(request, err) : NULL;
}
