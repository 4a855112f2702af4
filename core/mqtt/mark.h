/* The mark on every message that Bandada publishes: the MQTT 5 user property sender=bandada. Ingest
 * uses the mark to tell our vehicles' telemetry from another drone's that has the same ids. The
 * mark prevents accidents. Only the broker's access rules can stop a sender that copies it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "core/mqtt/libmosquitto.h"

/* Publishes with the mark, and returns the library's result. */
int mqtt_mark_publish(struct mosquitto *client, const char *topic, const char *payload, int qos);

bool mqtt_mark_is_in(const mosquitto_property *properties);
