/* SLIP (RFC 1055), which marks the ends of datagrams on a stream of bytes. */
#pragma once

#include "core/mesh/message.h"

enum { SLIP_MAX_FRAME = 2 * MESH_MAX_DATAGRAM + 2 };

/* Zeroed, it awaits the first byte of a datagram. */
struct slip_reader {
    uint8_t datagram[MESH_MAX_DATAGRAM];
    size_t length; /* of the part received so far */
    bool escaped;
};

/* Returns the length of the frame. */
size_t slip_frame(const uint8_t *datagram, size_t length, uint8_t frame[SLIP_MAX_FRAME]);

/* Returns the length of the datagram that this byte completes, or 0. That datagram stays in the
 * reader until the next call. */
size_t slip_read(struct slip_reader *reader, uint8_t byte);
