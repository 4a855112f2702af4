/* Takes mission requests and operators' commands from the MQTT topics PREFIX/request and
 * PREFIX/command. A refusal is published under the same topic, with "/refused" added. */
#pragma once

#include "core/base/clock.h"
#include "core/mqtt/client.h"
#include "core/settings/settings.h"
#include "ground/ground.h"

struct mqtt_requests {
    const struct settings *settings;
    const struct clock *clock;
    struct mqtt *mqtt;
    struct ground *ground;
};

/* The `receive` function of an mqtt_config, whose context is a struct mqtt_requests. */
void mqtt_requests_receive(void *context, const struct mqtt_message *message);
