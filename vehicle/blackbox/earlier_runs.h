/* Loads the telemetry of the program's earlier runs, so that backfill can cover a restart. */
#pragma once

#include "vehicle/blackbox/backfill.h"

/* Reads the black boxes in the working directory, so it blocks. The caller frees the result. */
struct backfill *earlier_runs_read(void);
