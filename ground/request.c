#include <stdlib.h>

#include "core/base/fields.h"
#include "core/base/memory.h"
#include "ground/bridge.h"
#include "ground/member.h"
#include "ground/policy.h"

#define DEFAULT_POLICY "first-free"

enum { MAX_POINTS = 5000, MAX_QUEUED = 1000 };

static bool read_request(json_t *body, struct mission_request *request, struct error *err)
{
    const struct field fields[] = {
        { "points", .id = request->point_ids, .count = &request->point_count, .limit = MAX_POINTS },
        { "policy", .text = &request->policy, .limit = FIELD_NAME_BYTES },
        { "name", .text = &request->name, .limit = FIELD_NAME_BYTES },
        { "missionId", .id = &request->mission_id },
    };
    json_t *object = json_is_object(body) ? json_incref(body) : json_pack("{s:O?}", "points", body);
    bool ok = fields_read(object, "request", fields, COUNT_OF(fields), err);

    json_decref(object);
    request->policy = request->policy ? request->policy : DEFAULT_POLICY;
    return ok && (request->point_count > 0 ||
                  FAIL(err, ERROR_INVALID, "empty_request", "the request names no points"));
}

static bool check_policy(const struct ground *ground, const char *name, struct error *err)
{
    struct buffer text = { 0 };
    struct error why;
    bool found = script_read(&ground->config.policies, POLICY_FOLDER, name, &text, &why);

    buffer_free(&text);
    return found ||
           FAIL(err, ERROR_INVALID, "unknown_policy", "no policy '%s': %s", name, why.message);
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
    return ground->mission.id ? "Queued behind another mission." : "Requested.";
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
        missions_add(fleet, request, ground->now_ms, &event.mission_id, err) &&
        missions_add_event(fleet, &event, err)) {
        mission = missions_report(fleet, event.mission_id, err);
    }
    *mission_id = event.mission_id;
    return json_keep_if(db_end(fleet, mission != NULL, err), mission);
}

json_t *ground_request(struct ground *ground, int64_t now_ms, json_t *body, struct error *err)
{
    struct mission_request request = { .point_ids = memory_new(MAX_POINTS, sizeof(int64_t)) };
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
