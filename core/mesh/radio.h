/* Sends and receives mesh datagrams over any channel. On a serial modem, datagrams are framed with
 * SLIP (RFC 1055). */
#pragma once

#include "core/link/channel.h"
#include "core/mesh/message.h"

struct radio {
    struct channel channel;
    int64_t sent_ms;
    uint8_t frame[MESH_MAX_DATAGRAM]; /* the part received so far */
    size_t frame_length;
    bool escaped;
};

/* Reopens a broken link, and keeps us registered with a relay. Call it often. */
void radio_maintain(struct radio *radio);

/* `context` is the radio. */
void radio_send(void *context, const uint8_t *datagram, size_t length);

/* radio_receive calls the handler for each datagram that is waiting. */
typedef void radio_handler(void *context, const uint8_t *datagram, size_t length);
void radio_receive(struct radio *radio, radio_handler *handle, void *context);
