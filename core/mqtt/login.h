/* How our own programs reach the broker: the private one, or the one that the settings name. */
#pragma once

#include "core/mqtt/libmosquitto.h"
#include "core/settings/settings.h"

#define MQTT_OWN_USER "bandada"

enum { MQTT_USUAL_PORT = 1883, MQTT_TLS_PORT = 8883, MQTT_PRIVATE_PORT = 11883 };

const char *mqtt_host(const struct settings *settings);
int mqtt_port(const struct settings *settings);

/* Sets the user, the password, TLS and MQTT 5. */
bool mqtt_prepare_login(struct mosquitto *client, const struct settings *settings,
                        struct error *err);

/* Whoever connects with this id takes ingest's queue, so at the private broker it cannot be
 * guessed. The caller frees it. */
char *mqtt_session_id(const struct settings *settings);
