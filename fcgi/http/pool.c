#include "fcgi/http/pool.h"

#include <pthread.h>
#include <stdlib.h>

#include "core/base/memory.h"

struct pool {
    int size;
    pool_function *function;
    void *context;
    pthread_mutex_t lock;
    pthread_cond_t thread_ended;
    int thread_count;
    _Atomic bool is_stopping;
};

static void *run_thread(void *argument)
{
    struct pool *pool = argument;

    pool->function(pool, pool->context);

    pthread_mutex_lock(&pool->lock);
    pool->thread_count--;
    pthread_cond_signal(&pool->thread_ended);
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

bool pool_add_thread(struct pool *pool, int max_extra)
{
    pthread_t thread;

    pthread_mutex_lock(&pool->lock);
    bool started = pool->thread_count < pool->size + max_extra &&
                   pthread_create(&thread, NULL, run_thread, pool) == 0;
    if (started) {
        pthread_detach(thread);
        pool->thread_count++;
    }
    pthread_mutex_unlock(&pool->lock);
    return started;
}

struct pool *pool_start(int size, pool_function *function, void *context, struct error *err)
{
    struct pool *pool = memory_new(1, sizeof *pool);
    int started = 0;

    *pool = (struct pool){ size, function, context, .lock = PTHREAD_MUTEX_INITIALIZER,
                           .thread_ended = PTHREAD_COND_INITIALIZER };
    while (started < size && pool_add_thread(pool, 0)) {
        started++;
    }
    if (started == 0) {
        error_set(err, ERROR_INTERNAL, "start_failed", "cannot start a thread");
        free(pool);
        return NULL;
    }
    return pool;
}

void pool_request_stop(struct pool *pool)
{
    pool->is_stopping = true;
}

bool pool_is_stopping(const struct pool *pool)
{
    return pool && pool->is_stopping;
}

void pool_join(struct pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    while (pool->thread_count > 0) {
        pthread_cond_wait(&pool->thread_ended, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    free(pool);
}
