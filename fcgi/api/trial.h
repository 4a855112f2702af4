/* Runs a trial in a child process. A trial runs users' scripts, which must not run
 * inside this multithreaded server. */
#pragma once

#include "fcgi/http/request.h"

/* Returns the reply of POST /trial as a new reference, or NULL on failure. A script's error is no
 * failure: it is reported in that script's entry. */
json_t *trial_call(struct request *request, const json_t *scenario, struct error *err);
