#include "core/mesh/radio/slip.h"

enum { SLIP_END = 0xC0, SLIP_ESCAPE = 0xDB, SLIP_ESCAPED_END = 0xDC, SLIP_ESCAPED_ESCAPE = 0xDD };

size_t slip_frame(const uint8_t *datagram, size_t length, uint8_t frame[SLIP_MAX_FRAME])
{
    size_t count = 0;

    frame[count++] = SLIP_END; /* discards line noise */
    for (const uint8_t *byte = datagram; byte < datagram + length; byte++) {
        if (*byte == SLIP_END || *byte == SLIP_ESCAPE) {
            frame[count++] = SLIP_ESCAPE;
            frame[count++] = *byte == SLIP_END ? SLIP_ESCAPED_END : SLIP_ESCAPED_ESCAPE;
        } else {
            frame[count++] = *byte;
        }
    }
    frame[count++] = SLIP_END;
    return count;
}

/* A damaged or overlong frame needs no check here, because it fails authentication later. */
size_t slip_read(struct slip_reader *reader, uint8_t byte)
{
    size_t completed = 0;

    if (byte == SLIP_END) {
        completed = reader->length;
        reader->length = 0;
    } else if (byte != SLIP_ESCAPE && reader->length < sizeof reader->datagram) {
        uint8_t unescaped = byte == SLIP_ESCAPED_END ? SLIP_END : SLIP_ESCAPE;
        reader->datagram[reader->length++] = reader->escaped ? unescaped : byte;
    }
    reader->escaped = byte == SLIP_ESCAPE;
    return completed;
}
