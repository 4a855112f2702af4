#include "fcgi/listener.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "core/base/memory.h"
#include "core/ipc/net.h"
#include "fcgi/dispatch.h"
#include "fcgi/http/pool.h"

enum { ACCEPT_TIMEOUT_MS = 1000, ACCEPT_RETRY_MS = 10, CLIENT_TIMEOUT_MS = 600000 };

/* A thread that has had no request for this long closes its databases, which frees their caches. */
enum { IDLE_THREAD_MS = 10000 };

/* A request that has waited this long in its lane's queue is refused. */
enum { MAX_QUEUED_MS = 30000, MAX_QUEUED_AT_STOP_MS = 2000 };

struct listener {
    struct listener_socket socket;
    const struct clock *clock;
    const struct settings *settings;
    struct lanes *lanes;
    struct pool *pool;
};

struct accepted {
    struct lane_entry entry;
    struct request request;
};

/* Raises the limit on descriptors, and returns how many the queues may use. The rest are for the
 * event streams and for the threads, each of which also opens the databases. */
static size_t claim_descriptors(void)
{
    enum { WANTED = 8192, RESERVED = 1600, MIN_SPARE = 64 };
    struct rlimit limit = { 0 };

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < WANTED) {
        limit.rlim_cur = limit.rlim_max < WANTED ? limit.rlim_max : WANTED;
        setrlimit(RLIMIT_NOFILE, &limit);
        getrlimit(RLIMIT_NOFILE, &limit);
    }
    return limit.rlim_cur > RESERVED + MIN_SPARE ? limit.rlim_cur - RESERVED : MIN_SPARE;
}

static void close_connection(FCGX_Request *fcgi)
{
    FCGX_Finish_r(fcgi);
    FCGX_Free(fcgi, true);
    free(fcgi);
}

/* Returns NULL when the program stops. FCGX_ShutdownPending is not used for stopping, because it
 * makes the reads and writes of requests in progress fail. */
static FCGX_Request *accept_connection(struct listener_socket socket, struct worker *worker)
{
    const struct pool *pool = worker->pool;
    FCGX_Request *fcgi = memory_new(1, sizeof *fcgi);
    int64_t idle_ms = monotonic_ms() + IDLE_THREAD_MS;

    FCGX_InitRequest(fcgi, socket.fd, 0);
    while (!(socket.is_inherited && pool_is_stopping(pool))) {
        int result = FCGX_Accept_r(fcgi);
        if (result == 0) {
            if (socket.is_inherited) {
                /* A TCP connection inherits the listening socket's short timeout, so replace it. */
                net_set_timeout(fcgi->ipcFd, CLIENT_TIMEOUT_MS);
            }
            return fcgi;
        }
        if (pool_is_stopping(pool)) {
            break;
        }
        if (result != -EAGAIN) {
            poll(NULL, 0, ACCEPT_RETRY_MS); /* the system may be out of descriptors for a while */
        } else if (monotonic_ms() >= idle_ms) {
            worker_release(worker);
        }
    }
    close_connection(fcgi);
    return NULL;
}

static void finish(struct accepted *accepted)
{
    if (!accepted->request.transport.is_handed_over) {
        close_connection(accepted->request.transport.fcgi);
    }
    free(accepted);
}

/* Accepts requests until one of them has a place in its lane. Nothing here waits for a database,
 * a daemon or a client, so a flight command is seen as soon as it arrives. */
static struct lane_entry *accept_until_admitted(const struct listener *listener,
                                                struct worker *worker)
{
    for (FCGX_Request *fcgi; (fcgi = accept_connection(listener->socket, worker));) {
        struct accepted *accepted = memory_new(1, sizeof *accepted);

        accepted->request.transport.fcgi = fcgi;
        accepted->entry.lane = dispatch_prepare(&accepted->request);
        enum lane_admission admission = lanes_enter(listener->lanes, &accepted->entry);
        if (admission == LANE_ADMITTED) {
            pool_become_busy(worker->pool);
            return &accepted->entry;
        }
        if (admission == LANE_FULL) {
            dispatch_refuse_as_busy(&accepted->request, worker);
            finish(accepted);
        }
    }
    return NULL;
}

/* Serves the request, and then the requests that wait for its place. */
static void serve_lane(const struct listener *listener, struct worker *worker,
                       struct lane_entry *entry)
{
    for (; entry; entry = lanes_leave(listener->lanes, worker->lane)) {
        struct accepted *accepted = (struct accepted *)entry;
        int64_t queued_ms = monotonic_ms() - accepted->request.arrived_ms;

        worker->lane = entry->lane;
        if (queued_ms < (pool_is_stopping(worker->pool) ? MAX_QUEUED_AT_STOP_MS : MAX_QUEUED_MS)) {
            dispatch(&accepted->request, worker);
        } else {
            dispatch_refuse_as_busy(&accepted->request, worker);
        }
        finish(accepted);
    }
}

static void serve_requests(struct pool *pool, struct lane_entry *first, void *context)
{
    const struct listener *listener = context;
    struct worker worker = { .clock = listener->clock,
                             .settings = listener->settings,
                             .pool = pool };
    struct lane_entry *entry = first ? first : accept_until_admitted(listener, &worker);

    while (entry) {
        serve_lane(listener, &worker, entry);
        entry = pool_become_free(pool) ? accept_until_admitted(listener, &worker) : NULL;
    }
    worker_release(&worker);
}

struct listener *listener_start(struct listener_socket socket, const struct clock *clock,
                                const struct settings *settings, struct error *err)
{
    struct listener *listener = memory_new(1, sizeof *listener);

    *listener = (struct listener){ socket, clock, settings, lanes_new(claim_descriptors()), NULL };
    if (socket.is_inherited) {
        fcntl(socket.fd, F_SETFL, 0);
    }
    net_set_timeout(socket.fd, socket.is_inherited ? ACCEPT_TIMEOUT_MS : IDLE_THREAD_MS / 2);
    listener->pool = pool_start(listener->lanes, serve_requests, listener, err);
    if (!listener->pool) {
        lanes_free(listener->lanes);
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
    lanes_free(listener->lanes);
    free(listener);
}
