#include "fcgi/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "core/base/memory.h"
#include "core/base/net.h"
#include "fcgi/dispatch.h"
#include "fcgi/http/pool.h"

enum { WORKER_COUNT = 16, ACCEPT_TIMEOUT_MS = 1000, CLIENT_TIMEOUT_MS = 600000 };

struct listener {
    struct listener_socket socket;
    const struct clock *clock;
    const struct settings *settings;
    struct pool *pool;
};

static FCGX_Request *new_fcgi_request(int fd)
{
    FCGX_Request *fcgi = memory_new(1, sizeof *fcgi);

    FCGX_InitRequest(fcgi, fd, 0);
    return fcgi;
}

/* FCGX_ShutdownPending is not used for stopping, because it makes the reads and writes of requests
 * in progress fail. */
static bool accept_next(struct listener_socket socket, const struct pool *pool, FCGX_Request *fcgi)
{
    int result = -EAGAIN;

    while (result == -EAGAIN && !(socket.is_inherited && pool_is_stopping(pool))) {
        result = FCGX_Accept_r(fcgi);
    }
    if (result == 0 && socket.is_inherited) {
        /* A TCP connection inherits the listening socket's short timeout, so replace it. */
        net_set_timeout(fcgi->ipcFd, CLIENT_TIMEOUT_MS);
    }
    return result == 0;
}

static void serve_requests(struct pool *pool, void *context)
{
    const struct listener *listener = context;
    struct worker worker = { .clock = listener->clock,
                             .settings = listener->settings,
                             .pool = pool };
    FCGX_Request *fcgi = new_fcgi_request(listener->socket.fd);

    while (!worker.has_left_pool && accept_next(listener->socket, pool, fcgi)) {
        struct request request = { .transport.fcgi = fcgi, .worker = &worker };
        dispatch(&request);
        fcgi = request.transport.is_handed_over ? new_fcgi_request(listener->socket.fd) : fcgi;
    }
    FCGX_Finish_r(fcgi);
    FCGX_Free(fcgi, true);
    free(fcgi);
    worker_release(&worker);
}

struct listener *listener_start(struct listener_socket socket, const struct clock *clock,
                                const struct settings *settings, struct error *err)
{
    struct listener *listener = memory_new(1, sizeof *listener);

    *listener = (struct listener){ socket, clock, settings, NULL };
    if (socket.is_inherited) {
        fcntl(socket.fd, F_SETFL, 0);
        net_set_timeout(socket.fd, ACCEPT_TIMEOUT_MS);
    }
    listener->pool = pool_start(WORKER_COUNT, serve_requests, listener, err);
    if (!listener->pool) {
        free(listener);
        return NULL;
    }
    return listener;
}

void listener_stop(struct listener *listener)
{
    pool_request_stop(listener->pool);
    /* A shutdown wakes the threads that wait in accept. But it would also close an inherited socket
     * for the next process, so on such a socket the threads wait for ACCEPT_TIMEOUT_MS instead. */
    if (!listener->socket.is_inherited) {
        shutdown(listener->socket.fd, SHUT_RDWR);
    }
    pool_join(listener->pool);
    free(listener);
}
