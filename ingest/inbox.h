/* Holds the messages that have been read from the broker, but not yet stored or acknowledged. */
#pragma once

#include "core/base/buffer.h"
#include "core/mqtt/client.h"
#include "sql/telemetry/rejects.h"

struct inbox_entry {
    size_t topic_offset; /* in `bytes`; the payload follows the topic's terminator */
    size_t payload_offset;
    size_t length;
    size_t whole_length;
    enum message_age age;
    bool is_from_ground;
};

/* A zeroed inbox is empty. */
struct inbox {
    struct buffer bytes;
    struct inbox_entry *entries;
    size_t count;
    size_t capacity;
};

/* Copies the message. Only the start of an oversized payload is kept. A retained message gets
 * AGE_UNKNOWN, whatever `age` says. */
void inbox_add(struct inbox *inbox, const struct mqtt_message *message, enum message_age age);
bool inbox_is_full(const struct inbox *inbox);

/* The result points into the inbox, and is valid until the inbox changes. */
struct message inbox_message(const struct inbox *inbox, size_t index, int64_t now_ms);

void inbox_clear(struct inbox *inbox);
void inbox_free(struct inbox *inbox);
