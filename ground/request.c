#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "ground/bridge.h"
#include "ground/policy.h"

#define DEFAULT_POLICY "first-free"

enum { MAX_POINTS = 5000, MAX_NAME_BYTES = 200, MAX_QUEUED = 1000 };

static bool read_points(json_t *list, struct mission_request *request, struct error *err)
{
    size_t count = json_array_size(list);

    if (!json_is_array(list)) {
        return FAIL(err, ERROR_INVALID, "bad_request",
                    "a request is a list of point ids, such as [1,2,3] or {\"points\":[1,2,3]}");
    }
    if (count == 0) {
        return FAIL(err, ERROR_INVALID, "empty_request", "the request names no points");
    }
    if (count > MAX_POINTS) {
        return FAIL(err, ERROR_TOO_LARGE, "too_many_points",
                    "the request names %zu points, and a mission can have %d", count, MAX_POINTS);
    }
    request->point_ids = memory_new(count, sizeof *request->point_ids);
    request->point_count = count;
    for (size_t i = 0; i < count; i++) {
        if (!json_to_id(json_array_get(list, i), "each point", &request->point_ids[i], err)) {
            return false;
        }
    }
    return true;
}

static bool read_text(json_t *value, const char *key, const char **text, struct error *err)
{
    if (!json_is_string(value) || json_string_length(value) > MAX_NAME_BYTES) {
        return FAIL(err, ERROR_INVALID, "bad_field", "%s must be text of up to %d bytes", key,
                    MAX_NAME_BYTES);
    }
    *text = json_string_value(value);
    return true;
}

static bool read_field(const char *key, json_t *value, struct mission_request *request,
                       struct error *err)
{
    if (strcmp(key, "missionId") == 0) {
        return json_is_null(value) || json_to_id(value, key, &request->mission_id, err);
    }
    if (strcmp(key, "name") == 0) {
        return json_is_null(value) || read_text(value, key, &request->name, err);
    }
    if (strcmp(key, "policy") == 0) {
        return json_is_null(value) || read_text(value, key, &request->policy, err);
    }
    /* Ignoring a field such as a height would fly something other than what was asked for. */
    return strcmp(key, "points") == 0 ||
           FAIL(err, ERROR_INVALID, "unknown_field",
                "a request has no field '%s'; it takes points, policy, name and missionId", key);
}

static bool read_request(json_t *body, struct mission_request *request, struct error *err)
{
    const char *key;
    json_t *value;

    json_object_foreach (body, key, value) {
        if (!read_field(key, value, request, err)) {
            return false;
        }
    }
    return read_points(json_is_object(body) ? json_object_get(body, "points") : body, request, err);
}

static bool check_policy(const struct ground *ground, const char *name, struct error *err)
{
    struct buffer text = { 0 };
    bool found = policy_read(&ground->config.policies, name, &text, err);

    buffer_free(&text);
    return found;
}

static bool check_room(const struct ground *ground, struct error *err)
{
    int64_t queued;

    return missions_count_queued(ground->config.fleet, &queued, err) &&
           (queued < MAX_QUEUED || FAIL(err, ERROR_UNAVAILABLE, "queue_full",
                                        "%d missions are already waiting to be flown", MAX_QUEUED));
}

static const char *reason_to_wait(struct ground *ground)
{
    if (ground->mission.id) {
        return "Queued behind another mission.";
    }
    FOR_EACH_MEMBER (member, ground) {
        if (member->online) {
            return "Requested.";
        }
    }
    return "Queued until a vehicle is in contact.";
}

/* The reply is read inside the transaction: a caller that gets an error has queued nothing. */
static json_t *queue(struct ground *ground, const struct mission_request *request,
                     int64_t *mission_id, struct error *err)
{
    struct db *fleet = ground->config.fleet;
    struct mission_event event = { .time_ms = ground->now_ms, .message = reason_to_wait(ground) };
    json_t *mission = NULL;

    if (!db_begin(fleet, err)) {
        return NULL;
    }
    if (check_room(ground, err) &&
        missions_queue(fleet, request, ground->now_ms, &event.mission_id, err) &&
        missions_add_event(fleet, &event, err)) {
        mission = missions_report(fleet, event.mission_id, err);
    }
    if (!db_end(fleet, mission != NULL, err)) {
        json_decref(mission);
        return NULL;
    }
    *mission_id = event.mission_id;
    return mission;
}

json_t *ground_request(struct ground *ground, int64_t now_ms, json_t *body, struct error *err)
{
    struct mission_request request = { .policy = DEFAULT_POLICY };
    json_t *mission = NULL;
    int64_t mission_id;

    ground->now_ms = now_ms;
    if (read_request(body, &request, err) && check_policy(ground, request.policy, err)) {
        mission = queue(ground, &request, &mission_id, err);
    }
    if (mission) {
        ground->queue_changed = true;
        bridge_mission(ground, mission_id);
    }
    free(request.point_ids);
    return mission;
}
