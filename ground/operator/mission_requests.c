#include "ground/operator/mission_requests.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "ground/operator/request_reader.h"
#include "sql/missions/missions.h"
#include "sql/missions/queue.h"

enum { MAX_QUEUED = 1000 };

static bool check_queue_has_room(struct db *db, struct error *err)
{
    int64_t queued;

    return queue_count(db, &queued, err) &&
           (queued < MAX_QUEUED || FAIL(err, ERROR_UNAVAILABLE, "queue_full",
                                        "%d missions are already waiting to be flown", MAX_QUEUED));
}

/* If the old mission has ended in the meantime, the new mission is still accepted. */
static bool abort_replaced(const struct mission_requests *requests, int64_t old_id, int64_t new_id,
                           struct error *err)
{
    int64_t now_ms = requests->fleet->now_ms;

    if (old_id == new_id) {
        return FAIL(err, ERROR_NOT_FOUND, "unknown_mission", "there is no mission %" PRId64,
                    old_id);
    }
    if (!missions_abort(requests->db, old_id, now_ms, err)) {
        return strcmp(err->code, "mission_over") == 0;
    }
    char *message = text_format("Replaced by mission %" PRId64 ".", new_id);
    const struct mission_event event = { old_id, now_ms, .code = "aborted", .message = message };
    bool ok = missions_add_event(requests->db, &event, err);
    free(message);
    return ok;
}

static bool check_points_are_reachable(const struct mission_requests *requests, int64_t mission_id,
                                       struct error *err)
{
    struct open_mission mission;
    struct error why;
    bool ok = queue_open(requests->db, mission_id, requests->fleet->now_ms, &mission, err);

    for (size_t i = 0; ok && i < mission.point_count; i++) {
        const struct open_point *point = &mission.points[i];
        ok = reachability_check_site(requests->reachability, point, mission.terms.vehicles, &why) ||
             FAIL(err, why.kind, why.code, "point %" PRId64 " (%.60s) %s", point->id, point->name,
                  why.message);
    }
    open_mission_release(&mission);
    return ok;
}

/* The reply is read inside the transaction, so a caller that gets an error has queued nothing. */
static json_t *enqueue(const struct mission_requests *requests,
                       const struct mission_request *request, struct error *err)
{
    struct db *db = requests->db;
    struct mission_event event = { .time_ms = requests->fleet->now_ms,
                                   .code = "requested",
                                   .message = "Requested." };
    json_t *mission = NULL;

    if (!db_begin(db, err)) {
        return NULL;
    }
    if (check_queue_has_room(db, err) &&
        queue_add(db, request, event.time_ms, &event.mission_id, err) &&
        check_points_are_reachable(requests, event.mission_id, err) &&
        missions_add_event(db, &event, err) &&
        (!request->replaces ||
         abort_replaced(requests, request->replaces, event.mission_id, err))) {
        mission = missions_report(db, event.mission_id, err);
    }
    return json_keep_if(db_end(db, mission != NULL, err), mission);
}

static json_t *submit_new(const struct mission_requests *requests, json_t *body, const char *hash,
                          struct error *err)
{
    struct mission_request request = { .hash = hash };
    json_t *mission = NULL;

    request.points = memory_new(PLAN_MAX_POINTS, sizeof *request.points);
    /* The zones are reloaded first, because the caller may have changed them a moment ago. */
    if (zone_watch_reload(requests->zone_watch, err) &&
        request_reader_read(requests->fleet, requests->separation, body, &request, err)) {
        mission = enqueue(requests, &request, err);
    }
    if (mission && request.replaces) {
        if (request.replaces == requests->progress->mission.id) {
            progress_drop_mission(requests->progress);
        }
        publisher_send_mission(requests->publisher, request.replaces);
    }
    if (mission) {
        scheduler_invalidate(requests->scheduler);
    }
    free(request.points);
    return mission;
}

/* A retry is recognised before the request is checked, because its deadline may have passed. */
json_t *mission_requests_submit(const struct mission_requests *requests, json_t *body,
                                struct error *err)
{
    json_t *object = json_is_object(body) ? json_incref(body) : json_pack("{s:O?}", "points", body);
    const char *key = json_string_value(json_object_get(object, "idempotencyKey"));
    char hash[REQUEST_READER_HASH_BYTES];
    int64_t retried_id;
    json_t *mission = NULL;

    request_reader_hash(object, hash);
    if (queue_find_retried(requests->db, key, hash, &retried_id, err)) {
        mission = retried_id ? missions_report(requests->db, retried_id, err)
                             : submit_new(requests, object, hash, err);
    }
    if (mission) {
        publisher_send_mission(requests->publisher, json_integer_at(mission, "missionId"));
    }
    json_decref(object);
    return mission;
}
