#include "core/mqtt/backlog.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"

bool mqtt_backlog_add(struct mqtt_backlog *backlog, const char *topic, const char *payload)
{
    size_t topic_size = strlen(topic) + 1;
    size_t payload_size = strlen(payload) + 1;
    size_t size = sizeof(struct mqtt_waiting) + topic_size + payload_size;

    if (size > MQTT_BACKLOG_BYTES - backlog->size) {
        return false;
    }
    struct mqtt_waiting *message = memory_new(1, size);
    message->size = size;
    message->payload = memcpy(mempcpy(message->topic, topic, topic_size), payload, payload_size);
    *(backlog->first ? &backlog->last->next : &backlog->first) = message;
    backlog->last = message;
    backlog->size += size;
    return true;
}

void mqtt_backlog_remove_first(struct mqtt_backlog *backlog)
{
    struct mqtt_waiting *message = backlog->first;

    backlog->first = message->next;
    backlog->size -= message->size;
    free(message);
}
