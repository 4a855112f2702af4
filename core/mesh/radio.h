/* Sends and receives mesh datagrams over any channel. On a serial modem, datagrams are framed with
 * SLIP (RFC 1055). */
#pragma once

#include "core/base/clock.h"
#include "core/link/channel.h"
#include "core/mesh/node.h"

struct radio {
    struct channel channel;
    int64_t sent_ms;
    int64_t clock_read_us;
    uint8_t frame[MESH_MAX_DATAGRAM]; /* the part received so far */
    size_t frame_length;
    bool escaped;
};

/* Reopens a broken link, and keeps us registered with a relay. Call it often. */
void radio_maintain(struct radio *radio);

/* The radio as a mesh node uses it. */
struct mesh_air radio_air(struct radio *radio);

/* Returns the time for a step that may transmit. The node measures any stall from this call, in
 * real time, so that a fast simulated clock does not magnify the step's own work. */
int64_t radio_read_clock(struct radio *radio, const struct clock *clock);

/* radio_receive calls the handler for each datagram that is waiting. */
typedef void radio_handler(void *context, const uint8_t *datagram, size_t length);
void radio_receive(struct radio *radio, radio_handler *handle, void *context);
