/* Answers what bandada-fcgi and the command line ask over the ground's local socket. The asking
 * program knows who the user is. It sends that with a command, for the audit log, and records
 * everything else itself. */
#pragma once

#include "core/base/clock.h"
#include "core/base/job_thread.h"
#include "core/ipc/server.h"
#include "core/mqtt/client.h"
#include "ground/ground.h"
#include "ground/operator/teleop_client.h"
#include "ground/radio_set.h"

struct socket_commands {
    const struct clock *clock;
    const struct radio_set *radios;
    struct mqtt *mqtt;
    struct ground *ground;
    struct teleop_client *teleop;
    struct job_thread *store_thread;
};

/* `commands` must outlive the server. Returns NULL after a failure. */
struct ipc_server *socket_commands_listen(struct socket_commands *commands, const char *path,
                                          struct error *err);
