#include "core/mqtt/mark.h"

#include <stdlib.h>
#include <string.h>

#define NAME "sender"
#define VALUE "bandada"

int mqtt_mark_publish(struct mosquitto *client, const char *topic, const char *payload, int qos)
{
    mosquitto_property *mark = NULL;
    int result = mosquitto_property_add_string_pair(&mark, MQTT_PROP_USER_PROPERTY, NAME, VALUE);

    if (result == MOSQ_ERR_SUCCESS) {
        result = mosquitto_publish_v5(client, NULL, topic, (int)strlen(payload), payload, qos,
                                      false, mark);
    }
    mosquitto_property_free_all(&mark);
    return result;
}

bool mqtt_mark_is_in(const mosquitto_property *properties)
{
    bool is_found = false;

    for (bool skips_first = false; properties && !is_found; skips_first = true) {
        char *name = NULL;
        char *value = NULL;
        properties = mosquitto_property_read_string_pair(properties, MQTT_PROP_USER_PROPERTY, &name,
                                                         &value, skips_first);
        is_found = name && value && strcmp(name, NAME) == 0 && strcmp(value, VALUE) == 0;
        free(name);
        free(value);
    }
    return is_found;
}
