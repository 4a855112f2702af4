/* The threads that accept and serve requests. Some threads are always free to accept, because the
 * pool grows as threads become busy. The lanes limit how many can be busy, and the extra threads
 * end when the load has passed. */
#pragma once

#include "fcgi/http/lanes.h"

struct pool;

/* A thread ends when this function returns. With a `first` request, the thread starts busy, and
 * must serve that request. Otherwise it starts free. */
typedef void pool_function(struct pool *pool, struct lane_entry *first, void *context);

/* Borrows `lanes`. Returns NULL if not even one thread could be started. */
struct pool *pool_start(struct lanes *lanes, pool_function *function, void *context,
                        struct error *err);

/* A free thread calls this before it serves a request. */
void pool_become_busy(struct pool *pool);

/* Returns false if enough threads are free, in which case the calling thread must end. */
bool pool_become_free(struct pool *pool);

/* Moves the calling thread's request to a lane that has no queue. A new thread serves the request
 * that was waiting for the old place. Returns false if there is no room, and then changes nothing.
 */
bool pool_change_lane(struct pool *pool, enum lane from, enum lane to);

/* The threads' function must check pool_is_stopping, which is false for a NULL pool. */
void pool_request_stop(struct pool *pool);
bool pool_is_stopping(const struct pool *pool);

/* Waits until every thread has ended, and frees the pool. */
void pool_join(struct pool *pool);
