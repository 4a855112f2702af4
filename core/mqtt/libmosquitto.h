/* libmosquitto, with the constants of the MQTT protocol. */
#pragma once

#include <mosquitto.h>

/* From 2.1 on, mosquitto.h has the constants, and including their own header gives a warning. */
#if LIBMOSQUITTO_VERSION_NUMBER < 2001000
#include <mqtt_protocol.h>
#endif
