/* Checks and picks the loopback ports on which the child processes listen. */
#pragma once

#include <stdint.h>

#include "core/base/error.h"

/* Checks that *port is free, or picks a free port if *port is 0. `flag` names the option in the
 * error message. */
bool ports_check_or_pick_tcp(int64_t *port, const char *flag, struct error *err);

/* Picks `count` free UDP ports that are `stride` apart. *first gets the lowest. */
bool ports_pick_udp(int count, int stride, int64_t *first, struct error *err);
