#include "ingest/inbox.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/telemetry/payload.h"

/* MAX_MESSAGES is half of what the broker may send unacknowledged, so that the broker can keep
 * sending while we commit. */
enum { MAX_MESSAGES = 16384, MAX_BYTES = 4 << 20, KEPT_OF_OVERSIZE = 1024 };

void inbox_add(struct inbox *inbox, const struct mqtt_message *message, enum message_age age)
{
    struct inbox_entry entry = {
        .topic_offset = inbox->bytes.length,
        .length = message->length > PAYLOAD_MAX_BYTES ? KEPT_OF_OVERSIZE : message->length,
        .whole_length = message->length,
        .age = message->retained ? AGE_UNKNOWN : age,
        .is_from_ground = message->is_marked,
    };

    buffer_append(&inbox->bytes, message->topic, strlen(message->topic) + 1);
    entry.payload_offset = inbox->bytes.length;
    buffer_append(&inbox->bytes, message->payload, entry.length);
    inbox->entries = memory_grow(inbox->entries, &inbox->capacity, inbox->count + 1, sizeof entry);
    inbox->entries[inbox->count++] = entry;
}

bool inbox_is_full(const struct inbox *inbox)
{
    return inbox->count >= MAX_MESSAGES || inbox->bytes.length >= MAX_BYTES - PAYLOAD_MAX_BYTES;
}

struct message inbox_message(const struct inbox *inbox, size_t index, int64_t now_ms)
{
    const struct inbox_entry *entry = &inbox->entries[index];

    return (struct message){
        .time_ms = now_ms,
        .topic = inbox->bytes.data + entry->topic_offset,
        .payload = inbox->bytes.data + entry->payload_offset,
        .length = entry->length,
        .whole_length = entry->whole_length,
        .age = entry->age,
        .is_from_ground = entry->is_from_ground,
    };
}

void inbox_clear(struct inbox *inbox)
{
    inbox->bytes.length = 0;
    inbox->count = 0;
}

void inbox_free(struct inbox *inbox)
{
    buffer_free(&inbox->bytes);
    free(inbox->entries);
}
