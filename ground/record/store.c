#include "ground/record/store.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/base/log.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "sql/missions/queue.h"
#include "sql/missions/vehicles.h"
#include "sql/site/site.h"

enum { RETRY_PERIOD_MS = 2000 };

void store_note_failure(struct store *store, const struct error *err)
{
    if (!store->is_failing) {
        log_error("%s; trying again", err->message);
    }
    store->is_failing = true;
    store->failure = *err;
    store->retry_ms = store->fleet->now_ms + RETRY_PERIOD_MS;
}

/* Returns `ok`, after noting the failure if it is false. */
static bool checked(struct store *store, bool ok, const struct error *err)
{
    if (!ok) {
        store_note_failure(store, err);
    }
    return ok;
}

bool store_is_ready(const struct store *store)
{
    return store->fleet->now_ms >= store->retry_ms;
}

const char *store_problem(const struct store *store)
{
    return store->is_failing ? store->failure.message : NULL;
}

bool store_load_vehicles(struct store *store, struct error *err)
{
    const struct fleet_state *fleet = store->fleet;
    struct vehicle_record record;

    /* A mission would wait for ever for a vehicle that has lost its slot. */
    if (!vehicles_dismiss_above(store->db, (uint32_t)fleet->vehicle_count,
                                duty_row(DUTY_PARKED)->stored_name, err)) {
        return false;
    }
    for (size_t i = 0; i < fleet->vehicle_count; i++) {
        if (!vehicles_load(store->db, (uint32_t)i + 1, &record, err)) {
            return false;
        }
        fleet_vehicle_restore(&fleet->vehicles[i], &record, &fleet->config->limits, fleet->now_ms);
    }
    return true;
}

bool store_enrol_vehicle(struct store *store, struct fleet_vehicle *vehicle)
{
    int64_t sensor_id;
    struct error err;

    if (!checked(store, vehicles_enrol(store->db, vehicle->id, &sensor_id, &err), &err)) {
        return false;
    }
    fleet_vehicle_enrol(vehicle, sensor_id);
    return true;
}

bool store_ensure_task(struct store *store, const struct fleet_vehicle *vehicle, int64_t mission_id,
                       int64_t *task_id)
{
    struct error err;
    bool ok =
        vehicles_ensure_task(store->db, vehicle->id, vehicle->sensor_id, mission_id, task_id, &err);

    return checked(store, ok, &err);
}

bool store_find_stream(struct store *store, const struct fleet_vehicle *vehicle, int64_t time_ms,
                       struct stream_name *stream)
{
    struct error err;

    return checked(store, vehicles_find_stream(store->db, vehicle->id, time_ms, stream, &err),
                   &err);
}

bool store_load_pads(struct store *store, struct site *site, int64_t *zones_revision,
                     struct error *err)
{
    return areas_revision(store->db, zones_revision, err) && pads_load(store->db, 0, site, err);
}

bool store_load_zones(struct store *store, struct zones *zones, struct error *err)
{
    return areas_load_zones(store->db, zones, err);
}

bool store_load_queue(struct store *store, struct queued_mission **missions, size_t *count,
                      struct error *err)
{
    return queue_load(store->db, store->fleet->now_ms, missions, count, err);
}

bool store_load_mission(struct store *store, int64_t mission_id, struct open_mission *mission,
                        struct error *err)
{
    if (!queue_open(store->db, mission_id, store->fleet->now_ms, mission, err)) {
        open_mission_release(mission);
        return false;
    }
    return true;
}

bool store_expire_mission(struct store *store, int64_t *mission_id, struct error *err)
{
    return missions_expire_one(store->db, store->fleet->now_ms, mission_id, err);
}

bool store_start_mission(struct store *store, int64_t mission_id)
{
    struct error err;

    return checked(store, missions_start(store->db, mission_id, store->fleet->now_ms, &err), &err);
}

bool store_give_up_points(struct store *store, const struct open_mission *mission, const char *code,
                          char *const *reasons)
{
    struct error err;
    bool ok = true;

    if (!checked(store, db_begin(store->db, &err), &err)) {
        return false;
    }
    for (size_t i = 0; ok && i < mission->point_count; i++) {
        const struct point_failure failure = { code, reasons[i] };
        ok = !reasons[i] ||
             missions_give_up_points(store->db, mission->id, mission->points[i].id, failure, &err);
    }
    return checked(store, db_end(store->db, ok, &err), &err);
}

json_t *store_load_results(struct store *store, int64_t mission_id, struct error *err)
{
    return missions_results(store->db, mission_id, err);
}

bool store_add_script(struct store *store, const struct mission_script *script, int64_t *count)
{
    struct error err;

    return checked(store, missions_add_script(store->db, script, count, &err), &err);
}

json_t *store_load_last_script(struct store *store, const char *policy, const json_t *other_than)
{
    return missions_last_script(store->db, policy, other_than);
}

bool store_add_reading(struct store *store, struct mission_reading *reading, bool *is_new)
{
    const struct mesh_measurement *measurement = &reading->measurement;
    struct error err;

    *is_new = false;
    bool ok = vehicles_find_task(store->db, measurement->vehicle_id, reading->sensor_id,
                                 measurement->mission_id, &reading->task_id, &err) &&
              (!reading->task_id || missions_add_measurement(store->db, measurement, is_new, &err));
    return checked(store, ok, &err);
}

bool store_load_undelivered(struct store *store, struct mission_reading **readings, size_t *count,
                            struct error *err)
{
    return missions_load_undelivered(store->db, readings, count, err);
}

bool store_add_manual_session(struct store *store, const struct fleet_vehicle *vehicle,
                              struct stream_name *session)
{
    struct error err;

    if (!checked(store, db_begin(store->db, &err), &err)) {
        return false;
    }
    char *name = text_format("Vehicle %" PRIu32 ", by hand", vehicle->id);
    const struct mission_label label = { .name = name, .is_manual = true };
    bool ok =
        missions_register(store->db, &label, store->fleet->now_ms, &session->mission_id, &err) &&
        vehicles_ensure_task(store->db, vehicle->id, vehicle->sensor_id, session->mission_id,
                             &session->task_id, &err);
    free(name);
    return checked(store, db_end(store->db, ok, &err), &err);
}

bool store_ensure_manual_session(struct store *store, const struct fleet_vehicle *vehicle,
                                 int64_t time_ms, struct stream_name *session)
{
    bool is_manual = false;
    struct error err;

    return store_find_stream(store, vehicle, time_ms, session) &&
           checked(store, missions_is_manual(store->db, session->mission_id, &is_manual, &err),
                   &err) &&
           (is_manual || store_add_manual_session(store, vehicle, session));
}

bool store_has_manual_measurement(struct store *store, const struct mesh_measurement *measurement,
                                  bool *is_stored)
{
    struct error err;
    bool ok = missions_has_manual_measurement(store->db, measurement, is_stored, &err);

    return checked(store, ok, &err);
}

bool store_add_manual_measurement(struct store *store, struct mesh_measurement *measurement)
{
    struct error err;

    return checked(store, missions_add_manual_measurement(store->db, measurement, &err), &err);
}

static bool save_vehicles(struct store *store, struct error *err)
{
    FOR_EACH_VEHICLE (vehicle, store->fleet) {
        if (!vehicle->is_unsaved) {
            continue;
        }
        const struct vehicle_record record = fleet_vehicle_record(vehicle);
        if (!vehicles_save(store->db, &record, err)) {
            return false;
        }
    }
    return true;
}

static bool finish_missions(struct store *store, struct event_list *endings, struct error *err)
{
    struct mission_event event = { .time_ms = store->fleet->now_ms };
    bool has_failed;

    while (missions_finish_one(store->db, event.time_ms, &event.mission_id, &has_failed, err)) {
        if (!event.mission_id) {
            return true;
        }
        event.code = has_failed ? "failed" : "done";
        event.message = has_failed ? "Failed: some points were not measured." : "Done.";
        endings->events = memory_grow(endings->events, &endings->capacity, endings->count + 1,
                                      sizeof *endings->events);
        endings->events[endings->count++] = event;
    }
    return false;
}

static bool save_events(struct store *store, const struct event_list *list, struct error *err)
{
    bool ok = true;

    for (size_t i = 0; ok && i < list->count; i++) {
        ok = missions_add_event(store->db, &list->events[i], err);
    }
    return ok;
}

bool store_commit(struct store *store, const struct event_list *events, bool marks_delivered,
                  struct event_list *endings)
{
    struct error err;

    if (!checked(store, db_begin(store->db, &err), &err)) {
        return false;
    }
    bool ok = save_vehicles(store, &err) &&
              (!marks_delivered || missions_mark_delivered(store->db, &err)) &&
              finish_missions(store, endings, &err) && save_events(store, events, &err) &&
              save_events(store, endings, &err);
    if (!checked(store, db_end(store->db, ok, &err), &err)) {
        return false;
    }
    FOR_EACH_VEHICLE (vehicle, store->fleet) {
        fleet_vehicle_mark_saved(vehicle);
    }
    store->is_failing = false;
    return true;
}
