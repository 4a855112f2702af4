/* Sends and receives mesh datagrams over any channel. On a serial modem, datagrams are framed with
 * SLIP (RFC 1055). */
#pragma once

#include "core/base/clock.h"
#include "core/link/channel.h"
#include "core/mesh/node.h"
#include "core/mesh/radio/slip.h"

struct radio {
    struct channel channel;
    int64_t sent_ms;
    int64_t clock_read_us;
    int64_t refusing_since_ms; /* 0 if the device took the latest datagram */
    int64_t stuck_until_ms;
    struct slip_reader reader;
};

/* Reopens a broken link, and keeps us registered with a relay. Call it often. */
void radio_maintain(struct radio *radio);

/* Never waits. A datagram that cannot leave at once is dropped. */
void radio_send(struct radio *radio, const uint8_t *datagram, size_t length);

/* Why the radio is closed or has recently been stuck, or NULL. */
const char *radio_problem(const struct radio *radio);

/* The radio as a mesh node uses it. */
struct mesh_air radio_air(struct radio *radio);

/* Returns the time for a step that may transmit. The node measures any stall from this call, in
 * real time, so that a fast simulated clock does not magnify the step's own work. */
int64_t radio_read_clock(struct radio *radio, const struct clock *clock);

/* The real time since radio_read_clock. */
int64_t radio_elapsed_ms(const struct radio *radio);

/* radio_receive calls the handler for each datagram that is waiting. */
typedef void radio_handler(void *context, const uint8_t *datagram, size_t length);
void radio_receive(struct radio *radio, radio_handler *handle, void *context);
