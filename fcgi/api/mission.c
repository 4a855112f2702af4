/* /mission: requests a flight, registers a mission that Bandada does not fly, or imports a log. */

#include "core/base/memory.h"
#include "core/formats/registry.h"
#include "core/import/flight_log.h"
#include "core/ipc/client.h"
#include "core/ipc/program_call.h"
#include "fcgi/access/audit_trail.h"
#include "fcgi/access/identity.h"
#include "fcgi/api/handlers.h"
#include "fcgi/http/pool.h"
#include "fcgi/http/reply.h"
#include "fcgi/shared/ingest_job.h"
#include "fcgi/shared/mission_reply.h"
#include "fcgi/shared/paging.h"
#include "sql/missions/deletion.h"
#include "sql/missions/missions.h"

enum { GROUND_TIMEOUT_MS = 5000, MAX_LATEST = 100000, MAX_WAIT_S = 3600, POLL_PERIOD_MS = 50 };

bool mission_list(struct request *request, struct error *err)
{
    struct db *fleet = request_fleet_db(request, err);

    return fleet && paging_write_page(request, "mission", fleet, missions_list, err);
}

static json_t *register_external(struct request *request, json_t *body, struct error *err)
{
    struct db *fleet = request_fleet_db(request, err);
    struct mission_label label = { 0 };
    int64_t now_ms = clock_now_ms(request->worker->clock);

    if (!fleet || !mission_label_from_json(body, &label, err)) {
        return NULL;
    }
    if (!label.id && !label.name) {
        error_set(err, ERROR_INVALID, "empty_request",
                  "give points, paths, areas or watch to request a flight; or give a name or a "
                  "missionId to register a mission that Bandada does not fly");
        return NULL;
    }
    return missions_register(fleet, &label, now_ms, &label.id, err)
               ? missions_report(fleet, label.id, err)
               : NULL;
}

/* Waits until every point has a result, the time is up, the client has gone, or the server is
 * stopping. Fails if the caller has lost the right to the mission meanwhile. */
static bool wait_until_settled(struct request *request, int64_t id, int64_t wait_s,
                               struct error *err)
{
    struct db *fleet = request_fleet_db(request, err);

    int64_t until_ms = monotonic_ms() + 1000 * wait_s;
    bool is_settled = false;

    while (fleet && monotonic_ms() < until_ms && !pool_is_stopping(request->worker->pool)) {
        if (!missions_is_settled(fleet, id, &is_settled, err) || is_settled ||
            !reply_wait(request, POLL_PERIOD_MS)) {
            break;
        }
    }
    return fleet && (wait_s == 0 || identity_check_again(request, err));
}

static bool read_wait(struct request *request, int64_t *wait_s, struct error *err)
{
    *wait_s = 0;
    return request_integer(request, "wait", 0, MAX_WAIT_S, wait_s, err) &&
           (*wait_s == 0 || worker_change_lane(request->worker, LANE_LONG, err));
}

static json_t *request_flight(struct request *request, json_t *body, bool is_dry_run,
                              struct error *err)
{
    const char *key = request_variable(request, "HTTP_IDEMPOTENCY_KEY");
    json_t *object = json_is_object(body) ? json_incref(body) : json_pack("{s:O}", "points", body);
    int64_t wait_s = 0;
    bool ok = (is_dry_run ? json_attach(object, "dryRun", json_true())
                          : read_wait(request, &wait_s, err)) &&
              (!*key || json_attach(object, "idempotencyKey", json_string(key)) ||
               FAIL(err, ERROR_INVALID, "bad_header", "Idempotency-Key is not UTF-8"));
    json_t *mission = ok ? ipc_call(&IPC_GROUND, "request", object, GROUND_TIMEOUT_MS, err) : NULL;

    if (mission && wait_s) {
        audit_trail_set_created_id(request, json_integer_at(mission, "missionId"));
        /* Record the request before the wait, which may last an hour. */
        audit_trail_record(request, NULL);
    }
    int64_t id = json_integer_at(mission, "missionId");
    json_t *report = mission && wait_s && wait_until_settled(request, id, wait_s, err)
                         ? missions_report(request->worker->fleet, id, err)
                         : NULL;

    json_decref(object);
    if (report) {
        json_decref(mission);
    }
    /* The mission has been queued, so the request succeeds even if the wait has failed. */
    reply_resume(request);
    return report ? report : mission;
}

static bool asks_for_flight(const json_t *body)
{
    static const char *const keys[] = { "points", "paths",  "areas", "protocol",
                                        "params", "policy", "watch" };
    bool asks = !json_is_object(body);

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        asks |= json_object_get(body, keys[i]) != NULL;
    }
    return asks;
}

json_t *mission_create(struct request *request, struct error *err)
{
    bool is_dry_run = false;
    json_t *body =
        request_switch(request, "dryRun", &is_dry_run, err) ? request_json(request, err) : NULL;
    json_t *mission = NULL;

    is_dry_run |= json_is_true(json_object_get(body, "dryRun"));
    if (body && (is_dry_run || asks_for_flight(body))) {
        mission = request_flight(request, body, is_dry_run, err);
    } else if (body) {
        mission = register_external(request, body, err);
    }
    json_decref(body);
    return mission;
}

static bool reply_with_report(struct request *request, int64_t id, struct report_extent extent,
                              struct error *err)
{
    struct buffer *output = reply_begin(request, HTTP_OK, REPLY_JSON, "");
    bool ok = mission_reply_append(request, id, extent, err);

    buffer_append_text(output, "\n");
    return ok;
}

bool mission_read(struct request *request, struct error *err)
{
    int64_t id;
    int64_t wait_s;
    struct report_extent extent = REPORT_LATEST;

    return request_fleet_db_and_id(request, &id, err) &&
           request_integer(request, "latest", 1, MAX_LATEST, &extent.latest, err) &&
           request_switch(request, "texts", &extent.has_texts, err) &&
           read_wait(request, &wait_s, err) && wait_until_settled(request, id, wait_s, err) &&
           reply_with_report(request, id, extent, err);
}

bool mission_change(struct request *request, struct error *err)
{
    int64_t id;
    struct db *fleet = request_fleet_db_and_id(request, &id, err);
    json_t *stored = fleet ? missions_summary(fleet, id, err) : NULL;
    json_t *body = stored ? request_json(request, err) : NULL;
    struct mission_label label = { id, .name = json_string_value(json_object_get(stored, "name")) };
    bool ok = body && mission_label_from_json(body, &label, err) &&
              registry_check_same_id(id, label.id, err) &&
              missions_rename(fleet, &label, clock_now_ms(request->worker->clock), err);

    json_decref(body);
    json_decref(stored);
    return ok && reply_with_report(request, id, REPORT_LATEST, err);
}

/* Once ingest has hidden the mission, the mission counts as deleted. The reply still waits for its
 * rows to go, so that the client can use the id again or delete the drones. If that fails, ingest
 * sweeps the rows away by itself. */
json_t *mission_delete(struct request *request, struct error *err)
{
    int64_t id;
    struct db *fleet = request_fleet_db_and_id(request, &id, err);
    json_t *deleted = fleet ? ingest_job_run_for_id(request, "delete_mission", err) : NULL;
    bool is_unfinished = false;

    if (deleted && deletion_is_unfinished(fleet, id, &is_unfinished, err) && is_unfinished &&
        worker_change_lane(request->worker, LANE_LONG, err)) {
        deletion_sweep(fleet, id, err);
    }
    return deleted;
}

/* An import takes as long as its file needs. It can be repeated, so it stops if the client goes. */
static bool keep_importing(void *request, int wait_ms)
{
    return reply_wait(request, wait_ms);
}

json_t *mission_import(struct request *request, struct error *err)
{
    static const char *const arguments[] = { "bandada-import", NULL };
    const struct program_call call = {
        arguments,       "bad_log", keep_importing, request, .files = &request->upload_fd,
        .file_count = 1,
    };
    const char *start = request_text(request, "start");
    int64_t drone_id = 0;
    int64_t start_ms = 0;

    if (!request_id(request, "droneId", &drone_id, err) ||
        (start && !flight_log_read_start(start, &start_ms, err))) {
        return NULL;
    }
    json_t *input = json_pack("{s:s*, s:I, s:I}", "name", request_text(request, "name"), "droneId",
                              (json_int_t)drone_id, "start", (json_int_t)start_ms);
    json_t *reply = program_call(&call, input, err);

    json_decref(input);
    audit_trail_set_created_id(request, json_integer_at(reply, "missionId"));
    return reply;
}
