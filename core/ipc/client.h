/* Calls another of the server's daemons over its Unix socket. server.h describes the protocol. */
#pragma once

#include "core/base/error.h"
#include "core/base/json.h"

/* A daemon to call: its name for error messages, and its socket in the data folder. */
struct ipc_peer {
    const char *name;
    const char *path;
};

extern const struct ipc_peer IPC_GROUND;
extern const struct ipc_peer IPC_INGEST;
extern const struct ipc_peer IPC_FIELD;
extern const struct ipc_peer IPC_UP; /* `bandada up` or `sim`, which runs the broker */

/* Waits for the answer, and returns a new reference. Borrows `arguments`, which may be NULL. On
 * failure, *err is the daemon's own error, or ERROR_UNAVAILABLE (such as "ground_unavailable") if
 * the daemon did not answer in time. */
json_t *ipc_call(const struct ipc_peer *peer, const char *command, json_t *arguments,
                 int timeout_ms, struct error *err);

/* A command's entry in the audit log. The texts may hold any bytes. */
struct ipc_audit {
    const char *actor;
    const char *address; /* `address` and `detail` may be NULL */
    const char *action;
    const char *detail;
};

/* Asks the ground to carry out an operator's command for a mission, for a vehicle or, if both ids
 * are 0, for every vehicle. If the ground accepts the command, it writes `audit` to the audit log,
 * unless that is NULL. Recording a refusal is left to the caller. */
json_t *ipc_command_flight(const char *command, int64_t mission_id, int64_t drone_id,
                           const struct ipc_audit *audit, struct error *err);

/* Makes the private broker reload the tokens. Succeeds if no private broker is running. */
bool ipc_reload_broker(struct error *err);
