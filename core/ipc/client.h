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
extern const struct ipc_peer IPC_UP; /* `bandada up` or `sim`, which keeps the broker */

/* Blocks for the answer, a new reference. Borrows `arguments`, which may be NULL. On failure *err
 * is the daemon's own, or ERROR_UNAVAILABLE ("ground_unavailable") if it gave none in time. */
json_t *ipc_call(const struct ipc_peer *peer, const char *command, json_t *arguments,
                 int timeout_ms, struct error *err);

/* Has the ground carry out an operator's command: for a mission, for a vehicle or, with both ids 0,
 * for every vehicle. */
json_t *ipc_command_flight(const char *command, int64_t mission_id, int64_t drone_id,
                           struct error *err);

/* Has the private broker, if one is running, take up the tokens as they are now. */
bool ipc_reload_broker(struct error *err);
