/* The threads that answer requests. One whose reply turns out long hands its place to a new thread,
 * so that slow downloads never keep short requests waiting. */
#pragma once

#include "core/base/clock.h"
#include "core/settings/settings.h"

struct pool;
struct hub;
struct worker;

struct listener {
    int fd;
    bool is_shared; /* with whoever started us */
};

/* NULL if no thread would start. */
struct pool *pool_start(struct listener listener, const struct clock *clock,
                        const struct settings *settings, struct hub *hub, struct error *err);

/* Waits for the requests under way. */
void pool_stop(struct pool *pool);
bool pool_is_stopping(const struct pool *pool);

/* The worker's thread will end after this request. Fails if too many have been released. */
bool pool_release(struct worker *worker, struct error *err);

/* Likewise, but with places that downloads cannot take: they must not stop a sign-in. */
bool pool_release_to_hash(struct worker *worker, struct error *err);
