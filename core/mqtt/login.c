#include "core/mqtt/login.h"

#include <string.h>

#include "core/base/secret.h"
#include "core/base/text.h"
#include "core/config/data_folder.h"

const char *mqtt_host(const struct settings *settings)
{
    return settings->mqtt_host ? settings->mqtt_host : "127.0.0.1";
}

static bool uses_tls(const struct settings *settings)
{
    return settings->mqtt_host && (settings->mqtt_tls || settings->mqtt_ca);
}

int mqtt_port(const struct settings *settings)
{
    if (settings->mqtt_port >= 0) {
        return (int)settings->mqtt_port;
    }
    if (!settings->mqtt_host) {
        return MQTT_PRIVATE_PORT;
    }
    return uses_tls(settings) ? MQTT_TLS_PORT : MQTT_DEFAULT_PORT;
}

static bool read_own_key(const struct settings *settings, struct secret *key)
{
    struct error err;

    return !settings->mqtt_host && secret_file_read(DATA_BROKER_KEY, key, &err);
}

bool mqtt_prepare_login(struct mosquitto *client, const struct settings *settings,
                        struct error *err)
{
    struct secret key;

    mosquitto_int_option(client, MOSQ_OPT_PROTOCOL_VERSION, MQTT_PROTOCOL_V5);
    if (read_own_key(settings, &key)) {
        mosquitto_username_pw_set(client, MQTT_OWN_USER, key.text);
    } else {
        mosquitto_username_pw_set(client, settings->mqtt_username, settings->mqtt_password);
    }
    if (!uses_tls(settings)) {
        return true;
    }
    const char *authorities =
        settings->mqtt_ca ? settings->mqtt_ca : "/etc/ssl/certs/ca-certificates.crt";
    return mosquitto_tls_set(client, authorities, NULL, NULL, NULL, NULL) == MOSQ_ERR_SUCCESS ||
           FAIL_ERRNO(err, "cannot read mqtt-ca, %s", authorities);
}

char *mqtt_session_id(const struct settings *settings)
{
    struct secret key;

    if (!read_own_key(settings, &key)) {
        return text_format("%s", settings->client_id);
    }
    /* The id is derived from the key's hash and not from the key, because the broker logs ids. */
    struct secret_hash hash = secret_hash(key.text);
    return text_format("%s-%.22s", settings->client_id, strrchr(hash.text, '$') + 1);
}
