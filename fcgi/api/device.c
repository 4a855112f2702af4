/* /drone, /sensor and /camera. The route's variant is the device's enum device_kind. */
#include "core/formats/registry.h"
#include "fcgi/api/drone_state.h"
#include "fcgi/api/handlers.h"
#include "fcgi/shared/paging.h"
#include "sql/registry/devices.h"

/* An operator must see the fleet even while fleet.db is locked, so devices are read at once. */
struct device_query {
    enum device_kind kind;
    int64_t id; /* 0 for the list */
    struct list_filter filter;
    json_t *result;
};

static bool run_query(struct db *fleet, void *context, struct error *err)
{
    struct device_query *query = context;

    query->result = query->id ? devices_get(fleet, query->kind, query->id, err)
                              : devices_list(fleet, query->kind, &query->filter, err);
    return query->result;
}

json_t *device_list(struct request *request, struct error *err)
{
    enum device_kind kind = request->route->variant;
    struct device_query query = { .kind = kind };

    if (!paging_read_filter(request, &query.filter, err) ||
        !worker_read_fleet_at_once(request->worker, run_query, &query, err)) {
        return NULL;
    }
    json_t *page = paging_build_page(device_kind_name(kind), query.result, &query.filter);
    if (page && kind == DEVICE_DRONE) {
        drone_state_add(request, page);
        json_attach(page, "time", json_integer(clock_now_ms(request->worker->clock)));
        json_attach(page, "simulated", json_boolean(request->worker->clock->simulated));
    }
    return page;
}

json_t *device_create(struct request *request, struct error *err)
{
    struct device device = device_with_id(request->route->variant, 0);
    struct db *fleet = request_fleet_db(request, err);
    json_t *body = fleet ? request_json(request, err) : NULL;
    bool ok = body && device_from_json(body, &device, err) && devices_add(fleet, &device, err);

    json_decref(body);
    return ok ? devices_get(fleet, device.kind, device.id, err) : NULL;
}

json_t *device_read(struct request *request, struct error *err)
{
    struct device_query query = { .kind = request->route->variant };

    if (!request_id(request, "id", &query.id, err) ||
        !worker_read_fleet_at_once(request->worker, run_query, &query, err)) {
        return NULL;
    }
    if (query.kind == DEVICE_DRONE) {
        json_t *page = json_pack("{s:[O]}", "drones", query.result);
        drone_state_add(request, page);
        json_decref(page);
    }
    return query.result;
}

/* A sensor's past readings stay where they were taken, unless the body says where that was. */
static bool store_change(struct request *request, struct db *fleet, const json_t *body,
                         const struct sensor_place *old, struct device *device, struct error *err)
{
    if (device->kind != DEVICE_SENSOR || json_object_get(body, "formerPlaces")) {
        return devices_change(fleet, device, err);
    }
    device->place.former = sensor_place_former_after_move(
        old, &device->place, clock_now_ms(request->worker->clock), err);
    bool ok = device->place.former && devices_change(fleet, device, err);
    json_decref(device->place.former);
    return ok;
}

json_t *device_change(struct request *request, struct error *err)
{
    struct device device = device_with_id(request->route->variant, 0);
    int64_t id;
    struct db *fleet = request_fleet_db_and_id(request, &id, err);

    if (!fleet || !db_begin(fleet, err)) {
        return NULL;
    }
    json_t *stored = devices_get(fleet, device.kind, id, err);
    json_t *body = stored ? request_json(request, err) : NULL;
    bool ok = body && device_from_json(stored, &device, err);
    const struct sensor_place old = device.place;
    ok = ok && device_from_json(body, &device, err) && registry_check_same_id(id, device.id, err) &&
         store_change(request, fleet, body, &old, &device, err);
    json_decref(body);
    json_decref(stored);
    return db_end(fleet, ok, err) ? devices_get(fleet, device.kind, id, err) : NULL;
}

json_t *device_delete(struct request *request, struct error *err)
{
    int64_t id;
    struct db *fleet = request_fleet_db_and_id(request, &id, err);

    return fleet && devices_delete(fleet, request->route->variant, id, err) ? json_true() : NULL;
}
