/* /metrics: the server's counters and gauges, in Prometheus's text format. */
#include "fcgi/api/metrics.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "core/base/memory.h"
#include "core/config/data_folder.h"
#include "core/ipc/client.h"
#include "fcgi/api/handlers.h"
#include "fcgi/http/reply.h"

enum { CALL_TIMEOUT_MS = 1000 };
enum { ANSWERED, REFUSED, FAILED };

static _Atomic int64_t request_counts[FAILED + 1];

void metrics_count(const struct error *refusal)
{
    if (!refusal) {
        request_counts[ANSWERED]++;
    } else {
        request_counts[refusal->kind == ERROR_INTERNAL || refusal->kind == ERROR_UNAVAILABLE
                           ? FAILED
                           : REFUSED]++;
    }
}

struct family {
    const char *name;
    const char *type;
    const char *label;
    const char *help;
};

/* Writes one line for each member of `values`, which are numbers or booleans. Takes over the
 * reference to `values`. Its keys never come from a user, so they need no escaping. */
static void write_family(struct buffer *text, struct family family, json_t *values)
{
    const char *key;
    json_t *value;

    buffer_append_format(text, "# HELP bandada_%s %s\n# TYPE bandada_%s %s\n", family.name,
                         family.help, family.name, family.type);
    json_object_foreach (values, key, value) {
        buffer_append_format(text, "bandada_%s{%s=\"%s\"} %.15g\n", family.name, family.label, key,
                             json_is_true(value) ? 1 : json_number_value(value));
    }
    json_decref(values);
}

/* Turns {"a": {WANTED: 1}, "b": {}} into {"a": 1}. */
static json_t *pick_field(json_t *objects, const char *wanted)
{
    json_t *values = json_object();
    const char *key;
    json_t *object;

    json_object_foreach (objects, key, object) {
        json_object_set(values, key, json_object_get(object, wanted));
    }
    return values;
}

static void write_programs(struct buffer *text, json_t *parts)
{
    json_t *ingest = json_object_get(parts, "ingest");

    write_family(text,
                 (struct family){ "ready", "gauge", "program", "Whether the program is working." },
                 pick_field(parts, "ready"));
    write_family(text,
                 (struct family){ "restarts_total", "counter", "program",
                                  "How often the program has ended and been restarted." },
                 pick_field(parts, "restarts"));
    write_family(text,
                 (struct family){ "messages_total", "counter", "outcome",
                                  "MQTT messages that ingest has received." },
                 json_pack("{s:O*, s:O*, s:O*}", "stored", json_object_get(ingest, "stored"),
                           "duplicate", json_object_get(ingest, "duplicates"), "rejected",
                           json_object_get(ingest, "rejected")));
    write_family(text,
                 (struct family){ "lost_sessions_total", "counter", "program",
                                  "How often the broker has dropped the program's session." },
                 json_pack("{s:O*}", "ingest", json_object_get(ingest, "lostSessions")));
    write_family(text,
                 (struct family){ "database_sound", "gauge", "database",
                                  "Whether the database is present and has shown no damage." },
                 json_pack("{s:b, s:b}", "fleet", !json_object_get(parts, DATA_FLEET_DB),
                           "telemetry", !json_object_get(parts, DATA_TELEMETRY_DB)));
    write_family(text,
                 (struct family){ "datagrams_total", "counter", "outcome",
                                  "Radio datagrams counted by the ground." },
                 json_incref(json_object_get(json_object_get(parts, "ground"), "radio")));
    write_family(text,
                 (struct family){ "estimates_total", "counter", "outcome",
                                  "Questions about the field, by how they were answered." },
                 json_incref(json_object_get(json_object_get(parts, "field"), "estimates")));
    write_family(text,
                 (struct family){ "requests_total", "counter", "outcome",
                                  "HTTP requests that fcgi has received." },
                 json_pack("{s:I, s:I, s:I}", "answered", (json_int_t)request_counts[ANSWERED],
                           "refused", (json_int_t)request_counts[REFUSED], "failed",
                           (json_int_t)request_counts[FAILED]));
}

static void write_vehicles(struct buffer *text)
{
    static const struct {
        const char *key;
        struct family family;
    } gauges[] = {
        { "online", { "vehicle_online", "gauge", "id", "Whether the ground hears the vehicle." } },
        { "landed", { "vehicle_landed", "gauge", "id", "Whether the vehicle has landed." } },
        { "battery",
          { "vehicle_battery_percent", "gauge", "id", "The charge of the vehicle's battery." } },
        { "link",
          { "vehicle_link_percent", "gauge", "id",
            "The share of the vehicle's recent radio slots that the ground heard." } },
    };
    struct error err;
    json_t *fleet = ipc_call(&IPC_GROUND, "fleet", NULL, CALL_TIMEOUT_MS, &err);
    json_t *drones = json_object_get(fleet, "drones");
    json_t *by_id = json_object();

    for (size_t i = 0; i < json_array_size(drones); i++) {
        char id[24];
        snprintf(id, sizeof id, "%" PRId64, json_integer_at(json_array_get(drones, i), "droneId"));
        json_object_set(by_id, id, json_array_get(drones, i));
    }
    for (size_t i = 0; i < COUNT_OF(gauges); i++) {
        write_family(text, gauges[i].family, pick_field(by_id, gauges[i].key));
    }
    json_decref(by_id);
    json_decref(fleet);
}

static json_t *size_of(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 ? json_integer(status.st_size) : NULL;
}

bool metrics_read(struct request *request, struct error *err)
{
    json_t *health = health_read(request, err);
    struct buffer *text =
        reply_begin(request, HTTP_OK, "text/plain; version=0.0.4; charset=utf-8", "");

    write_programs(text, json_object_get(health, "parts"));
    write_vehicles(text);
    write_family(
        text,
        (struct family){ "database_bytes", "gauge", "database", "The size of the database file." },
        json_pack("{s:o*, s:o*}", "fleet", size_of(DATA_FLEET_DB), "telemetry",
                  size_of(DATA_TELEMETRY_DB)));
    return json_discard(health);
}
