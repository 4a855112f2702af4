#include "fcgi/api/drone_state.h"

#include "core/ipc/client.h"
#include "sql/telemetry/history.h"

enum { CALL_TIMEOUT_MS = 1000 };

struct latest {
    json_t *drone;
    int64_t time_ms;
    struct payload payload;
};

static bool describe_if_later(void *context, const struct sample *sample)
{
    static const char *const keys[] = { "battery", "position", "attitude", "speed", NULL };
    struct latest *latest = context;
    struct geo_point place;

    if (sample->key.time_ms < latest->time_ms) {
        return true;
    }
    const struct token *payload = sample_parse(sample, &latest->payload);
    latest->time_ms = sample->key.time_ms;
    for (const char *const *key = keys; *key; key++) {
        const struct token *value = token_member(payload, *key);
        json_object_del(latest->drone, *key);
        json_attach(latest->drone, *key,
                    value ? json_loadb(value->text, value->length, JSON_DECODE_ANY, NULL) : NULL);
    }
    if (!payload_place(payload, &place)) {
        json_object_del(latest->drone, "position");
    }
    json_attach(latest->drone, "time", json_integer(latest->time_ms));
    return true;
}

static void add_latest_sample(struct db *telemetry, json_t *drone, int64_t id)
{
    struct history_filter filter = history_of((struct stream_name){ .source_id = id });
    struct latest latest = { .drone = drone };
    struct error err;

    if (telemetry && history_narrow_to_latest(telemetry, &filter, &err)) {
        history_walk_newest(telemetry, &filter, (struct sample_sink){ describe_if_later, &latest },
                            &err);
    }
    payload_free(&latest.payload);
}

static json_t *find_drone(const json_t *list, int64_t id)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *item = json_array_get(list, i);
        if (json_integer_at(item, "droneId") == id) {
            return item;
        }
    }
    return NULL;
}

void drone_state_add(struct request *request, json_t *page)
{
    const json_t *drones = json_object_get(page, "drones");
    struct error err;
    struct db *telemetry = request_telemetry_db(request, &err);
    json_t *fleet = ipc_call(&IPC_GROUND, "fleet", NULL, CALL_TIMEOUT_MS, &err);
    json_t *online = ipc_call(&IPC_INGEST, "online", NULL, CALL_TIMEOUT_MS, &err);

    /* `drones` and `online` are both sorted by id, so one pass goes through both. */
    for (size_t i = 0, next_online = 0; i < json_array_size(drones); i++) {
        json_t *drone = json_array_get(drones, i);
        int64_t id = json_integer_at(drone, "droneId");
        json_t *vehicle = find_drone(json_object_get(fleet, "drones"), id);
        while (next_online < json_array_size(online) &&
               json_integer_value(json_array_get(online, next_online)) < id) {
            next_online++;
        }
        if (vehicle) {
            json_object_update(drone, vehicle);
        } else {
            json_attach(
                drone, "online",
                json_boolean(json_integer_value(json_array_get(online, next_online)) == id));
            add_latest_sample(telemetry, drone, id);
        }
    }
    json_attach(page, "settings", json_incref(json_object_get(fleet, "settings")));
    json_decref(online);
    json_decref(fleet);
}
