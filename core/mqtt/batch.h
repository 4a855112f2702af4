/* Reads messages from an MQTT 5 connection in batches, and acknowledges them in batches.
 * libmosquitto 2.0 makes six system calls for each message, which cost more than storing it. This
 * module takes only the PUBLISH packets of QoS 0 and 1, and leaves every other packet on the socket
 * for the library. */
#pragma once

#include "core/base/buffer.h"
#include "core/mqtt/libmosquitto.h"
#include "core/mqtt/message.h"

/* A zeroed batch is ready for a new connection. */
struct mqtt_batch {
    struct buffer received; /* starts with a PUBLISH packet whose end has not arrived */
    struct buffer acknowledgements;
};

enum mqtt_batch_result {
    BATCH_READ,      /* more may be waiting */
    BATCH_WAITING,   /* nothing can be read yet */
    BATCH_OTHER,     /* a whole packet of another kind comes next, or the connection has ended */
    BATCH_UNUSUAL,   /* the library must read this packet, and the rest of the connection */
    BATCH_MALFORMED, /* the connection must be closed */
};

/* Whether the library leaves it to us to read this connection's socket between two packets. */
bool mqtt_batch_suits(struct mosquitto *client);

/* Never blocks. Gives each whole message to `receive`. */
enum mqtt_batch_result mqtt_batch_read(struct mqtt_batch *batch, int socket, mqtt_receiver *receive,
                                       void *context);

/* Acknowledges the messages that have been read. Never blocks. Returns false while some bytes are
 * unsent, and nothing else may then be written to the socket. */
bool mqtt_batch_acknowledge(struct mqtt_batch *batch, int socket);

bool mqtt_batch_wants_write(const struct mqtt_batch *batch);

/* Forgets the connection, and frees the memory. */
void mqtt_batch_reset(struct mqtt_batch *batch);
