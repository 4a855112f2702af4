#include "ground/operator/request_task.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "ground/assign/policy/plan.h"
#include "ground/operator/request_reader.h"
#include "ground/record/live_missions.h"
#include "sql/missions/missions.h"
#include "sql/missions/queue.h"

enum { MAX_QUEUED = 1000 };

/* Among zones, each point needs a route, which is slow to find. */
enum { ROUTES_PER_STEP = 100 };

struct request_task {
    json_t *body;

    /* The routers cache their results, so the task needs its own. */
    struct fleet_state fleet;
    struct site_zones zones;
    struct open_mission open_mission; /* Only its terms. */
    struct battery battery;
    struct reachability reachability;

    char hash[REQUEST_READER_HASH_BYTES];
    struct mission_request request;
    struct open_mission mission; /* The request's points, as the site has them. */
    size_t checked_count;
    struct request_outcome outcome;
};

struct request_task *request_task_new(const struct reachability *reachability, json_t *body)
{
    const struct fleet_state *fleet = reachability->fleet;
    struct request_task *task = memory_new(1, sizeof *task);

    task->body = body;
    fleet_state_init(&task->fleet, fleet->config, fleet->now_ms);
    memcpy(task->fleet.vehicles, fleet->vehicles, fleet->vehicle_count * sizeof *fleet->vehicles);
    task->zones.fleet = &task->fleet;
    task->open_mission.terms = reachability->battery->mission->terms;
    task->battery = (struct battery){ &task->fleet, &task->zones, reachability->battery->separation,
                                      &task->open_mission };
    task->reachability = (struct reachability){ &task->fleet, &task->zones, &task->battery };
    return task;
}

void request_task_free(struct request_task *task)
{
    if (task) {
        json_decref(task->outcome.summary);
        free(task->outcome.report);
        free(task->outcome.results);
        open_mission_release(&task->mission);
        free(task->request.points);
        site_zones_release(&task->zones);
        fleet_state_release(&task->fleet);
        free(task);
    }
}

const struct request_outcome *request_task_outcome(const struct request_task *task)
{
    return &task->outcome;
}

static bool check_queue_has_room(struct db *db, struct error *err)
{
    int64_t queued;

    return queue_count(db, &queued, err) &&
           (queued < MAX_QUEUED || FAIL(err, ERROR_UNAVAILABLE, "queue_full",
                                        "%d missions are already waiting to be flown", MAX_QUEUED));
}

/* If the old mission has ended in the meantime, the new mission is still accepted. */
static bool abort_replaced(struct db *db, int64_t old_id, int64_t new_id, int64_t now_ms,
                           struct error *err)
{
    if (old_id == new_id) {
        return FAIL(err, ERROR_NOT_FOUND, "unknown_mission", "there is no mission %" PRId64,
                    old_id);
    }
    if (!missions_abort(db, old_id, now_ms, err)) {
        return strcmp(err->code, "mission_over") == 0;
    }
    char *message = text_format("Replaced by mission %" PRId64 ".", new_id);
    const struct mission_event event = { old_id, now_ms, .code = "aborted", .message = message };
    bool ok = missions_add_event(db, &event, err);
    free(message);
    return ok;
}

static bool is_checked(const struct request_task *task)
{
    return task->mission.id && task->checked_count == task->mission.point_count;
}

static bool check_some_points(struct request_task *task, struct error *err)
{
    const struct open_mission *mission = &task->mission;
    size_t left = task->zones.routers.zones.count > 0 ? ROUTES_PER_STEP : SIZE_MAX;
    struct error why;

    for (; left > 0 && !is_checked(task); left--) {
        const struct open_point *point = &mission->points[task->checked_count++];
        if (!reachability_check_site(&task->reachability, point, mission->terms.vehicles, &why)) {
            return FAIL(err, why.kind, why.code, "point %" PRId64 " (%.60s) %s", point->id,
                        point->name, why.message);
        }
    }
    return true;
}

static bool read_outcome(struct request_outcome *outcome, struct db *db, int64_t mission_id,
                         struct error *err)
{
    outcome->summary = missions_report(db, mission_id, err);

    json_t *results = outcome->summary ? missions_results(db, mission_id, err) : NULL;
    if (results) {
        outcome->report = json_to_text(outcome->summary);
        outcome->results = json_to_text(results);
        live_missions_trim_report(outcome->summary);
    }
    return json_discard(results);
}

/* The points are looked up by queueing the mission. If they cannot all be checked at once, that is
 * rolled back, and done again after the check. The reply is read inside the transaction, so a
 * caller that gets an error has queued nothing. */
static bool enqueue(struct request_task *task, struct db *db, struct error *err)
{
    const struct mission_request *request = &task->request;
    int64_t now_ms = task->fleet.now_ms;
    struct mission_event event = { .time_ms = now_ms,
                                   .code = "requested",
                                   .message = "Requested." };

    if (!db_begin(db, err)) {
        return false;
    }
    bool ok = check_queue_has_room(db, err) &&
              queue_add(db, request, now_ms, &event.mission_id, err) &&
              (is_checked(task) || (queue_open(db, event.mission_id, now_ms, &task->mission, err) &&
                                    check_some_points(task, err)));
    if (ok && !is_checked(task)) {
        db_end(db, false, err);
        return true;
    }
    task->outcome.replaced_id = request->replaces;
    return db_end(db,
                  ok && missions_add_event(db, &event, err) &&
                      (!request->replaces ||
                       abort_replaced(db, request->replaces, event.mission_id, now_ms, err)) &&
                      read_outcome(&task->outcome, db, event.mission_id, err),
                  err);
}

static bool read_zones(struct request_task *task, struct db *db, struct error *err)
{
    struct site_zones_update update = site_zones_begin_update(&task->zones);
    bool ok = site_zones_read(&update, task->fleet.config, db, err);

    if (ok) {
        site_zones_apply(&task->zones, &update);
    }
    return ok;
}

/* A retry is recognised before the request is checked, because its deadline may have passed. */
static bool begin(struct request_task *task, struct db *db, struct error *err)
{
    const char *key = json_string_value(json_object_get(task->body, "idempotencyKey"));
    int64_t retried_id;

    request_reader_hash(task->body, task->hash);
    if (!queue_find_retried(db, key, task->hash, &retried_id, err)) {
        return false;
    }
    if (retried_id) {
        return read_outcome(&task->outcome, db, retried_id, err);
    }
    task->request.hash = task->hash;
    task->request.points = memory_new(PLAN_MAX_POINTS, sizeof *task->request.points);
    return read_zones(task, db, err) &&
           request_reader_read(&task->fleet, task->battery.separation, task->body, &task->request,
                               err) &&
           enqueue(task, db, err);
}

bool request_task_step(struct request_task *task, struct db *db, bool *has_more, struct error *err)
{
    bool ok;

    if (!task->mission.id) {
        ok = begin(task, db, err);
    } else {
        ok = is_checked(task) ? enqueue(task, db, err) : check_some_points(task, err);
    }
    *has_more = ok && !task->outcome.report;
    return ok;
}
