/* The Unix socket on which a daemon answers the server's other programs. A connection carries one
 * line of JSON each way: {"command", "arguments"}, then {"result"} or {"error"}. */
#pragma once

#include "core/base/error.h"
#include "core/base/json.h"

struct ipc_command {
    const char *name;
    /* Borrows `arguments`, which may be NULL. Returns a new reference, or NULL with *err. */
    json_t *(*answer)(void *context, json_t *arguments, struct error *err);
};

struct ipc_server;

/* `commands` ends with a zeroed row and outlives the server. */
struct ipc_server *ipc_listen(const char *path, const struct ipc_command *commands, void *context,
                              struct error *err);
void ipc_close(struct ipc_server *server);

/* Call ipc_serve when this descriptor is readable. ipc_serve never blocks, whatever a client
 * does. */
int ipc_fd(const struct ipc_server *server);
void ipc_serve(struct ipc_server *server);
