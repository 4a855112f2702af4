/* The routes that command a mission, a vehicle or the fleet. They only pass the command on: the
 * ground checks it. */
#include "core/base/text.h"
#include "core/ipc/client.h"
#include "fcgi/access/audit_trail.h"
#include "fcgi/api/handlers.h"

json_t *command_send(struct request *request, struct error *err)
{
    int64_t mission_id = 0;
    int64_t drone_id = 0;
    char name[16];

    if (!request_id(request, "missionId", &mission_id, err) ||
        !request_id(request, "droneId", &drone_id, err)) {
        return NULL;
    }
    text_copy(name, sizeof name, request_text(request, mission_id ? "missionCommand" : "command"));
    return ipc_command_flight(name, mission_id, drone_id, NULL, err);
}

/* The body's `driver` distinguishes the browser tabs of one user. Only the first move of a manual
 * control session goes in the audit log. */
json_t *command_move(struct request *request, struct error *err)
{
    enum { TIMEOUT_MS = 400 };
    const struct caller *caller = &request->caller;
    int64_t drone_id = 0;
    json_t *move =
        request_id(request, "droneId", &drone_id, err) ? request_json(request, err) : NULL;

    json_attach(
        move, "driver",
        json_sprintf("%s %s %.40s", caller->kind, caller->name, json_text_at(move, "driver")));
    json_attach(move, "name", json_string(*caller->name ? caller->name : "The console"));
    json_attach(move, "droneId", json_integer(drone_id));

    json_t *answer = move ? ipc_call(&IPC_GROUND, "move", move, TIMEOUT_MS, err) : NULL;
    if (!json_is_true(json_object_get(answer, "began"))) {
        audit_trail_skip(request);
    }
    json_decref(move);
    return answer;
}
