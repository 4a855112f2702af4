/* The published messages that wait for the broker, oldest first, in a limited amount of memory. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { MQTT_BACKLOG_BYTES = 32 << 20 };

struct mqtt_waiting {
    struct mqtt_waiting *next;
    size_t size;
    const char *payload;
    char topic[];
};

/* Zeroed, it is empty. */
struct mqtt_backlog {
    struct mqtt_waiting *first;
    struct mqtt_waiting *last;
    size_t size;
};

/* Returns false, and keeps nothing, if there is no room. */
bool mqtt_backlog_add(struct mqtt_backlog *backlog, const char *topic, const char *payload);

/* The backlog must not be empty. */
void mqtt_backlog_remove_first(struct mqtt_backlog *backlog);
