/* Tests whether each part of a starting server answers yet. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/ipc/client.h"

bool probe_tcp(int64_t port);
bool probe_socket(const char *path);

/* Requests /health, which tests both nginx and fcgi. */
bool probe_http(int64_t port);

bool probe_daemon(const struct ipc_peer *peer);

/* Whether the ground has at least `count` vehicles that are ready to fly. */
bool probe_vehicles(int64_t count);

/* Whether the ground answers, and knows of no vehicle that is in the air. */
bool probe_all_landed(void);
