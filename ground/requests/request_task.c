#include "ground/requests/request_task.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "ground/checks/needs.h"
#include "ground/record/live_missions.h"
#include "ground/requests/request_preview.h"
#include "ground/requests/request_work.h"
#include "ground/requests/terrain_preview.h"
#include "ground/terrain/site_terrain.h"
#include "sql/missions/missions.h"
#include "sql/missions/queue.h"

enum { MAX_QUEUED = 1000 };

/* Among zones or over terrain, each point needs a route, which is slow to find. */
enum { ROUTES_PER_STEP = 100 };

struct request_task {
    json_t *body;
    struct plan_cache *cache;

    /* The routers cache their results, so the task needs its own. */
    struct fleet_state fleet;
    struct site_zones zones;
    struct battery battery;
    struct reachability reachability;

    char hash[REQUEST_READER_HASH_BYTES];
    struct mission_request request;
    struct request_fields fields;
    struct request_places places;
    struct request_work work;
    bool is_read;
    bool has_points;

    struct open_mission mission; /* The terms, and the points that have passed the check. */
    size_t checked_count;
    size_t left_out_count; /* Of "all" the points. */
    struct error first_left_out;
    struct lift_tally tally; /* These two are for a preview over terrain. */
    size_t previewed_count;
    struct request_outcome outcome;
};

struct request_task *request_task_new(const struct reachability *reachability, json_t *body,
                                      struct plan_cache *cache)
{
    const struct fleet_state *fleet = reachability->fleet;
    struct request_task *task = memory_new(1, sizeof *task);

    task->body = body;
    task->cache = cache;
    fleet_state_copy(&task->fleet, fleet);
    task->zones.fleet = &task->fleet;
    task->battery = (struct battery){ &task->fleet, &task->zones, reachability->battery->separation,
                                      &task->mission };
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
        request_work_release(&task->work);
        request_places_release(&task->places);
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
    return task->checked_count == task->request.point_count;
}

static bool previews_terrain(const struct request_task *task)
{
    return task->fields.is_dry_run && task->fleet.limits.has_terrain;
}

static size_t points_per_step(const struct request_task *task)
{
    return task->zones.routers.zones.count > 0 || task->fleet.limits.has_terrain ? ROUTES_PER_STEP
                                                                                 : SIZE_MAX;
}

static struct open_point open_point_of(const struct requested_point *point,
                                       const struct mission_terms *terms)
{
    return (struct open_point){
        .id = point->id,
        .name = point->name ? text_format("%s", point->name)
                            : text_format("%.15g, %.15g", point->place.latitude_deg,
                                          point->place.longitude_deg),
        .place = point->place,
        .height_m = isnan(terms->height_m) ? point->height_m : terms->height_m,
        .above_ground_m = isnan(terms->height_m) ? point->above_ground_m : 0,
        .path = point->path,
        .seconds = point->seconds,
        .last_value = NAN,
    };
}

/* A point that the request names may wait for a vehicle with a longer range. */
static bool check_point(const struct request_task *task, const struct open_point *point,
                        struct error *err)
{
    uint64_t vehicles = task->request.terms.vehicles;
    bool is_item = point->path.count > 0;
    struct error why;
    bool ok =
        reachability_check_site(&task->reachability, point, vehicles, &why) &&
        (!(is_item || task->places.is_all) ||
         !reachability_is_out_of_range(&task->reachability, point, vehicles) ||
         FAIL(&why, ERROR_INVALID, "out_of_range", "is too far from the pads for one battery"));

    if (!ok && is_item) {
        return FAIL(err, why.kind, why.code, "'%.80s' %s", point->name, why.message);
    }
    return ok || FAIL(err, why.kind, why.code, "point %" PRId64 " (%.60s) %s", point->id,
                      point->name, why.message);
}

/* The points that pass move up in the request's list, over any that "all" leaves out. */
static bool check_some_points(struct request_task *task, struct error *err)
{
    struct open_mission *mission = &task->mission;
    struct requested_point *requested = task->request.points;
    size_t left = points_per_step(task);

    for (; left > 0 && !is_checked(task); left--, task->checked_count++) {
        struct open_point point = open_point_of(&requested[task->checked_count], &mission->terms);
        if (check_point(task, &point, err)) {
            requested[mission->point_count] = requested[task->checked_count];
            mission->points[mission->point_count++] = point;
            if (previews_terrain(task)) {
                terrain_preview_tally(&task->reachability, &point, &task->tally);
            }
            continue;
        }
        free(point.name);
        if (!task->places.is_all || point.path.count > 0) {
            return false;
        }
        if (task->left_out_count++ == 0) {
            task->first_left_out = *err;
        }
    }
    return !is_checked(task) || mission->point_count > 0 ||
           FAIL(err, ERROR_INVALID, "unreachable_point", "no point of the site can be flown: %s",
                task->first_left_out.message);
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

static char *describe_acceptance(const struct request_task *task)
{
    if (task->left_out_count == 0) {
        return text_format("Requested.");
    }
    return text_format("Requested, without %zu of the site's points that cannot be flown: %s%s.",
                       task->left_out_count, task->first_left_out.message,
                       task->left_out_count > 1 ? ", and so on" : "");
}

static bool note_equipment(const struct request_task *task, int64_t mission_id, struct db *db,
                           struct error *err)
{
    char *lacks = needs_describe_passed_over(&task->fleet, &task->request.terms);
    char *units = needs_describe_mixed_units(&task->fleet, &task->request.terms);
    const struct mission_event passed_over = { mission_id, task->fleet.now_ms,
                                               .code = "passed_over", .message = lacks };
    const struct mission_event mixed_units = { mission_id, task->fleet.now_ms,
                                               .code = "mixed_units", .message = units };
    bool ok = (!lacks || missions_add_event(db, &passed_over, err)) &&
              (!units || missions_add_event(db, &mixed_units, err));

    free(lacks);
    free(units);
    return ok;
}

/* The reply is read inside the transaction, so a caller that gets an error has queued nothing. */
static bool enqueue(struct request_task *task, struct db *db, struct error *err)
{
    const struct mission_request *request = &task->request;
    int64_t now_ms = task->fleet.now_ms;

    if (!db_begin(db, err)) {
        return false;
    }
    char *message = describe_acceptance(task);
    struct mission_event event = { .time_ms = now_ms, .code = "requested", .message = message };
    bool ok =
        check_queue_has_room(db, err) && queue_add(db, request, now_ms, &event.mission_id, err) &&
        missions_add_event(db, &event, err) && note_equipment(task, event.mission_id, db, err) &&
        (!request->replaces ||
         abort_replaced(db, request->replaces, event.mission_id, now_ms, err)) &&
        read_outcome(&task->outcome, db, event.mission_id, err);

    free(message);
    task->outcome.replaced_id = request->replaces;
    return db_end(db, ok, err);
}

/* Returns true once every point knows its barred vehicles. */
static bool preview_some_points(struct request_task *task)
{
    struct open_mission *mission = &task->mission;

    if (task->previewed_count == 0) {
        terrain_preview_choose_lift(&task->fleet, &task->tally);
    }
    for (size_t left = points_per_step(task);
         left > 0 && task->previewed_count < mission->point_count; left--) {
        struct open_point *point = &mission->points[task->previewed_count++];
        point->barred_vehicles = battery_find_barred_vehicles(&task->battery, point);
    }
    return task->previewed_count == mission->point_count;
}

static bool conclude(struct request_task *task, struct db *db, struct error *err)
{
    if (previews_terrain(task) && !preview_some_points(task)) {
        return true;
    }
    task->request.point_count = task->mission.point_count;
    if (!task->fields.is_dry_run) {
        return enqueue(task, db, err);
    }
    json_t *preview = request_preview(&task->request, &task->mission);

    json_attach(preview, "leftOut", json_integer_unless_zero((int64_t)task->left_out_count));

    bool ok = !previews_terrain(task) ||
              terrain_preview_describe(preview, &task->battery, task->fields.routes, err);
    task->outcome.report = ok ? json_to_text(preview) : NULL;
    json_decref(preview);
    return ok;
}

static bool read_zones(struct request_task *task, struct db *db, struct error *err)
{
    struct site_zones_update update = site_zones_begin_update(&task->zones);
    bool ok = site_zones_read(&update, task->fleet.config, db, err);

    if (ok) {
        site_zones_apply(&task->zones, &update);
    }
    site_zones_release_update(&update);
    return ok;
}

/* The request is judged by the latest terrain, even if flying vehicles still have an older one. */
static bool read_terrain(struct request_task *task, struct db *db, struct error *err)
{
    struct site_terrain terrain = { 0 };
    bool ok = site_terrain_read(&terrain, &task->fleet.limits, task->zones.elevation_m, db, err);

    site_terrain_apply(&terrain, &task->fleet);
    if (!task->fleet.limits.has_terrain) {
        fleet_state_set_lift(&task->fleet, 0);
    }
    return ok;
}

static bool read_request(struct request_task *task, struct db *db, struct error *err)
{
    struct mission_request *request = &task->request;

    request->hash = task->hash;
    task->is_read =
        read_zones(task, db, err) && read_terrain(task, db, err) &&
        request_reader_read(&task->fleet, task->battery.separation, task->body, request,
                            &task->fields, err) &&
        request_places_read(&task->places, &task->fields.places,
                            !isnan(request->terms.height_m) || request->terms.above_ground_m, db,
                            err) &&
        request_work_open(&task->work, &task->zones, &task->fields, &task->places, request,
                          task->cache, err);
    return task->is_read;
}

static bool take_plan(struct request_task *task, struct error *err)
{
    struct mission_request *request = &task->request;

    task->has_points = request_work_apply(&task->work, request, err);
    task->mission.terms = request->terms;
    task->mission.points = memory_new(request->point_count, sizeof *task->mission.points);
    return task->has_points;
}

/* A retry is recognised before the request is checked, because its deadline may have passed. */
static bool begin(struct request_task *task, struct db *db, struct error *err)
{
    const char *key = json_string_value(json_object_get(task->body, "idempotencyKey"));
    bool is_dry_run = json_is_true(json_object_get(task->body, "dryRun"));
    int64_t retried_id;

    request_reader_hash(task->body, task->hash);
    if (!queue_find_retried(db, is_dry_run ? NULL : key, task->hash, &retried_id, err)) {
        return false;
    }
    return retried_id ? read_outcome(&task->outcome, db, retried_id, err)
                      : read_request(task, db, err);
}

bool request_task_step(struct request_task *task, struct db *db, bool *has_more, struct error *err)
{
    bool ok = task->is_read || begin(task, db, err);

    if (ok && task->work.plan) {
        ok = (task->has_points || take_plan(task, err)) && check_some_points(task, err) &&
             (!is_checked(task) || conclude(task, db, err));
    }
    *has_more = ok && !task->outcome.report && !request_task_awaits_plan(task);
    return ok;
}

bool request_task_awaits_plan(const struct request_task *task)
{
    return task->is_read && !task->work.plan;
}

bool request_task_plan(struct request_task *task, struct error *err)
{
    return request_work_plan(&task->work, task->cache, err);
}
