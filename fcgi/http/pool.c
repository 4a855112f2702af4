#include "fcgi/http/pool.h"

#include <pthread.h>
#include <stdlib.h>

#include "core/base/memory.h"

/* The gap between the two limits keeps a steady load from starting and ending threads. */
enum { MIN_FREE_THREADS = 2, MAX_FREE_THREADS = 18 };

struct pool {
    struct lanes *lanes;
    pool_function *function;
    void *context;
    pthread_mutex_t lock; /* guards `thread_count` */
    pthread_cond_t thread_ended;
    int thread_count;
    _Atomic int free_count;
    _Atomic bool is_stopping;
};

struct thread_start {
    struct pool *pool;
    struct lane_entry *first;
};

static void *run_thread(void *argument)
{
    const struct thread_start start = *(struct thread_start *)argument;
    struct pool *pool = start.pool;

    free(argument);
    pool->function(pool, start.first, pool->context);

    pthread_mutex_lock(&pool->lock);
    pool->thread_count--;
    pthread_cond_signal(&pool->thread_ended);
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static bool add_thread(struct pool *pool, struct lane_entry *first)
{
    struct thread_start *start = memory_new(1, sizeof *start);
    pthread_t thread;

    *start = (struct thread_start){ pool, first };
    pthread_mutex_lock(&pool->lock);
    bool started = pthread_create(&thread, NULL, run_thread, start) == 0;
    if (started) {
        pthread_detach(thread);
        pool->thread_count++;
        pool->free_count += !first;
    } else {
        free(start);
    }
    pthread_mutex_unlock(&pool->lock);
    return started;
}

struct pool *pool_start(struct lanes *lanes, pool_function *function, void *context,
                        struct error *err)
{
    struct pool *pool = memory_new(1, sizeof *pool);
    int started = 0;

    *pool = (struct pool){ lanes, function, context, .lock = PTHREAD_MUTEX_INITIALIZER,
                           .thread_ended = PTHREAD_COND_INITIALIZER };
    while (started < MIN_FREE_THREADS && add_thread(pool, NULL)) {
        started++;
    }
    if (started == 0) {
        error_set(err, ERROR_INTERNAL, "start_failed", "cannot start a thread");
        free(pool);
        return NULL;
    }
    return pool;
}

void pool_become_busy(struct pool *pool)
{
    if (--pool->free_count < MIN_FREE_THREADS) {
        add_thread(pool, NULL);
    }
}

bool pool_become_free(struct pool *pool)
{
    if (++pool->free_count <= MAX_FREE_THREADS) {
        return true;
    }
    pool->free_count--;
    return false;
}

bool pool_change_lane(struct pool *pool, enum lane from, enum lane to)
{
    if (!lanes_try_enter(pool->lanes, to, from == LANE_ORDINARY && to == LANE_SENDING)) {
        return false;
    }
    struct lane_entry *next = lanes_leave(pool->lanes, from);
    if (next && !add_thread(pool, next)) {
        lanes_put_back(pool->lanes, next);
        lanes_leave(pool->lanes, to);
        return false;
    }
    return true;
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
