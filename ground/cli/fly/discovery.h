/* Asks vehicles to identify themselves. A vehicle answers on the UDP port that has the same number
 * as its teleop port. */
#pragma once

#include <netinet/in.h>

#include "core/base/json.h"

/* Returns a non-blocking socket for the functions below, or -1 on failure. */
int discovery_open(struct error *err);
void discovery_ask(int fd, const struct sockaddr_in *address);

/* Returns the next answer as a new reference, or NULL if none has arrived. The sender is added as
 * "address", and every text is made printable. */
json_t *discovery_receive(int fd);

/* Replaces control characters, because an answer could otherwise send escape sequences to the
 * terminal. */
void discovery_make_printable(char *text);
