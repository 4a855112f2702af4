#include "ground/cli/doctor/broker_check.h"

#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/base/secret.h"
#include "core/base/text.h"
#include "core/mqtt/login.h"
#include "ground/cli/doctor/findings.h"

#define APPLY_RULES "Add `bandada broker-conf rules` to its acl_file."

enum {
    MESSAGE_COUNT = 5000,
    KEEPALIVE_S = 30,
    SESSION_LIFE_S = 60,
    SILENCE_MS = 2000,
    TURN_MS = 20
};

struct visit {
    struct mosquitto *client;
    int answer_count; /* to connecting, subscribing and publishing */
    int message_count;
    int refusal;
};

static void note_answer(struct visit *visit, int reason)
{
    visit->answer_count++;
    visit->refusal = reason >= MQTT_RC_UNSPECIFIED ? reason : visit->refusal;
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
    struct visit *visit = context;

    (void)client;
    (void)message;
    visit->message_count++;
}

static bool check(const struct visit *visit, int result, struct error *err)
{
    if (visit->refusal) {
        return FAIL(err, ERROR_FORBIDDEN, "refused", "%s", mosquitto_reason_string(visit->refusal));
    }
    return result == MOSQ_ERR_SUCCESS ||
           FAIL(err, ERROR_UNAVAILABLE, "unreachable", "%s", mosquitto_strerror(result));
}

static bool await(struct visit *visit, const int *count, int wanted, struct error *err)
{
    int result = MOSQ_ERR_SUCCESS;

    for (int64_t heard_ms = monotonic_ms(); *count < wanted && result == MOSQ_ERR_SUCCESS;) {
        int before = *count;
        result = mosquitto_loop(visit->client, TURN_MS, 1);
        heard_ms = *count > before ? monotonic_ms() : heard_ms;
        if (monotonic_ms() - heard_ms > SILENCE_MS) {
            return FAIL(err, ERROR_UNAVAILABLE, "silent", "it does not answer");
        }
    }
    return check(visit, result, err);
}

static bool arrive(struct visit *visit, const struct settings *settings, const char *id,
                   uint32_t life_s, struct error *err)
{
    mosquitto_property *properties = NULL;

    *visit = (struct visit){ .client = memory_require(mosquitto_new(id, !id, visit)) };
    mosquitto_connect_callback_set(visit->client, on_answer);
    mosquitto_subscribe_callback_set(visit->client, on_subscribe);
    mosquitto_publish_v5_callback_set(visit->client, on_publish);
    mosquitto_message_callback_set(visit->client, on_message);
    mosquitto_int_option(visit->client, MOSQ_OPT_TCP_NODELAY, true);
    mosquitto_property_add_int32(&properties, MQTT_PROP_SESSION_EXPIRY_INTERVAL, life_s);

    bool ok = mqtt_prepare_login(visit->client, settings, err) &&
              check(visit,
                    mosquitto_connect_bind_v5(visit->client, mqtt_host(settings),
                                              mqtt_port(settings), KEEPALIVE_S, NULL, properties),
                    err) &&
              await(visit, &visit->answer_count, 1, err);
    mosquitto_property_free_all(&properties);
    return ok;
}

static void leave(struct visit *visit)
{
    mosquitto_disconnect(visit->client);
    mosquitto_destroy(visit->client);
}

static bool fill_queue(const struct settings *settings, const char *topic, struct error *err)
{
    struct visit visit;
    bool ok = arrive(&visit, settings, NULL, 0, err);

    for (int i = 0; ok && i < MESSAGE_COUNT; i++) {
        ok = check(&visit, mosquitto_publish(visit.client, NULL, topic, 1, "x", 1, false), err);
    }
    ok = ok && await(&visit, &visit.answer_count, 1 + MESSAGE_COUNT, err);
    leave(&visit);
    return ok;
}

static void check_queue(const struct settings *settings, const char *id, const char *topic)
{
    struct visit visit;
    struct error err;
    bool is_filled = fill_queue(settings, topic, &err);

    if (!is_filled) {
        findings_fault(APPLY_RULES, "the broker does not take our messages: %s", err.message);
    }
    if (arrive(&visit, settings, id, 0, &err) && is_filled &&
        await(&visit, &visit.message_count, MESSAGE_COUNT, &err)) {
        findings_ok("the broker kept all %d messages for a subscriber that was away",
                    MESSAGE_COUNT);
    } else if (is_filled) {
        findings_fault("Telemetry is silently lost while ingest is away. Add `bandada broker-conf "
                       "settings` to its "
                       "configuration, for max_queued_messages.",
                       "the broker kept %d of %d messages for a subscriber that was away",
                       visit.message_count, MESSAGE_COUNT);
    }
    leave(&visit);
}

void broker_check_run(const struct settings *settings)
{
    char *id = text_format("bandada-doctor-%.8s", secret_new().text);
    char *topic = text_format("%s/doctor/%s", settings->topic_prefix, id);
    struct visit visit;
    struct error err;

    mosquitto_lib_init();
    bool is_in = arrive(&visit, settings, id, SESSION_LIFE_S, &err);
    bool is_subscribed = is_in &&
                         check(&visit, mosquitto_subscribe(visit.client, NULL, topic, 1), &err) &&
                         await(&visit, &visit.answer_count, 2, &err);
    leave(&visit);
    if (!is_in) {
        findings_fault(err.kind == ERROR_FORBIDDEN
                           ? "Set mqtt-username and mqtt-password to an account that it has."
                           : "Start it, and check mqtt-host, mqtt-port, mqtt-tls and mqtt-ca.",
                       "the broker at %s:%d: %s", mqtt_host(settings), mqtt_port(settings),
                       err.message);
    } else if (!is_subscribed) {
        findings_fault(APPLY_RULES, "the broker does not let us subscribe: %s", err.message);
    } else {
        check_queue(settings, id, topic);
    }
    mosquitto_lib_cleanup();
    free(topic);
    free(id);
}
