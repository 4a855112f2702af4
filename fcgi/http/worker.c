#include "fcgi/http/worker.h"

#include "core/config/data_folder.h"

enum { MAX_LONG_REPLIES = 64, SPARE_FOR_HASHES = 8 };

struct db *worker_fleet_db(struct worker *worker, struct error *err)
{
    if (!worker->fleet) {
        worker->fleet = db_open_fleet(DATA_FLEET_DB, err);
    }
    return worker->fleet;
}

struct db *worker_telemetry_db(struct worker *worker, struct error *err)
{
    if (!worker->telemetry) {
        worker->telemetry = db_open_telemetry_to_read(DATA_TELEMETRY_DB, err);
    }
    return worker->telemetry;
}

static bool leave_pool(struct worker *worker, int max_extra, struct error *err)
{
    worker->has_left_pool =
        worker->has_left_pool || !worker->pool || pool_add_thread(worker->pool, max_extra);
    return worker->has_left_pool ||
           FAIL(err, ERROR_UNAVAILABLE, "too_many_downloads",
                "%d downloads or waiting requests are already in progress; try again later",
                MAX_LONG_REPLIES);
}

bool worker_leave_pool(struct worker *worker, struct error *err)
{
    return leave_pool(worker, MAX_LONG_REPLIES, err);
}

bool worker_leave_pool_to_hash(struct worker *worker, struct error *err)
{
    return leave_pool(worker, MAX_LONG_REPLIES + SPARE_FOR_HASHES, err);
}

void worker_release(struct worker *worker)
{
    buffer_free(&worker->output);
    db_close(worker->telemetry);
    db_close(worker->fleet);
}
