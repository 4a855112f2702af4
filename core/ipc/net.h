/* UDP and Unix sockets. A function that opens a socket returns its descriptor, or -1 with *err
 * filled in. */
#pragma once

#include <netinet/in.h>
#include <stdint.h>

#include "core/base/error.h"

/* Checks the form of "HOST:PORT" or of a bare port, and does not look the host up. */
bool net_check_address(const char *text, struct error *err);

/* Reads "HOST:PORT", or a bare port on loopback. It waits for the resolver, and a resolver that
 * does not answer is ERROR_UNAVAILABLE. */
bool net_parse_address(const char *text, struct sockaddr_in *address, struct error *err);

/* Like net_parse_address, but also accepts port 0, which means any free port. */
bool net_parse_listener(const char *text, struct sockaddr_in *address, struct error *err);

struct sockaddr_in net_loopback(uint16_t port);

/* Non-blocking UDP that receives on `address`. A busy port is named in the error. */
int net_udp_bind(const struct sockaddr_in *address, struct error *err);

/* Opens a blocking listener that this user and group can connect to. It replaces a socket file that
 * a dead program left behind, but fails if another program is listening there. */
int net_unix_listen(const char *path, struct error *err);

/* A blocking stream on which connecting, and each read and write, gives up after `timeout_ms`. */
int net_unix_connect(const char *path, int timeout_ms, struct error *err);

void net_set_timeout(int fd, int timeout_ms);
