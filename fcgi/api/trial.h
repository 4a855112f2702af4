/* Trials run in `bandada trial`, since they run users' scripts, and we have threads. */
#pragma once

#include "fcgi/http/request.h"

/* Returns {"trials": [...]} as a new reference. A script's fault is in its own entry. */
json_t *trial_call(struct request *request, const json_t *scenario, struct error *err);
