#include "ground/operator/teleop_client.h"

#include <inttypes.h>
#include <string.h>
#include <zmq.h>

#include "core/base/clock.h"
#include "core/base/fields.h"
#include "core/base/memory.h"
#include "core/base/text.h"

enum { IDLE_MS = 1500, MAX_ALERTS = 64 };

static const json_t *find_vehicle(const json_t *fleet, int64_t id, struct error *err)
{
    const json_t *drones = json_object_get(fleet, "drones");

    for (size_t i = 0; i < json_array_size(drones); i++) {
        if (json_integer_at(json_array_get(drones, i), "droneId") == id) {
            return json_array_get(drones, i);
        }
    }
    error_set(err, ERROR_NOT_FOUND, "unknown_drone",
              "the ground has never heard from vehicle %" PRId64, id);
    return NULL;
}

static bool connect_link(struct teleop_client *client, struct teleop_client_link *link,
                         const json_t *vehicle, struct error *err)
{
    const struct teleop_keys keys = teleop_keys_of(&client->fleet_key, MESH_GROUND_ID);

    if (!json_object_get(vehicle, "teleop")) {
        return FAIL(err, ERROR_CONFLICT, "no_teleop",
                    "the vehicle has not reported a network address, so it cannot be driven");
    }
    client->context = client->context ? client->context : memory_require(zmq_ctx_new());
    *link = (struct teleop_client_link){
        .socket = teleop_connect(client->context, json_text_at(vehicle, "teleop"), &keys,
                                 json_string_value(json_object_get(vehicle, "teleopKey")), err)
    };
    return link->socket;
}

static json_t *gather_alerts(struct teleop_client_link *link)
{
    json_t *alerts = json_array();
    struct teleop_message message;
    struct error err;
    int connection;

    for (int i = 0; i < MAX_ALERTS &&
                    teleop_receive(link->socket, &message, &connection, &err) == TELEOP_VALID;
         i++) {
        link->is_answered = true;
        for (size_t k = 0; message.type == TELEOP_ALERT && k < message.count; k++) {
            json_array_append_new(alerts, json_string(message.payloads[k].alert.message));
        }
    }
    return alerts;
}

json_t *teleop_client_move(struct teleop_client *client, json_t *move, const json_t *fleet,
                           struct error *err)
{
    struct teleop_message message = { .type = TELEOP_MOVE, .count = 1 };
    struct teleop_move *wanted = &message.payloads[0].move;
    const char *driver = "";
    const char *name = "";
    const char *keys = NULL;
    int64_t id = 0;
    const struct field fields[] = {
        { "x", .real = &wanted->x, .min = -1, .max = 1 },
        { "y", .real = &wanted->y, .min = -1, .max = 1 },
        { "keys", .text = &keys, .limit = TELEOP_MAX_KEYS_BYTES },
        { "droneId", .id = &id },
        { "driver", .text = &driver, .limit = sizeof client->links[0].driver - 1 },
        { "name", .text = &name, .limit = FIELD_NAME_BYTES },
    };
    const json_t *vehicle = fields_read(move, "move", fields, COUNT_OF(fields), err)
                                ? find_vehicle(fleet, id, err)
                                : NULL;

    if (!vehicle) {
        return NULL;
    }
    struct teleop_client_link *link = &client->links[id];
    bool begins = !link->socket;
    if (!begins && strcmp(link->driver, driver) != 0) {
        error_set(err, ERROR_CONFLICT, "has_driver", "somebody else is driving vehicle %" PRId64,
                  id);
        return NULL;
    }
    if (begins && !connect_link(client, link, vehicle, err)) {
        return NULL;
    }
    const struct teleop_keys own = teleop_keys_of(&client->fleet_key, MESH_GROUND_ID);
    text_copy(link->driver, sizeof link->driver, driver);
    text_copy(wanted->keys, sizeof wanted->keys, keys ? keys : "");
    message.sender = teleop_identity_of(&own, name);
    link->moved_ms = monotonic_ms();

    bool is_sent = teleop_send(link->socket, &message);
    json_t *alerts = gather_alerts(link);
    return json_pack("{s:b, s:b, s:o}", "connected", is_sent && link->is_answered, "began", begins,
                     "alerts", alerts);
}

static void disconnect_unused_since(struct teleop_client *client, int64_t since_ms)
{
    for (struct teleop_client_link *link = client->links;
         link < client->links + COUNT_OF(client->links); link++) {
        if (link->socket && link->moved_ms < since_ms) {
            zmq_close(link->socket);
            link->socket = NULL;
        }
    }
}

void teleop_client_drop_idle(struct teleop_client *client)
{
    disconnect_unused_since(client, monotonic_ms() - IDLE_MS);
}

void teleop_client_close(struct teleop_client *client)
{
    disconnect_unused_since(client, INT64_MAX);
    if (client->context) {
        zmq_ctx_term(client->context);
    }
}
