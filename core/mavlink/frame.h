/* Puts MAVLink messages into frames and takes them out. It writes version 2, and reads 1 and 2. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "core/mavlink/messages.h"
#include "core/mavlink/values.h"

enum { MAVLINK_MAX_FRAME = 280 };

/* Where frames go: a socket in a program, the other party in a test. */
struct mavlink_wire {
    void (*send)(void *context, const uint8_t *frame, size_t length);
    void *context;
};

struct mavlink_writer {
    struct mavlink_wire wire;
    struct mavlink_address self;
    uint8_t sequence;
};

/* The message's own sender and sequence are not used. */
void mavlink_send(struct mavlink_writer *writer, const struct mavlink_message *message);

/* Zeroed, it is ready. It keeps the start of a frame whose end has not come yet. */
struct mavlink_reader {
    uint8_t held[2 * MAVLINK_MAX_FRAME];
    size_t length;
};

typedef void mavlink_handler(void *context, const struct mavlink_message *message);

/* Calls `handle` for each valid message of a kind that messages.h lists. It skips everything else,
 * such as boot text and damaged frames. */
void mavlink_read(struct mavlink_reader *reader, const uint8_t *bytes, size_t length,
                  mavlink_handler *handle, void *context);

/* The length of the frame at the start of the bytes, whatever its message. Returns 0 unless the
 * whole frame is there. */
size_t mavlink_frame_length(const uint8_t *bytes, size_t length);
