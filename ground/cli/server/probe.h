/* Whether each part of a starting server answers yet. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/ipc/client.h"

bool probe_tcp(int64_t port);
bool probe_socket(const char *path);

/* Through nginx to fcgi. */
bool probe_http(int64_t port);

bool probe_daemon(const struct ipc_peer *peer);

/* The ground hears this many vehicles, and they can fly. */
bool probe_vehicles(int64_t count);
