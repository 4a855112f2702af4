/* /mission */
#include "core/control/client.h"
#include "core/formats/registry.h"
#include "fcgi/handlers.h"
#include "fcgi/listing.h"
#include "sql/missions.h"

enum { GROUND_TIMEOUT_MS = 5000 };

json_t *mission_list(struct request *request, struct error *err)
{
    struct db *fleet = request_fleet(request, err);
    struct list_filter filter;

    if (!fleet || !listing_read_filter(request, &filter, err)) {
        return NULL;
    }
    return listing_page("mission", missions_list(fleet, &filter, err), &filter);
}

static json_t *register_external(struct request *request, json_t *body, struct error *err)
{
    struct db *fleet = request_fleet(request, err);
    struct mission_label label = { 0 };
    int64_t now_ms = clock_now_ms(request->worker->clock);

    if (!fleet || !mission_label_from_json(body, &label, err)) {
        return NULL;
    }
    if (!label.id && !label.name) {
        error_set(err, ERROR_INVALID, "empty_request",
                  "give points to have a mission flown, or a name or a missionId to register one "
                  "that others fly");
        return NULL;
    }
    return missions_register(fleet, &label, now_ms, &label.id, err)
               ? missions_report(fleet, label.id, err)
               : NULL;
}

json_t *mission_create(struct request *request, struct error *err)
{
    json_t *body = request_json(request, err);
    json_t *mission = NULL;

    if (json_is_object(body) && !json_object_get(body, "points") &&
        !json_object_get(body, "policy")) {
        mission = register_external(request, body, err);
    } else if (body) {
        mission = control_call(&CONTROL_GROUND, "request", body, GROUND_TIMEOUT_MS, err);
    }
    json_decref(body);
    return mission;
}

json_t *mission_read(struct request *request, struct error *err)
{
    int64_t id;
    struct db *fleet = request_fleet_and_id(request, &id, err);

    return fleet ? missions_report(fleet, id, err) : NULL;
}

json_t *mission_change(struct request *request, struct error *err)
{
    int64_t id;
    struct db *fleet = request_fleet_and_id(request, &id, err);
    json_t *stored = fleet ? missions_summary(fleet, id, err) : NULL;
    json_t *body = stored ? request_json(request, err) : NULL;
    struct mission_label label = { id, json_string_value(json_object_get(stored, "name")) };
    bool ok = body && mission_label_from_json(body, &label, err) &&
              registry_check_same_id(id, label.id, err) &&
              missions_rename(fleet, &label, clock_now_ms(request->worker->clock), err);

    json_decref(body);
    json_decref(stored);
    return ok ? missions_report(fleet, id, err) : NULL;
}

json_t *mission_delete(struct request *request, struct error *err)
{
    return request_ingest_for_id(request, "delete_mission", err);
}
