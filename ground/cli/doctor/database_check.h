/* The part of `bandada doctor` that searches fleet.db and telemetry.db for damage. */
#pragma once

#include <stdbool.h>

#include "core/base/error.h"

/* The working directory must be the data folder. This lowers the process's priority for good.
 * `is_gentle` chooses the gentle check of telemetry.db. */
void database_check_run(bool is_gentle);

/* Reports why a database could not be read, with the remedy for that cause. */
void database_check_report_failure(const struct error *err);
