#include "ground/radio/teleop_client.h"

#include <inttypes.h>
#include <string.h>
#include <zmq.h>

#include "core/base/clock.h"
#include "core/base/fields.h"
#include "core/base/memory.h"
#include "core/base/text.h"

enum { IDLE_MS = 1500, MOST_ALERTS = 64 };

static const json_t *find_vehicle(const json_t *fleet, int64_t id, struct error *err)
{
    const json_t *drones = json_object_get(fleet, "drones");

    for (size_t i = 0; i < json_array_size(drones); i++) {
        if (json_integer_at(json_array_get(drones, i), "droneId") == id) {
            return json_array_get(drones, i);
        }
    }
    error_set(err, ERROR_NOT_FOUND, "unknown_drone",
              "the ground has never heard a vehicle %" PRId64, id);
    return NULL;
}

static bool begin(struct remote *remote, struct remote_link *link, const json_t *vehicle,
                  struct error *err)
{
    const struct teleop_keys keys = teleop_keys_of(&remote->fleet_key, MESH_GROUND_ID);

    if (!json_object_get(vehicle, "teleop")) {
        return FAIL(err, ERROR_CONFLICT, "no_teleop",
                    "it has not said that it is on a network, so it cannot be driven");
    }
    remote->context = remote->context ? remote->context : memory_require(zmq_ctx_new());
    *link = (struct remote_link){
        .socket = teleop_connect(remote->context, json_text_at(vehicle, "teleop"), &keys,
                                 json_string_value(json_object_get(vehicle, "teleopKey")), err)
    };
    return link->socket;
}

static json_t *gather_alerts(struct remote_link *link)
{
    json_t *alerts = json_array();
    struct teleop_message message;
    struct error err;
    int connection;

    for (int i = 0; i < MOST_ALERTS &&
                    teleop_receive(link->socket, &message, &connection, &err) == TELEOP_SOUND;
         i++) {
        link->is_answered = true;
        for (size_t k = 0; message.type == TELEOP_ALERT && k < message.count; k++) {
            json_array_append_new(alerts, json_string(message.payloads[k].alert.message));
        }
    }
    return alerts;
}

json_t *remote_move(struct remote *remote, json_t *move, const json_t *fleet, struct error *err)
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
        { "driver", .text = &driver, .limit = sizeof remote->links[0].driver - 1 },
        { "name", .text = &name, .limit = FIELD_NAME_BYTES },
    };
    const json_t *vehicle = fields_read(move, "move", fields, COUNT_OF(fields), err)
                                ? find_vehicle(fleet, id, err)
                                : NULL;

    if (!vehicle) {
        return NULL;
    }
    struct remote_link *link = &remote->links[id];
    bool begins = !link->socket;
    if (!begins && strcmp(link->driver, driver) != 0) {
        error_set(err, ERROR_CONFLICT, "has_driver", "somebody else is driving vehicle %" PRId64,
                  id);
        return NULL;
    }
    if (begins && !begin(remote, link, vehicle, err)) {
        return NULL;
    }
    const struct teleop_keys own = teleop_keys_of(&remote->fleet_key, MESH_GROUND_ID);
    text_copy(link->driver, sizeof link->driver, driver);
    text_copy(wanted->keys, sizeof wanted->keys, keys ? keys : "");
    message.sender = teleop_identity_of(&own, name);
    link->moved_ms = monotonic_ms();

    bool is_sent = teleop_send(link->socket, &message);
    json_t *alerts = gather_alerts(link);
    return json_pack("{s:b, s:b, s:o}", "connected", is_sent && link->is_answered, "began", begins,
                     "alerts", alerts);
}

static void hang_up(struct remote *remote, int64_t before_ms)
{
    for (struct remote_link *link = remote->links; link < remote->links + COUNT_OF(remote->links);
         link++) {
        if (link->socket && link->moved_ms < before_ms) {
            zmq_close(link->socket);
            link->socket = NULL;
        }
    }
}

void remote_tend(struct remote *remote)
{
    hang_up(remote, monotonic_ms() - IDLE_MS);
}

void remote_close(struct remote *remote)
{
    hang_up(remote, INT64_MAX);
    if (remote->context) {
        zmq_ctx_term(remote->context);
    }
}
