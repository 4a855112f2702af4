/* A message that has come from the broker. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct mqtt_message {
    const char *topic;
    const char *payload;
    size_t length;
    bool retained;  /* kept by the broker from before we subscribed */
    bool is_marked; /* published by Bandada: see mark.h */
};

/* The message is valid only during the call, and its payload is not a terminated string. */
typedef void mqtt_receiver(void *context, const struct mqtt_message *message);
