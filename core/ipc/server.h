/* The Unix socket on which a daemon answers the server's other programs. A connection carries one
 * line of JSON each way: {"command", "arguments"}, then {"result"} or {"error"}. */
#pragma once

#include "core/base/error.h"
#include "core/base/json.h"

struct ipc_server;

/* Stands for a client that waits for its reply. It may be kept until the server is closed. */
struct ipc_ticket {
    struct ipc_server *server;
    uint64_t arrival;
};

/* A command has one of the two functions. */
struct ipc_command {
    const char *name;
    /* Borrows `arguments`, which may be NULL. Returns a new reference, or NULL with *err. */
    json_t *(*answer)(void *context, json_t *arguments, struct error *err);
    /* Borrows `arguments` too, and leaves the answer to a call of ipc_reply, now or later. */
    void (*begin)(void *context, json_t *arguments, struct ipc_ticket ticket);
};

/* `commands` ends with a zeroed row and outlives the server. */
struct ipc_server *ipc_listen(const char *path, const struct ipc_command *commands, void *context,
                              struct error *err);
void ipc_close(struct ipc_server *server);

/* Call ipc_serve when this descriptor is readable. ipc_serve never blocks, whatever a client
 * does. */
int ipc_fd(const struct ipc_server *server);
void ipc_serve(struct ipc_server *server);

/* `result` is JSON text on one line, or NULL to reply with *err. If the client has gone, this does
 * nothing. */
void ipc_reply(struct ipc_ticket ticket, const char *result, const struct error *err);

/* False once the client has hung up, and has therefore told its user that the command failed. */
bool ipc_is_waiting(struct ipc_ticket ticket);
