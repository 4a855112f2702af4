/* The telemetry of the runs before this one, for a gap in which the program was restarted. */
#pragma once

#include "vehicle/blackbox/backfill.h"

/* From the working directory's black boxes. It waits for the disk, and the caller frees it. */
struct backfill *earlier_runs_read(void);
