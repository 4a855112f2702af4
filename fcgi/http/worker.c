#include "fcgi/http/worker.h"

#include <poll.h>
#include <string.h>

#include "core/config/data_folder.h"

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

static bool read_unless_locked(struct worker *worker, worker_read_function *read, void *context,
                               struct error *err)
{
    if (!worker->fleet) {
        worker->fleet = db_open_fleet_unless_locked(DATA_FLEET_DB, err);
    }
    if (!worker->fleet) {
        return false;
    }
    db_set_lock_timeout(worker->fleet, 0);
    bool ok = read(worker->fleet, context, err);
    db_set_lock_timeout(worker->fleet, DB_LOCK_TIMEOUT_MS);
    return ok;
}

static bool read_past_locks(worker_read_function *read, void *context, struct error *err)
{
    struct db *fleet = db_open_fleet_past_locks(DATA_FLEET_DB, err);
    bool ok = fleet && read(fleet, context, err);

    db_close(fleet);
    return ok;
}

/* A read past the lock can miss a row, or fail, in the instant in which the writer rearranges that
 * table's pages. So a failure counts only if it repeats. */
bool worker_read_fleet_at_once(struct worker *worker, worker_read_function *read, void *context,
                               struct error *err)
{
    enum { ATTEMPTS = 3, PAUSE_MS = 2 };
    struct error locked;

    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (attempt > 0) {
            poll(NULL, 0, PAUSE_MS);
        }
        bool ok = read_unless_locked(worker, read, context, err);
        if (ok || strcmp(err->code, "database_busy") != 0) {
            return ok;
        }
        locked = *err;
        if (read_past_locks(read, context, err)) {
            return true;
        }
    }
    if (err->kind == ERROR_INTERNAL) {
        *err = locked; /* such as a table that a half-written schema lacks */
    }
    return false;
}

bool worker_change_lane(struct worker *worker, enum lane lane, struct error *err)
{
    if (!worker->pool || worker->lane == LANE_LONG || worker->lane == LANE_SENDING) {
        return true;
    }
    if (!pool_change_lane(worker->pool, worker->lane, lane)) {
        return FAIL(err, ERROR_UNAVAILABLE, "too_many_downloads",
                    "too many downloads or waiting requests are in progress; try again later");
    }
    worker->lane = lane;
    return true;
}

void worker_release(struct worker *worker)
{
    buffer_free(&worker->output);
    db_close(worker->telemetry);
    db_close(worker->fleet);
    worker->telemetry = worker->fleet = NULL;
}
