/* Sums up the result of a dry run for a terminal. */
#pragma once

#include "core/base/json.h"

void dry_run_report_write(const json_t *result, struct buffer *text);

/* Fails, with the run's own error, unless all the work was done. */
bool dry_run_report_check(const json_t *result, struct error *err);
