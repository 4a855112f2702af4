#include "fcgi/access/audit_trail.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "fcgi/access/audit_queue.h"

void audit_trail_set_created_id(struct request *request, int64_t id)
{
    request->audit.created_id = id;
}

void audit_trail_skip(struct request *request)
{
    request->audit.is_done = true;
}

static bool should_record(const struct request *request)
{
    bool is_dry_run = false;
    struct error err;

    request_switch(request, "dryRun", &is_dry_run, &err);
    return request->route && request->caller.kind && !request->audit.is_done && !is_dry_run &&
           strcmp(request->route->method, "GET") != 0 && request->route->audit != AUDIT_NONE;
}

/* Copies only the fields that are known to be harmless. A body that is not valid JSON is left out
 * whole, because its secrets cannot be found. */
static void append_without_secrets(struct buffer *detail, const struct buffer *body)
{
    static const char *const keys[] = { "name", "role", NULL };
    json_t *json = json_loadb(body->data, body->length, 0, NULL);

    for (const char *const *key = keys; *key; key++) {
        const char *value = json_string_value(json_object_get(json, *key));
        if (value) {
            buffer_append_format(detail, "%s%s: %s", detail->length ? ", " : "", *key, value);
        }
    }
    if (json_object_get(json, "password")) {
        buffer_append_format(detail, "%swith a password", detail->length ? ", " : "");
    }
    json_decref(json);
}

static void append_detail(const struct request *request, struct buffer *detail)
{
    if (request->audit.created_id) {
        buffer_append_format(detail, "id %" PRId64, request->audit.created_id);
    }
    if (request->route->audit == AUDIT_SECRET) {
        append_without_secrets(detail, &request->body);
    } else if (request->route->audit == AUDIT_BODY && request->body.length > 0) {
        buffer_append_format(detail, "%s%.500s", detail->length ? ", " : "", request->body.data);
    }
}

char *audit_trail_actor(const struct request *request)
{
    const struct caller *caller = &request->caller;

    return text_format("%s%s%s", caller->kind, *caller->name ? " " : "", caller->name);
}

/* The query of a refused request is left out, because it may hold a token sent by mistake. */
char *audit_trail_action(const struct request *request, bool is_refused)
{
    const char *query = is_refused ? "" : request_variable(request, "QUERY_STRING");

    return text_format("%s %s%s%s", request->route->method, request_variable(request, "PATH_INFO"),
                       *query ? "?" : "", query);
}

void audit_trail_record(struct request *request, const struct error *refusal)
{
    struct buffer detail = { 0 };

    if (!should_record(request)) {
        return;
    }
    char *actor = audit_trail_actor(request);
    char *action = audit_trail_action(request, refusal);
    const char *why = NULL;
    if (refusal) {
        why = request->route->audit == AUDIT_SECRET ? refusal->code : refusal->message;
    }
    append_detail(request, &detail);
    audit_queue_add(&(struct audit_entry){ actor, request_variable(request, "REMOTE_ADDR"), action,
                                           detail.data, .refusal = why });
    /* A change is usually in the log by the time it is answered. A flight command cannot wait. */
    if (request->route->lane != LANE_STOP && request->route->lane != LANE_MOVE) {
        audit_queue_wait();
    }
    request->audit.is_done = true;
    buffer_free(&detail);
    free(action);
    free(actor);
}
