/* A ZeroMQ PAIR socket that carries those frames, for either end. It never blocks. */
#pragma once

#include <poll.h>

#include "core/teleop/keys.h"

/* With nothing queued for a peer that is away, and heartbeats that find out a dead one. */
void *teleop_socket_new(void *context);

/* `vehicle_key` is NULL for a vehicle that takes controllers with no key. */
void *teleop_connect(void *context, const char *address, const struct teleop_keys *own,
                     const char *vehicle_key, struct error *err);

/* False if there is nobody to take it. */
bool teleop_send(void *socket, const struct teleop_message *message);

enum teleop_arrival { TELEOP_NOTHING, TELEOP_SOUND, TELEOP_FAULTY };

/* `connection` is set to the descriptor on which it came. */
enum teleop_arrival teleop_receive(void *socket, struct teleop_message *message, int *connection,
                                   struct error *err);

/* It wakes poll only for a change, so read until there is nothing, after a send too. */
struct pollfd teleop_pollfd(void *socket);
