/* Has the databases searched for damage soon after the server starts, and then once a day. The
 * check runs in a child process, and leaves a note for /health if it finds damage. */
#pragma once

#include "ground/cli/server/child.h"

/* A zeroed struct is ready for use. */
struct background_check {
    struct child *child; /* NULL between checks */
    int64_t due_ms;
};

/* Call often. `shares_output` is as for a child. */
void background_check_step(struct background_check *check, bool shares_output);
void background_check_stop(struct background_check *check);
