/* What a thread keeps from one request to the next: its database connections and its output
 * buffer. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/clock.h"
#include "core/settings/settings.h"
#include "fcgi/http/pool.h"
#include "sql/db/db.h"

struct worker {
    const struct clock *clock;
    const struct settings *settings;
    struct pool *pool;  /* NULL in a CGI program */
    bool has_left_pool; /* its thread ends after the current request */
    struct db *fleet;   /* both connections are opened on first use */
    struct db *telemetry;
    struct buffer output;
};

/* The worker owns these connections. They return NULL if the database cannot be opened. */
struct db *worker_fleet_db(struct worker *worker, struct error *err);
struct db *worker_telemetry_db(struct worker *worker, struct error *err);

/* Call before a slow reply: a new thread takes this worker's place, so that short requests do not
 * wait. Fails as "too_many_downloads" if too many slow replies are in progress. */
bool worker_leave_pool(struct worker *worker, struct error *err);

/* The same, for hashing a password. Its limit is higher, so that downloads cannot block sign-in. */
bool worker_leave_pool_to_hash(struct worker *worker, struct error *err);

void worker_release(struct worker *worker);
