/* Decides which manual controllers may connect, as ZeroMQ's authentication handler. */
#pragma once

#include <poll.h>
#include <stdbool.h>

#include "core/base/job.h"

struct teleop_auth;

/* Admits the ground's key, and the keys in the file at `path`. `runner` reads that file again for
 * each connection. The strings must outlive the handler, and the runner must have stopped before
 * teleop_auth_close. */
struct teleop_auth *teleop_auth_open(void *zmq_context, const char *ground_key, const char *path,
                                     struct job_runner runner);
void teleop_auth_close(struct teleop_auth *auth);

/* `auth` may be NULL. */
struct pollfd teleop_auth_pollfd(const struct teleop_auth *auth);

/* Call at every turn of the loop. `may_have_request` says whether to look at the socket. */
void teleop_auth_serve(struct teleop_auth *auth, bool may_have_request);
