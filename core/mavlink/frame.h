/* MAVLink framing. We write version 2 and read both. */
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

/* Hands over each sound message that we know, and skips all else: boot text, damage, other
 * messages. */
void mavlink_read(struct mavlink_reader *reader, const uint8_t *bytes, size_t length,
                  mavlink_handler *handle, void *context);

/* Of the frame that the bytes begin with, known to us or not; 0 unless a whole one is there. */
size_t mavlink_frame_length(const uint8_t *bytes, size_t length);
