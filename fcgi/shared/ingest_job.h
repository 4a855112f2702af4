/* Asks ingest to make a change that touches telemetry.db, which only ingest may write. The jobs are
 * listed in ingest/jobs.h. Both functions return a new reference, or NULL on failure. */
#pragma once

#include "fcgi/http/request.h"

/* Takes over the reference to `arguments`. */
json_t *ingest_job_run(const char *job, json_t *arguments, struct error *err);

/* The job's only argument is the :id in the request's path. */
json_t *ingest_job_run_for_id(const struct request *request, const char *job, struct error *err);
