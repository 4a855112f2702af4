#include "ground/cli/doctor/broker_check.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/base/secret.h"
#include "core/base/text.h"
#include "core/mqtt/login.h"
#include "ground/cli/doctor/findings.h"

#define APPLY_RULES "Add `bandada broker-conf rules` to the broker's acl_file."

enum {
    MESSAGE_COUNT = 5000,
    KEEPALIVE_S = 30,
    SESSION_LIFE_S = 60,
    SILENCE_MS = 2000,
    LOOP_TIMEOUT_MS = 20
};

struct connection {
    struct mosquitto *client;
    int answer_count; /* the broker's answers to connect, subscribe and publish */
    int message_count;
    int refusal;
};

static void note_answer(struct connection *connection, int reason)
{
    connection->answer_count++;
    connection->refusal = reason >= MQTT_RC_UNSPECIFIED ? reason : connection->refusal;
}

static void on_answer(struct mosquitto *client, void *context, int reason)
{
    (void)client;
    note_answer(context, reason);
}

static void on_subscribe(struct mosquitto *client, void *context, int id, int count,
                         const int *granted)
{
    (void)id;
    on_answer(client, context, count > 0 ? granted[0] : MQTT_RC_UNSPECIFIED);
}

static void on_publish(struct mosquitto *client, void *context, int id, int reason,
                       const mosquitto_property *properties)
{
    (void)id;
    (void)properties;
    on_answer(client, context, reason);
}

static void on_message(struct mosquitto *client, void *context,
                       const struct mosquitto_message *message)
{
    struct connection *connection = context;

    (void)client;
    (void)message;
    connection->message_count++;
}

static bool check_result(const struct connection *connection, int result, struct error *err)
{
    if (connection->refusal) {
        return FAIL(err, ERROR_FORBIDDEN, "refused", "%s",
                    mosquitto_reason_string(connection->refusal));
    }
    return result == MOSQ_ERR_SUCCESS ||
           FAIL(err, ERROR_UNAVAILABLE, "unreachable", "%s", mosquitto_strerror(result));
}

static bool wait_for_count(struct connection *connection, const int *count, int wanted,
                           struct error *err)
{
    int result = MOSQ_ERR_SUCCESS;

    for (int64_t heard_ms = monotonic_ms(); *count < wanted && result == MOSQ_ERR_SUCCESS;) {
        int before = *count;
        result = mosquitto_loop(connection->client, LOOP_TIMEOUT_MS, 1);
        heard_ms = *count > before ? monotonic_ms() : heard_ms;
        if (monotonic_ms() - heard_ms > SILENCE_MS) {
            return FAIL(err, ERROR_UNAVAILABLE, "silent", "it does not answer");
        }
    }
    return check_result(connection, result, err);
}

static bool connect_to_broker(struct connection *connection, const struct settings *settings,
                              const char *id, uint32_t life_s, struct error *err)
{
    mosquitto_property *properties = NULL;

    *connection =
        (struct connection){ .client = memory_require(mosquitto_new(id, !id, connection)) };
    mosquitto_connect_callback_set(connection->client, on_answer);
    mosquitto_subscribe_callback_set(connection->client, on_subscribe);
    mosquitto_publish_v5_callback_set(connection->client, on_publish);
    mosquitto_message_callback_set(connection->client, on_message);
    mosquitto_int_option(connection->client, MOSQ_OPT_TCP_NODELAY, true);
    mosquitto_property_add_int32(&properties, MQTT_PROP_SESSION_EXPIRY_INTERVAL, life_s);

    bool ok =
        mqtt_prepare_login(connection->client, settings, err) &&
        check_result(connection,
                     mosquitto_connect_bind_v5(connection->client, mqtt_host(settings),
                                               mqtt_port(settings), KEEPALIVE_S, NULL, properties),
                     err) &&
        wait_for_count(connection, &connection->answer_count, 1, err);
    mosquitto_property_free_all(&properties);
    return ok;
}

static void disconnect(struct connection *connection)
{
    mosquitto_disconnect(connection->client);
    mosquitto_destroy(connection->client);
}

static bool fill_queue(const struct settings *settings, const char *topic, struct error *err)
{
    struct connection connection;
    bool ok = connect_to_broker(&connection, settings, NULL, 0, err);

    for (int i = 0; ok && i < MESSAGE_COUNT; i++) {
        ok = check_result(&connection,
                          mosquitto_publish(connection.client, NULL, topic, 1, "x", 1, false), err);
    }
    ok = ok && wait_for_count(&connection, &connection.answer_count, 1 + MESSAGE_COUNT, err);
    disconnect(&connection);
    return ok;
}

static void check_queue(const struct settings *settings, const char *id, const char *topic)
{
    struct connection connection;
    struct error err;
    bool is_filled = fill_queue(settings, topic, &err);

    if (!is_filled) {
        findings_fault(APPLY_RULES, "the broker does not take our messages: %s", err.message);
    }
    if (connect_to_broker(&connection, settings, id, 0, &err) && is_filled &&
        wait_for_count(&connection, &connection.message_count, MESSAGE_COUNT, &err)) {
        findings_ok("the broker kept all %d messages for a disconnected subscriber", MESSAGE_COUNT);
    } else if (is_filled) {
        findings_fault(
            "Telemetry is silently lost while ingest is disconnected. Add `bandada broker-conf "
            "settings` to the broker's configuration, which raises max_queued_messages.",
            "the broker kept %d of %d messages for a disconnected subscriber",
            connection.message_count, MESSAGE_COUNT);
    }
    disconnect(&connection);
}

void broker_check_run(const struct settings *settings)
{
    char *id = text_format("bandada-doctor-%.8s", secret_new().text);
    char *topic = text_format("%s/doctor/%s", settings->topic_prefix, id);
    struct connection connection;
    struct error err;

    mosquitto_lib_init();
    bool is_connected = connect_to_broker(&connection, settings, id, SESSION_LIFE_S, &err);
    bool is_subscribed =
        is_connected &&
        check_result(&connection, mosquitto_subscribe(connection.client, NULL, topic, 1), &err) &&
        wait_for_count(&connection, &connection.answer_count, 2, &err);
    disconnect(&connection);
    if (!is_connected) {
        findings_fault(
            err.kind == ERROR_FORBIDDEN
                ? "Set mqtt-username and mqtt-password to an account on the broker."
                : "Start the broker, and check mqtt-host, mqtt-port, mqtt-tls and mqtt-ca.",
            "the broker at %s:%d: %s", mqtt_host(settings), mqtt_port(settings), err.message);
    } else if (!is_subscribed) {
        findings_fault(APPLY_RULES, "the broker does not let us subscribe: %s", err.message);
    } else {
        check_queue(settings, id, topic);
    }
    mosquitto_lib_cleanup();
    free(topic);
    free(id);
}
