/* Accepts FastCGI requests on a socket with a pool of threads, and dispatches each request when
 * its lane has room. */
#pragma once

#include "core/base/clock.h"
#include "core/settings/settings.h"

struct listener_socket {
    int fd;
    bool is_inherited; /* from systemd or spawn-fcgi, which keep the socket open after we exit */
};

struct listener;

/* Borrows the clock and the settings until listener_stop. Returns NULL if no thread starts. */
struct listener *listener_start(struct listener_socket socket, const struct clock *clock,
                                const struct settings *settings, struct error *err);

/* Waits for the requests in progress, and frees the listener. */
void listener_stop(struct listener *listener);
