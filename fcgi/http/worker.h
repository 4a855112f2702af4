/* What a thread keeps from one request to the next. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/clock.h"
#include "core/settings/settings.h"
#include "sql/db/db.h"

struct worker {
    const struct clock *clock;
    const struct settings *settings;
    struct hub *hub; /* these two are NULL in a CGI program */
    struct pool *pool;
    bool is_released; /* from the pool: see pool_release */
    struct db *fleet; /* these two are opened when first needed */
    struct db *telemetry;
    struct buffer output;
};

struct db *worker_fleet(struct worker *worker, struct error *err);
struct db *worker_telemetry(struct worker *worker, struct error *err);
void worker_release(struct worker *worker);
