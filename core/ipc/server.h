/* The Unix socket on which a daemon answers its neighbours. A connection carries one line of JSON
 * each way: {"command", "arguments"}, then {"result"} or {"error"}. */
#pragma once

#include "core/base/error.h"
#include "core/base/json.h"

struct control_command {
    const char *name;
    /* Borrows `arguments`, which may be NULL. Returns a new reference, or NULL with *err. */
    json_t *(*answer)(void *context, json_t *arguments, struct error *err);
};

struct control_server;

/* `commands` ends with a zeroed row and outlives the server. */
struct control_server *control_listen(const char *path, const struct control_command *commands,
                                      void *context, struct error *err);
void control_close(struct control_server *server);

/* Call control_serve when this descriptor is readable. It never blocks, whatever a client does. */
int control_fd(const struct control_server *server);
void control_serve(struct control_server *server);
