/* Taking a request into the queue. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "ground/airspace/zone_sync.h"
#include "ground/missions/progress.h"
#include "ground/missions/reachability.h"
#include "ground/missions/request_reader.h"
#include "ground/record/publish.h"

enum { MAX_QUEUED = 1000 };

static bool check_room(const struct ground *ground, struct error *err)
{
    int64_t queued;

    return queue_count(ground->config.fleet, &queued, err) &&
           (queued < MAX_QUEUED || FAIL(err, ERROR_UNAVAILABLE, "queue_full",
                                        "%d missions are already waiting to be flown", MAX_QUEUED));
}

/* That it has ended meanwhile is no reason to refuse its successor. */
static bool abort_replaced(struct ground *ground, int64_t old_id, int64_t new_id, struct error *err)
{
    struct db *fleet = ground->config.fleet;

    if (old_id == new_id) {
        return FAIL(err, ERROR_NOT_FOUND, "unknown_mission", "there is no mission %" PRId64,
                    old_id);
    }
    if (!missions_abort(fleet, old_id, ground->now_ms, err)) {
        return strcmp(err->code, "mission_over") == 0;
    }
    char *message = text_format("Replaced by mission %" PRId64 ".", new_id);
    const struct mission_event event = { old_id, ground->now_ms, .code = "aborted",
                                         .message = message };
    bool ok = missions_add_event(fleet, &event, err);
    free(message);
    return ok;
}

static bool check_reach(struct ground *ground, int64_t mission_id, struct error *err)
{
    struct open_mission mission;
    struct error why;
    bool ok = queue_open(ground->config.fleet, mission_id, ground->now_ms, &mission, err);

    for (size_t i = 0; ok && i < mission.point_count; i++) {
        const struct open_point *point = &mission.points[i];
        ok = reach_allows(ground, point, mission.terms.vehicles, &why) ||
             FAIL(err, why.kind, why.code, "point %" PRId64 " (%.60s) %s", point->id, point->name,
                  why.message);
    }
    open_mission_release(&mission);
    return ok;
}

/* The reply is read inside the transaction: a caller that gets an error has queued nothing. */
static json_t *queue(struct ground *ground, const struct mission_request *request,
                     struct error *err)
{
    struct db *fleet = ground->config.fleet;
    struct mission_event event = { .time_ms = ground->now_ms,
                                   .code = "requested",
                                   .message = "Requested." };
    json_t *mission = NULL;

    if (!db_begin(fleet, err)) {
        return NULL;
    }
    if (check_room(ground, err) &&
        queue_add(fleet, request, ground->now_ms, &event.mission_id, err) &&
        check_reach(ground, event.mission_id, err) && missions_add_event(fleet, &event, err) &&
        (!request->replaces || abort_replaced(ground, request->replaces, event.mission_id, err))) {
        mission = missions_report(fleet, event.mission_id, err);
    }
    return json_keep_if(db_end(fleet, mission != NULL, err), mission);
}

static json_t *take_new(struct ground *ground, json_t *body, const char *hash, struct error *err)
{
    struct mission_request request = { .hash = hash,
                                       .points =
                                           memory_new(PLAN_MAX_POINTS, sizeof *request.points) };
    json_t *mission = fences_review(ground, err) && request_read(ground, body, &request, err)
                          ? queue(ground, &request, err)
                          : NULL;

    if (mission && request.replaces) {
        if (request.replaces == ground->mission.id) {
            progress_drop_mission(ground);
        }
        bridge_mission(ground, request.replaces);
    }
    ground->queue_changed |= mission != NULL;
    free(request.points);
    return mission;
}

/* A retry is known before it is checked, since its deadline may have passed by then. */
json_t *ground_request(struct ground *ground, int64_t now_ms, json_t *body, struct error *err)
{
    json_t *object = json_is_object(body) ? json_incref(body) : json_pack("{s:O?}", "points", body);
    const char *key = json_string_value(json_object_get(object, "idempotencyKey"));
    char hash[REQUEST_HASH_BYTES];
    int64_t retried_id;
    json_t *mission = NULL;

    ground->now_ms = now_ms;
    request_hash(object, hash);
    if (queue_find_retried(ground->config.fleet, key, hash, &retried_id, err)) {
        mission = retried_id ? missions_report(ground->config.fleet, retried_id, err)
                             : take_new(ground, object, hash, err);
    }
    if (mission) {
        bridge_mission(ground, json_integer_at(mission, "missionId"));
    }
    json_decref(object);
    return mission;
}
