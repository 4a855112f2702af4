/* A dry run flies one request with the real ground, one real vehicle and a simulated autopilot, all
 * in this process and on a virtual clock. It changes nothing in the server's data folder. */
#pragma once

#include <signal.h>

#include "ground/dry_run/spec.h"

/* Returns the reply of POST /dry-run as a new reference, or NULL if the request is refused. A
 * protocol that fails is a result, and not a refusal. `data` is the server's data folder, or NULL.
 * The run ends early once *must_stop is set. */
json_t *dry_run_fly(const struct dry_run_spec *spec, const char *data,
                    const volatile sig_atomic_t *must_stop, struct error *err);
