#include "fcgi/http/worker.h"

#include "core/config/data_folder.h"

struct db *worker_fleet(struct worker *worker, struct error *err)
{
    if (!worker->fleet) {
        worker->fleet = db_open_fleet(DATA_FLEET_DB, err);
    }
    return worker->fleet;
}

struct db *worker_telemetry(struct worker *worker, struct error *err)
{
    if (!worker->telemetry) {
        worker->telemetry = db_open_telemetry_to_read(DATA_TELEMETRY_DB, err);
    }
    return worker->telemetry;
}

void worker_release(struct worker *worker)
{
    buffer_free(&worker->output);
    db_close(worker->telemetry);
    db_close(worker->fleet);
}
