/* A pool of threads that all run one function. A thread that is about to be busy for a long time
 * can have a replacement started, so that the same number of threads stays available. */
#pragma once

#include "core/base/error.h"

struct pool;

/* A thread ends when this function returns. */
typedef void pool_function(struct pool *pool, void *context);

/* Returns NULL if not even one thread could be started. */
struct pool *pool_start(int size, pool_function *function, void *context, struct error *err);

/* Starts one more thread. Returns false if that fails, or if the pool already has `max_extra`
 * threads more than its size. */
bool pool_add_thread(struct pool *pool, int max_extra);

/* The threads' function must check pool_is_stopping, which is false for a NULL pool. */
void pool_request_stop(struct pool *pool);
bool pool_is_stopping(const struct pool *pool);

/* Waits until every thread has ended, and frees the pool. */
void pool_join(struct pool *pool);
