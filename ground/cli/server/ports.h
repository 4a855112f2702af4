/* Loopback ports for the children to listen on. */
#pragma once

#include <stdint.h>

#include "core/base/error.h"

/* Checks that the TCP port given with the option `flag` is free; in place of 0, picks one. */
bool ports_settle_tcp(int64_t *port, const char *flag, struct error *err);

/* Picks `count` free UDP ports, `stride` apart, from *first up. */
bool ports_pick_udp(int count, int stride, int64_t *first, struct error *err);
