#include "fcgi/shared/ingest_job.h"

#include "core/ipc/client.h"

enum { JOB_TIMEOUT_MS = 20000 };

json_t *ingest_job_run(const char *job, json_t *arguments, struct error *err)
{
    json_t *result = ipc_call(&IPC_INGEST, job, arguments, JOB_TIMEOUT_MS, err);

    json_decref(arguments);
    return result;
}

json_t *ingest_job_run_for_id(const struct request *request, const char *job, struct error *err)
{
    int64_t id = 0;

    return request_id(request, "id", &id, err)
               ? ingest_job_run(job, json_pack("{s:I}", "id", (json_int_t)id), err)
               : NULL;
}
