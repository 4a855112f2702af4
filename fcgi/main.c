#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/base/data_folder.h"
#include "core/base/memory.h"
#include "core/base/net.h"
#include "core/base/options.h"
#include "fcgi/hub.h"
#include "fcgi/routes.h"

enum { WORKER_COUNT = 16 };

struct pool {
    int listener;
    struct clock clock;
    struct hub *hub;
};

static FCGX_Request *new_fcgi_request(int listener)
{
    FCGX_Request *fcgi = memory_new(1, sizeof *fcgi);

    FCGX_InitRequest(fcgi, listener, 0);
    return fcgi;
}

static void *work(void *context)
{
    const struct pool *pool = context;
    struct worker worker = { .clock = &pool->clock, .hub = pool->hub };
    FCGX_Request *fcgi = new_fcgi_request(pool->listener);

    while (FCGX_Accept_r(fcgi) == 0) {
        struct request request = { .fcgi = fcgi, .worker = &worker };
        routes_serve(&request);
        request_release(&request);
        fcgi = request.fcgi ? fcgi : new_fcgi_request(pool->listener);
    }
    FCGX_Free(fcgi, true);
    free(fcgi);
    worker_release(&worker);
    return NULL;
}

static bool serve(struct pool *pool, struct error *err)
{
    pthread_t workers[WORKER_COUNT];
    size_t started = 0;
    sigset_t stop_signals;
    int received;

    if (FCGX_Init() != 0) {
        return FAIL(err, ERROR_INTERNAL, "start_failed", "libfcgi did not start");
    }
    /* Blocked in every thread, they reach sigwait and not libfcgi's handlers. */
    sigemptyset(&stop_signals);
    sigaddset(&stop_signals, SIGINT);
    sigaddset(&stop_signals, SIGTERM);
    sigaddset(&stop_signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &stop_signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    json_object_seed(0); /* jansson's first use is not safe among threads */

    pool->hub = hub_start(err);
    if (!pool->hub) {
        return false;
    }
    while (started < WORKER_COUNT && pthread_create(&workers[started], NULL, work, pool) == 0) {
        started++;
    }
    if (started == WORKER_COUNT) {
        sigwait(&stop_signals, &received);
    }
    /* The flag alone does not wake a thread that waits in accept. */
    FCGX_ShutdownPending();
    shutdown(pool->listener, SHUT_RDWR);
    for (size_t i = 0; i < started; i++) {
        pthread_join(workers[i], NULL);
    }
    hub_stop(pool->hub);
    return started == WORKER_COUNT ||
           FAIL(err, ERROR_INTERNAL, "start_failed", "cannot start %d threads", WORKER_COUNT);
}

int main(int argc, char **argv)
{
    const char *data = NULL;
    const char *clock = NULL;
    bool no_auth = false;
    const struct option_row rows[] = {
        DATA_OPTION(data),
        { "no-auth", OPTION_SWITCH, &no_auth, .help = "answer every user of this machine",
          .required = true },
        CLOCK_OPTION(clock),
    };
    const struct program_usage usage = {
        "bandada-fcgi",
        "Serves the HTTP API to nginx, over FastCGI on DIR/" DATA_FCGI_SOCKET ".",
        .rows = rows,
        .row_count = COUNT_OF(rows),
    };
    struct pool pool = { .listener = -1 };
    struct error err;

    options_parse(&usage, argc, argv);
    bool ok = clock_open(&pool.clock, clock, &err) && data_folder_enter(data, &err) &&
              (pool.listener = net_unix_listen(DATA_FCGI_SOCKET, &err)) >= 0 && serve(&pool, &err);
    if (pool.listener >= 0) {
        unlink(DATA_FCGI_SOCKET);
    }
    return program_status(ok, &err);
}
