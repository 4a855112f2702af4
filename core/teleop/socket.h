/* The ZeroMQ PAIR socket at either end of the manual control link. It never blocks. The caller
 * closes a socket with zmq_close. */
#pragma once

#include <poll.h>

#include "core/teleop/keys.h"

/* The socket queues nothing for a peer that is disconnected, and uses heartbeats to detect a dead
 * peer. */
void *teleop_socket_new(void *context);

/* `vehicle_key` is NULL for a vehicle that accepts controllers without a key. */
void *teleop_connect(void *context, const char *address, const struct teleop_keys *own,
                     const char *vehicle_key, struct error *err);

/* Returns false if no peer can take the message. */
bool teleop_send(void *socket, const struct teleop_message *message);

enum teleop_arrival { TELEOP_NOTHING, TELEOP_VALID, TELEOP_FAULTY };

/* `connection` is set to the descriptor on which the message arrived. */
enum teleop_arrival teleop_receive(void *socket, struct teleop_message *message, int *connection,
                                   struct error *err);

/* ZeroMQ's descriptor is edge-triggered. After poll wakes, and also after each send, receive until
 * the result is TELEOP_NOTHING. */
struct pollfd teleop_pollfd(void *socket);
