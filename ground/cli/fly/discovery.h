/* Asking vehicles who they are, on the UDP port with the number of their control link's. */
#pragma once

#include <netinet/in.h>

#include "core/base/json.h"

/* These never wait for an answer. */
int discovery_open(struct error *err);
void discovery_ask(int fd, const struct sockaddr_in *address);

/* The next that has come, with its "address" added and its text made safe to print; or NULL. */
json_t *discovery_hear(int fd);

/* A terminal would obey what a stranger has put in a name. */
void discovery_make_printable(char *text);
