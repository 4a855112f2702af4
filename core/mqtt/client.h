/* An MQTT 5 client for a program's own poll loop. It reconnects by itself, and nothing goes to the
 * broker except in mqtt_write: a message is acknowledged only when its reader chooses. */
#pragma once

#include <poll.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/settings/settings.h"

struct mqtt_message {
    const char *topic;
    const char *payload;
    size_t length;
    bool retained; /* kept by the broker from before we subscribed */
};

struct mqtt_config {
    const struct settings *settings; /* say where the broker is */
    const char *subscription;
    const char *former_subscription; /* to cancel; may be NULL */
    bool keep_session; /* have the broker queue messages, under our client id, while we are away */
    void (*receive)(void *context, const struct mqtt_message *message);
    void *context;
};

struct mqtt;

/* The settings and the subscription outlive the client. A broker that is away is no failure: see
 * mqtt_problem. */
struct mqtt *mqtt_open(const struct mqtt_config *config, struct error *err);
void mqtt_close(struct mqtt *mqtt);

/* Why we are not connected and subscribed, or NULL. */
const char *mqtt_problem(const struct mqtt *mqtt);

/* The socket and what to wait for on it; its descriptor is -1 without a connection. */
struct pollfd mqtt_pollfd(const struct mqtt *mqtt);

/* Takes in a packet, and returns whether another may be waiting. */
bool mqtt_read(struct mqtt *mqtt);

/* Sends acknowledgements and publications, and keeps the connection up. Call it each second or
 * sooner, except while messages that were read must not be acknowledged yet. */
void mqtt_write(struct mqtt *mqtt);

/* At QoS 1. While the broker is away, messages wait in memory, up to a limit. */
void mqtt_publish(struct mqtt *mqtt, const char *topic, const char *payload);

/* Whether the broker has confirmed all that was published. */
bool mqtt_is_drained(const struct mqtt *mqtt);
