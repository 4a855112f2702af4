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
    struct pool *pool; /* NULL in a CGI program */
    enum lane lane;    /* where the current request has its place */
    struct db *fleet;  /* both connections are opened on first use */
    struct db *telemetry;
    struct buffer output;
};

/* The worker owns these connections. They return NULL if the database cannot be opened. */
struct db *worker_fleet_db(struct worker *worker, struct error *err);
struct db *worker_telemetry_db(struct worker *worker, struct error *err);

/* Calls `read` with a connection to fleet.db, and never waits for a lock. While a writer has the
 * file locked, `read` gets a connection from db_open_fleet_past_locks, so it must read only small
 * tables that seldom change. If `read` fails, it may be called again. */
typedef bool worker_read_function(struct db *fleet, void *context, struct error *err);
bool worker_read_fleet_at_once(struct worker *worker, worker_read_function *read, void *context,
                               struct error *err);

/* Call before a slow reply, with LANE_LONG or LANE_SENDING, so that short requests do not wait for
 * it. Fails as "too_many_downloads" if too many slow replies are in progress. */
bool worker_change_lane(struct worker *worker, enum lane lane, struct error *err);

/* The worker can be used again afterwards. */
void worker_release(struct worker *worker);
