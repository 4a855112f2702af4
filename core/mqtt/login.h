/* How our programs connect and log in to the broker, which is the private broker unless the
 * settings name another. */
#pragma once

#include "core/mqtt/libmosquitto.h"
#include "core/settings/settings.h"

#define MQTT_OWN_USER "bandada"

enum { MQTT_DEFAULT_PORT = 1883, MQTT_TLS_PORT = 8883, MQTT_PRIVATE_PORT = 11883 };

const char *mqtt_host(const struct settings *settings);
int mqtt_port(const struct settings *settings);

/* Sets the user, the password, TLS and MQTT 5. */
bool mqtt_prepare_login(struct mosquitto *client, const struct settings *settings,
                        struct error *err);

/* Returns ingest's client id, which the caller frees. Any client with this id would take over
 * ingest's queued messages, so at the private broker the id is made unguessable. */
char *mqtt_session_id(const struct settings *settings);
