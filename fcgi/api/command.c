/* The routes that command a mission, a vehicle or the fleet. They only pass the command on: the
 * ground checks it. */
#include <stdatomic.h>
#include <stdlib.h>

#include "core/base/text.h"
#include "core/ipc/client.h"
#include "fcgi/access/audit_trail.h"
#include "fcgi/api/handlers.h"

/* A release that reaches the ground this soon after it arrived has not been kept waiting. */
enum { PROMPT_MS = 20 };

/* When the latest stop that was passed to the ground had arrived. */
static _Atomic int64_t stop_arrived_ms;

static const char *name_of(const struct request *request)
{
    return request_text(request, request_text(request, "missionId") ? "missionCommand" : "command");
}

bool command_is_release(const struct request *request)
{
    return text_is_listed(name_of(request), "release resume");
}

/* A stop has its own lane, so it can overtake a release that is still waiting. That release must
 * not undo the stop afterwards. */
static bool keep_order(const struct request *request, struct error *err)
{
    int64_t latest_ms = stop_arrived_ms;

    if (command_is_release(request)) {
        return latest_ms <= request->arrived_ms ||
               monotonic_ms() - request->arrived_ms <= PROMPT_MS ||
               FAIL(err, ERROR_CONFLICT, "overtaken",
                    "a later command stopped a vehicle or a mission while this one was waiting; "
                    "send this command again if you still want it");
    }
    while (latest_ms < request->arrived_ms &&
           !atomic_compare_exchange_weak(&stop_arrived_ms, &latest_ms, request->arrived_ms)) {
        /* Another stop has just stored its time, which `latest_ms` now holds. */
    }
    return true;
}

/* The ground records a command that it accepts, together with the command's effect. */
json_t *command_send(struct request *request, struct error *err)
{
    int64_t mission_id = 0;
    int64_t drone_id = 0;
    char name[16];

    if (!request_id(request, "missionId", &mission_id, err) ||
        !request_id(request, "droneId", &drone_id, err) || !keep_order(request, err)) {
        return NULL;
    }
    text_copy(name, sizeof name, name_of(request));
    char *actor = audit_trail_actor(request);
    char *action = audit_trail_action(request, false);
    const struct ipc_audit audit = { actor, request_variable(request, "REMOTE_ADDR"), action,
                                     NULL };
    json_t *answer = ipc_command_flight(name, mission_id, drone_id, &audit, err);

    if (answer) {
        audit_trail_skip(request);
    }
    free(action);
    free(actor);
    return answer;
}

/* The body's `driver` distinguishes the browser tabs of one user. Only the first move of a manual
 * control session goes in the audit log. */
json_t *command_move(struct request *request, struct error *err)
{
    enum { TIMEOUT_MS = 400 };
    const struct caller *caller = &request->caller;
    int64_t drone_id = 0;
    bool is_fresh = monotonic_ms() - request->arrived_ms < TIMEOUT_MS ||
                    FAIL(err, ERROR_UNAVAILABLE, "server_busy",
                         "the move has waited too long to be flown; send the next move");
    json_t *move = is_fresh && request_id(request, "droneId", &drone_id, err)
                       ? request_json(request, err)
                       : NULL;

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
