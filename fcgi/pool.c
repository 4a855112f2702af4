#include "fcgi/pool.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "core/base/memory.h"
#include "fcgi/routes.h"

enum { WORKER_COUNT = 16, MAX_LONG_REPLIES = 64 };

struct pool {
    int listener;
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

static void *work(void *context)
{
    struct pool *pool = context;
    struct worker worker = {
        .clock = pool->clock, .settings = pool->settings, .hub = pool->hub, .pool = pool
    };
    FCGX_Request *fcgi = new_fcgi_request(pool->listener);

    while (!worker.is_released && FCGX_Accept_r(fcgi) == 0) {
        struct request request = { .fcgi = fcgi, .worker = &worker };
        routes_serve(&request);
        request_release(&request);
        fcgi = request.fcgi ? fcgi : new_fcgi_request(pool->listener);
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

static bool add_thread(struct pool *pool)
{
    pthread_t thread;

    pthread_mutex_lock(&pool->lock);
    bool started = pool->thread_count < WORKER_COUNT + MAX_LONG_REPLIES &&
                   pthread_create(&thread, NULL, work, pool) == 0;
    if (started) {
        pthread_detach(thread);
        pool->thread_count++;
    }
    pthread_mutex_unlock(&pool->lock);
    return started;
}

struct pool *pool_start(int listener, const struct clock *clock, const struct settings *settings,
                        struct hub *hub, struct error *err)
{
    struct pool *pool = memory_new(1, sizeof *pool);
    int started = 0;

    *pool = (struct pool){
        listener, clock, settings, hub, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
        0,        false
    };
    while (started < WORKER_COUNT && add_thread(pool)) {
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
    /* The flag alone does not wake a thread that waits in accept. */
    FCGX_ShutdownPending();
    shutdown(pool->listener, SHUT_RDWR);
    pthread_mutex_lock(&pool->lock);
    while (pool->thread_count > 0) {
        pthread_cond_wait(&pool->thread_ended, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    free(pool);
}

bool pool_is_stopping(const struct pool *pool)
{
    return pool->is_stopping;
}

bool pool_release(struct worker *worker, struct error *err)
{
    worker->is_released = worker->is_released || add_thread(worker->pool);
    return worker->is_released || FAIL(err, ERROR_UNAVAILABLE, "too_many_downloads",
                                       "%d long replies are under way already", MAX_LONG_REPLIES);
}
