#include "ground/dry_run/dry_run.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "ground/dry_run/setup.h"
#include "ground/dry_run/world.h"
#include "sql/missions/missions.h"

/* All of these are on the virtual clock. */
enum {
    REVIEW_PERIOD_MS = 1000,
    LONGEST_WAIT_MS = 180000, /* on the ground, or for a failure to reach the ground */
    LONGEST_RUN_HOURS = 2,
};

enum { EVENTS_PER_REVIEW = 1000 };

/* What the ground has stored about the mission so far. */
struct mission_news {
    int64_t event_number;
    bool has_finished;
    bool has_failure;
};

static bool read_news(struct db *db, struct mission_news *news, struct error *err)
{
    json_t *changes = missions_changes(db, news->event_number, INT64_MAX, EVENTS_PER_REVIEW, err);

    for (size_t i = 0; i < json_array_size(changes); i++) {
        const json_t *change = json_array_get(changes, i);
        const char *code = json_text_at(json_object_get(change, "event"), "code");
        news->event_number = json_integer_at(change, "number");
        news->has_finished |= json_integer_at(change, "finishedAt") != 0;
        news->has_failure |= text_is_listed(code, "order_failed protocol_failed");
    }
    return json_discard(changes);
}

/* Says why a run cannot go on, or returns NULL. */
static const char *reason_to_stop(const struct dry_world *world, int64_t requested_ms)
{
    const struct flight_record *record = &world->record;
    int64_t idle_since_ms = record->airborne_ms ? record->airborne_ms : requested_ms;

    if (record->needs_second_flight) {
        return "the vehicle had to land before the work was done, and a dry run flies one battery";
    }
    if (world->fleet.now_ms - idle_since_ms > LONGEST_WAIT_MS) {
        return "the vehicle stayed on the ground; the events say why";
    }
    if (world->fleet.now_ms - requested_ms > LONGEST_RUN_HOURS * INT64_C(3600000)) {
        return "a dry run flies for at most two hours";
    }
    return NULL;
}

/* After a failure the run goes on until the ground has heard of it, because the vehicle's readings
 * arrive first. *stop_reason stays NULL if the mission has finished or an order has failed. */
static bool follow_mission(struct dry_world *world, struct db *db,
                           const volatile sig_atomic_t *must_stop, const char **stop_reason,
                           struct error *err)
{
    int64_t requested_ms = world->fleet.now_ms;
    struct mission_news news = { 0 };

    while (!news.has_finished && !news.has_failure && !*stop_reason) {
        virtual_fleet_run_for(&world->fleet, REVIEW_PERIOD_MS);
        if (!read_news(db, &news, err)) {
            return false;
        }
        *stop_reason = *must_stop ? "the dry run took too long to compute; give it less work"
                                  : reason_to_stop(world, requested_ms);
    }
    return true;
}

static const char *first_reason_given_up(const json_t *items)
{
    for (size_t i = 0; i < json_array_size(items); i++) {
        if (*json_text_at(json_array_get(items, i), "reason")) {
            return json_text_at(json_array_get(items, i), "reason");
        }
    }
    return "the mission did not finish; the events say why";
}

/* `report` is NULL if the protocol could not even be loaded. */
static json_t *describe_run(const struct dry_world *world, const struct dry_run_spec *spec,
                            const struct scene *scene, const json_t *report,
                            const char *stop_reason)
{
    static const char *const lists[] = { "measurements", "shots", "events" };
    const json_t *items = json_object_get(report, "points");
    bool is_done = strcmp(json_text_at(report, "state"), "done") == 0;
    const char *outcome = world->record.error ? "failed" : is_done ? "done" : "stopped";
    json_t *result = json_pack(
        "{s:s, s:s, s:O*, s:O*, s:b, s:{s:f, s:f}}", "outcome", outcome, "protocol", spec->protocol,
        "params", json_object_get(report, "params"), "requestedAt",
        json_object_get(report, "requestedAt"), "shareHeights", spec->limits.shares_heights, "pad",
        "latitude", scene->pad.latitude_deg, "longitude", scene->pad.longitude_deg);

    if (!world->record.error && !is_done) {
        json_attach(result, "error",
                    json_pack("{s:s}", "message",
                              stop_reason ? stop_reason : first_reason_given_up(items)));
    }
    json_attach(result, "itemCount", json_integer((json_int_t)json_array_size(items)));
    flight_record_describe(&world->record, items, result);
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        json_t *list = json_object_get(report, lists[i]);
        json_attach(result, lists[i], list ? json_incref(list) : json_array());
    }
    return result;
}

static json_t *fly_request(struct dry_world *world, const struct dry_run_spec *spec,
                           const struct scene *scene, const volatile sig_atomic_t *must_stop,
                           struct error *err)
{
    int64_t mission_id = virtual_fleet_request(&world->fleet, spec->request, err);
    const char *stop_reason = NULL;

    if (!mission_id && strcmp(err->code, "bad_protocol") == 0) {
        flight_record_note_failure(&world->record, world->fleet.now_ms, err->message, 0);
        return describe_run(world, spec, scene, NULL, NULL);
    }
    if (!mission_id) {
        return NULL;
    }
    json_t *report = follow_mission(world, scene->db, must_stop, &stop_reason, err)
                         ? missions_report(scene->db, mission_id, err)
                         : NULL;
    json_t *result = report ? describe_run(world, spec, scene, report, stop_reason) : NULL;

    json_decref(report);
    return result;
}

json_t *dry_run_fly(const struct dry_run_spec *spec, const char *data,
                    const volatile sig_atomic_t *must_stop, struct error *err)
{
    struct script_copy scripts = { 0 };
    struct scene scene = { 0 };
    json_t *stand_ins = json_array();
    json_t *result = NULL;

    if (script_copy_make(&scripts, spec, data, err) && scene_open(&scene, spec, data, err) &&
        dry_run_set_up(spec, &scene, &scripts, stand_ins, err)) {
        struct dry_world *world = memory_new(1, sizeof *world);
        if (dry_world_open(world, spec, &scene, &scripts, err)) {
            result = fly_request(world, spec, &scene, must_stop, err);
        }
        dry_world_close(world);
        free(world);
    }
    if (result) {
        json_attach(result, "standIns", json_incref(stand_ins));
    }
    json_decref(stand_ins);
    scene_close(&scene);
    script_copy_remove(&scripts);
    return result;
}
