#include "fcgi/http/pool.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "core/base/memory.h"
#include "core/base/net.h"
#include "fcgi/dispatch.h"

enum {
    WORKER_COUNT = 16,
    MAX_LONG_REPLIES = 64,
    SPARE_FOR_HASHES = 8,
    ACCEPT_TIMEOUT_MS = 1000,
    CLIENT_TIMEOUT_MS = 600000
};

struct pool {
    struct listener listener;
    const struct clock *clock;
    const struct settings *settings;
    struct hub *hub;
    pthread_mutex_t lock;
    pthread_cond_t thread_ended;
    int thread_count;
    _Atomic bool is_stopping;
};

static FCGX_Request *new_fcgi_request(int listener)
{
    FCGX_Request *fcgi = memory_new(1, sizeof *fcgi);

    FCGX_InitRequest(fcgi, listener, 0);
    return fcgi;
}

/* FCGX_ShutdownPending is no way to stop: it fails the reads and writes of requests under way. */
static bool accept_next(const struct pool *pool, FCGX_Request *fcgi)
{
    int result = -EAGAIN;

    while (result == -EAGAIN && !(pool->listener.is_shared && pool->is_stopping)) {
        result = FCGX_Accept_r(fcgi);
    }
    if (result == 0 && pool->listener.is_shared) {
        net_set_timeout(fcgi->ipcFd, CLIENT_TIMEOUT_MS); /* over TCP it has the listener's */
    }
    return result == 0;
}

static void *work(void *context)
{
    struct pool *pool = context;
    struct worker worker = {
        .clock = pool->clock, .settings = pool->settings, .hub = pool->hub, .pool = pool
    };
    FCGX_Request *fcgi = new_fcgi_request(pool->listener.fd);

    while (!worker.is_released && accept_next(pool, fcgi)) {
        struct request request = { .transport.fcgi = fcgi, .worker = &worker };
        dispatch(&request);
        fcgi = request.transport.is_handed_over ? new_fcgi_request(pool->listener.fd) : fcgi;
    }
    FCGX_Finish_r(fcgi);
    FCGX_Free(fcgi, true);
    free(fcgi);
    worker_release(&worker);

    pthread_mutex_lock(&pool->lock);
    pool->thread_count--;
    pthread_cond_signal(&pool->thread_ended);
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static bool add_thread(struct pool *pool, int most_released)
{
    pthread_t thread;

    pthread_mutex_lock(&pool->lock);
    bool started = pool->thread_count < WORKER_COUNT + most_released &&
                   pthread_create(&thread, NULL, work, pool) == 0;
    if (started) {
        pthread_detach(thread);
        pool->thread_count++;
    }
    pthread_mutex_unlock(&pool->lock);
    return started;
}

struct pool *pool_start(struct listener listener, const struct clock *clock,
                        const struct settings *settings, struct hub *hub, struct error *err)
{
    struct pool *pool = memory_new(1, sizeof *pool);
    int started = 0;

    *pool = (struct pool){
        listener, clock, settings, hub, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
        0,        false
    };
    if (listener.is_shared) {
        fcntl(listener.fd, F_SETFL, 0);
        net_set_timeout(listener.fd, ACCEPT_TIMEOUT_MS);
    }
    while (started < WORKER_COUNT && add_thread(pool, 0)) {
        started++;
    }
    if (started == 0) {
        error_set(err, ERROR_INTERNAL, "start_failed", "cannot start a thread");
        free(pool);
        return NULL;
    }
    return pool;
}

void pool_stop(struct pool *pool)
{
    pool->is_stopping = true;
    /* That wakes the threads in accept, but would end the socket for our successor too. */
    if (!pool->listener.is_shared) {
        shutdown(pool->listener.fd, SHUT_RDWR);
    }
    pthread_mutex_lock(&pool->lock);
    while (pool->thread_count > 0) {
        pthread_cond_wait(&pool->thread_ended, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    free(pool);
}

bool pool_is_stopping(const struct pool *pool)
{
    return pool && pool->is_stopping;
}

static bool release(struct worker *worker, int most, struct error *err)
{
    worker->is_released = worker->is_released || !worker->pool || add_thread(worker->pool, most);
    return worker->is_released || FAIL(err, ERROR_UNAVAILABLE, "too_many_downloads",
                                       "%d long replies are under way already", MAX_LONG_REPLIES);
}

bool pool_release(struct worker *worker, struct error *err)
{
    return release(worker, MAX_LONG_REPLIES, err);
}

bool pool_release_to_hash(struct worker *worker, struct error *err)
{
    return release(worker, MAX_LONG_REPLIES + SPARE_FOR_HASHES, err);
}
