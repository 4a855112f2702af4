/* An MQTT 5 client for a program's own poll loop. It connects and reconnects on a thread of its
 * own, so no call waits for the network. Nothing is sent to the broker except in mqtt_write, so the
 * caller decides when received messages are acknowledged. */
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
    bool retained;  /* kept by the broker from before we subscribed */
    bool is_marked; /* published by Bandada: see mark.h */
};

struct mqtt_config {
    const struct settings *settings; /* these say where the broker is */
    const char *subscription;        /* NULL for a client that only publishes */
    const char *former_subscription; /* a subscription to cancel; may be NULL */
    bool keep_session; /* the broker queues messages for our client id while we are away */
    void (*receive)(void *context, const struct mqtt_message *message);
    /* Told whether the broker still had our session, at each connection. May be NULL. */
    void (*connected)(void *context, bool is_resumed);
    void *context;
};

struct mqtt;

/* The settings and the subscription must outlive the client. An unreachable broker is not a
 * failure: see mqtt_problem. */
struct mqtt *mqtt_open(const struct mqtt_config *config, struct error *err);
void mqtt_close(struct mqtt *mqtt);

/* Why we are not connected and subscribed, or NULL. */
const char *mqtt_problem(const struct mqtt *mqtt);

/* What to wait for before the next mqtt_read. The descriptor changes, and may be -1. */
struct pollfd mqtt_pollfd(const struct mqtt *mqtt);

/* Reads one packet, and returns whether another may be waiting. */
bool mqtt_read(struct mqtt *mqtt);

/* Sends acknowledgements and published messages, and keeps the connection alive. Call it at least
 * once a second, except while messages that were read must not be acknowledged yet. */
void mqtt_write(struct mqtt *mqtt);

/* Publishes at QoS 1. While the broker is unreachable, messages wait in memory, up to
 * MQTT_BACKLOG_BYTES. Later messages are dropped, and counted in the log. */
void mqtt_publish(struct mqtt *mqtt, const char *topic, const char *payload);

/* Whether the broker has confirmed every published message. */
bool mqtt_is_drained(const struct mqtt *mqtt);
