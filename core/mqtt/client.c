#include "core/mqtt/client.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/job_thread.h"
#include "core/base/log.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/mqtt/backlog.h"
#include "core/mqtt/login.h"
#include "core/mqtt/mark.h"

enum {
    QOS = 1,
    KEEPALIVE_S = 30,
    RECONNECT_MS = 200,
    /* The broker sends up to this many messages ahead of our acknowledgements. Its default of 20
     * would keep every database commit small. */
    RECEIVE_MAXIMUM = 32768,
    /* The library has no limit of its own, so further messages wait in our backlog. */
    MAX_UNCONFIRMED = 256,
    CLOSING_WAIT_MS = 1000,
};

struct mqtt {
    /* To connect, the library looks up the host and reads certificates, so connecting is a job.
     * While `is_connecting`, only the job may use `client` and the three fields that follow. */
    struct job connecting;
    bool has_tried;
    int connect_result;
    char connect_failure[100];
    bool is_connecting;
    struct job_thread *thread;

    struct mqtt_config config;
    const char *host;
    int port;
    struct mosquitto *client;
    bool subscribed;
    bool is_broken; /* after a failed TLS handshake, the library keeps the socket */
    bool has_heard; /* this read received a message or an acknowledgement */
    /* The broker refused us. Its reason is more useful than the disconnection that follows. */
    bool refused;
    char problem[200];
    int64_t reconnect_ms;
    struct mqtt_backlog backlog;
    int unconfirmed;
    int publish_result; /* the latest refusal, which is logged once */
    long dropped;
};

static void note_problem(struct mqtt *mqtt, const char *what, const char *why)
{
    char problem[sizeof mqtt->problem];

    snprintf(problem, sizeof problem, "the broker at %s:%d %s: %s", mqtt->host, mqtt->port, what,
             why);
    if (mqtt->subscribed || strcmp(problem, mqtt->problem) != 0) {
        log_warning("%s", problem);
    }
    memcpy(mqtt->problem, problem, sizeof problem);
    mqtt->subscribed = false;
}

static void note_result(struct mqtt *mqtt, int result)
{
    if (result != MOSQ_ERR_SUCCESS && !mqtt->refused) {
        note_problem(mqtt, "cannot be reached", mosquitto_strerror(result));
    }
}

static void on_connect(struct mosquitto *client, void *context, int reason, int flags)
{
    enum { SESSION_PRESENT = 1 };
    struct mqtt *mqtt = context;

    mqtt->refused = reason != MQTT_RC_SUCCESS;
    if (mqtt->refused) {
        note_problem(mqtt, "refused the connection", mosquitto_reason_string(reason));
        return;
    }
    if (mqtt->config.connected) {
        mqtt->config.connected(mqtt->config.context, flags & SESSION_PRESENT);
    }
    if (mqtt->config.former_subscription) {
        mosquitto_unsubscribe(client, NULL, mqtt->config.former_subscription);
    }
    if (!mqtt->config.subscription) {
        mqtt->subscribed = true;
        return;
    }
    /* Retained messages come once, and not again each time that the session is resumed. */
    mosquitto_subscribe_v5(client, NULL, mqtt->config.subscription, QOS,
                           MQTT_SUB_OPT_SEND_RETAIN_NEW, NULL);
}

static void on_subscribe(struct mosquitto *client, void *context, int packet_id, int count,
                         const int *granted)
{
    struct mqtt *mqtt = context;

    (void)client;
    (void)packet_id;
    if (count == 1 && granted[0] >= MQTT_RC_UNSPECIFIED) {
        note_problem(mqtt, "refused the subscription", mosquitto_reason_string(granted[0]));
        return;
    }
    mqtt->subscribed = true;
    log_info("subscribed to %s", mqtt->config.subscription);
}

static void on_disconnect(struct mosquitto *client, void *context, int reason)
{
    struct mqtt *mqtt = context;

    (void)client;
    if (reason >= MQTT_RC_UNSPECIFIED) {
        note_problem(mqtt, "closed the connection", mosquitto_reason_string(reason));
    } else {
        note_result(mqtt, reason);
    }
}

static void on_message(struct mosquitto *client, void *context,
                       const struct mosquitto_message *received,
                       const mosquitto_property *properties)
{
    struct mqtt *mqtt = context;
    const struct mqtt_message message = {
        .topic = received->topic,
        .payload = received->payload ? received->payload : "",
        .length = (size_t)received->payloadlen,
        .retained = received->retain,
        .is_marked = mqtt_mark_is_in(properties),
    };

    (void)client;
    mqtt->has_heard = true;
    mqtt->config.receive(mqtt->config.context, &message);
}

static void on_publish(struct mosquitto *client, void *context, int packet_id, int reason,
                       const mosquitto_property *properties)
{
    struct mqtt *mqtt = context;

    (void)client;
    (void)packet_id;
    (void)properties;
    if (reason >= MQTT_RC_UNSPECIFIED && reason != mqtt->publish_result) {
        log_warning("the broker refused a message that we published: %s",
                    mosquitto_reason_string(reason));
    }
    mqtt->publish_result = reason >= MQTT_RC_UNSPECIFIED ? reason : mqtt->publish_result;
    mqtt->has_heard = true;
    mqtt->unconfirmed--;
    if (mqtt->dropped) {
        log_warning("%ld messages were dropped while the broker was away", mqtt->dropped);
        mqtt->dropped = 0;
    }
}

/* The library keeps the properties for the later attempts. */
static int connect_first(struct mqtt *mqtt)
{
    mosquitto_property *properties = NULL;

    if (mqtt->config.keep_session) {
        mosquitto_property_add_int32(&properties, MQTT_PROP_SESSION_EXPIRY_INTERVAL, UINT32_MAX);
    }
    int result = mosquitto_connect_bind_v5(mqtt->client, mqtt->host, mqtt->port, KEEPALIVE_S, NULL,
                                           properties);
    mosquitto_property_free_all(&properties);
    return result;
}

static void run_connecting(struct job *job)
{
    struct mqtt *mqtt = (struct mqtt *)job;

    mqtt->connect_result =
        mqtt->has_tried ? mosquitto_reconnect_async(mqtt->client) : connect_first(mqtt);
    mqtt->has_tried = true;
    /* The text may depend on this thread's errno. */
    text_copy(mqtt->connect_failure, sizeof mqtt->connect_failure,
              mosquitto_strerror(mqtt->connect_result));
}

static void finish_connecting(struct job *job)
{
    struct mqtt *mqtt = (struct mqtt *)job;

    mqtt->is_connecting = false;
    mqtt->is_broken = mqtt->connect_result != MOSQ_ERR_SUCCESS;
    if (mqtt->is_broken && !mqtt->refused) {
        note_problem(mqtt, "cannot be reached", mqtt->connect_failure);
    }
}

static void start_connecting(struct mqtt *mqtt)
{
    const struct job_runner runner = job_thread_runner(mqtt->thread);

    mqtt->is_connecting = true;
    mqtt->reconnect_ms = monotonic_ms() + RECONNECT_MS;
    mqtt->connecting = (struct job){ .run = run_connecting, .finish = finish_connecting };
    job_submit(&runner, &mqtt->connecting);
}

static void collect_connection(struct mqtt *mqtt)
{
    if (mqtt->is_connecting) {
        job_thread_collect(mqtt->thread);
    }
}

struct mqtt *mqtt_open(const struct mqtt_config *config, struct error *err)
{
    const struct settings *settings = config->settings;
    struct mqtt *mqtt = memory_new(1, sizeof *mqtt);
    char *id = config->keep_session ? mqtt_session_id(settings) : NULL;

    mosquitto_lib_init();
    mqtt->config = *config;
    mqtt->host = mqtt_host(settings);
    mqtt->port = mqtt_port(settings);
    mqtt->client = memory_require(mosquitto_new(id, !id, mqtt));
    free(id);
    if (!mqtt_prepare_login(mqtt->client, settings, err) ||
        !(mqtt->thread = job_thread_start(err))) {
        mqtt_close(mqtt);
        return NULL;
    }
    /* The library queues a PUBACK before it hands us the message. Told that threads are in use, it
     * leaves the sending to mosquitto_loop_write. */
    mosquitto_threaded_set(mqtt->client, true);

    mosquitto_int_option(mqtt->client, MOSQ_OPT_RECEIVE_MAXIMUM, RECEIVE_MAXIMUM);
    mosquitto_int_option(mqtt->client, MOSQ_OPT_TCP_NODELAY, true);
    mosquitto_connect_with_flags_callback_set(mqtt->client, on_connect);
    mosquitto_subscribe_callback_set(mqtt->client, on_subscribe);
    mosquitto_disconnect_callback_set(mqtt->client, on_disconnect);
    mosquitto_message_v5_callback_set(mqtt->client, on_message);
    mosquitto_publish_v5_callback_set(mqtt->client, on_publish);
    snprintf(mqtt->problem, sizeof mqtt->problem, "the broker has not answered yet");
    start_connecting(mqtt);
    return mqtt;
}

/* This sends no DISCONNECT, which would also send the acknowledgements that the caller has held
 * back. */
void mqtt_close(struct mqtt *mqtt)
{
    if (mqtt && mqtt->is_connecting) {
        poll(&(struct pollfd){ job_thread_fd(mqtt->thread), POLLIN, 0 }, 1, CLOSING_WAIT_MS);
        collect_connection(mqtt);
    }
    /* A lookup cannot be interrupted, so a client that is stuck in one is left to its thread. */
    if (mqtt && !mqtt->is_connecting) {
        job_thread_stop(mqtt->thread);
        while (mqtt->backlog.first) {
            mqtt_backlog_remove_first(&mqtt->backlog);
        }
        mosquitto_destroy(mqtt->client);
        mosquitto_lib_cleanup();
        free(mqtt);
    }
}

const char *mqtt_problem(const struct mqtt *mqtt)
{
    return mqtt->subscribed ? NULL : mqtt->problem;
}

static bool is_open(const struct mqtt *mqtt)
{
    return !mqtt->is_connecting && !mqtt->is_broken && mosquitto_socket(mqtt->client) >= 0;
}

struct pollfd mqtt_pollfd(const struct mqtt *mqtt)
{
    if (mqtt->is_connecting) {
        return (struct pollfd){ job_thread_fd(mqtt->thread), POLLIN, 0 };
    }
    return (struct pollfd){
        .fd = is_open(mqtt) ? mosquitto_socket(mqtt->client) : -1,
        .events = (short)(POLLIN | (mosquitto_want_write(mqtt->client) ? POLLOUT : 0)),
    };
}

bool mqtt_read(struct mqtt *mqtt)
{
    mqtt->has_heard = false;
    collect_connection(mqtt);
    if (is_open(mqtt)) {
        int result = mosquitto_loop_read(mqtt->client, 1);
        mqtt->is_broken = result != MOSQ_ERR_SUCCESS && mosquitto_socket(mqtt->client) >= 0;
        note_result(mqtt, mqtt->is_broken ? result : MOSQ_ERR_SUCCESS);
    }
    return mqtt->has_heard;
}

/* The library writes each packet separately. With TCP_CORK, thousands of packets share a few TCP
 * segments. */
static void cork(const struct mqtt *mqtt, int corked)
{
    setsockopt(mosquitto_socket(mqtt->client), IPPROTO_TCP, TCP_CORK, &corked, sizeof corked);
}

static void hand_over_backlog(struct mqtt *mqtt)
{
    while (mqtt->backlog.first && mqtt->unconfirmed < MAX_UNCONFIRMED) {
        const struct mqtt_waiting *message = mqtt->backlog.first;
        int result = mqtt_mark_publish(mqtt->client, message->topic, message->payload, QOS);
        /* The library queues the message even without a connection. */
        if (result == MOSQ_ERR_SUCCESS || result == MOSQ_ERR_NO_CONN) {
            mqtt->unconfirmed++;
        } else {
            log_warning("cannot publish on %s: %s", message->topic, mosquitto_strerror(result));
        }
        mqtt_backlog_remove_first(&mqtt->backlog);
    }
}

void mqtt_write(struct mqtt *mqtt)
{
    collect_connection(mqtt);
    if (!is_open(mqtt)) {
        if (!mqtt->is_connecting && monotonic_ms() >= mqtt->reconnect_ms) {
            start_connecting(mqtt);
        }
        return;
    }
    hand_over_backlog(mqtt);
    mosquitto_loop_misc(mqtt->client);
    if (mosquitto_want_write(mqtt->client)) {
        cork(mqtt, true);
        mosquitto_loop_write(mqtt->client, 1);
        cork(mqtt, false);
    }
}

void mqtt_publish(struct mqtt *mqtt, const char *topic, const char *payload)
{
    mqtt->dropped += !mqtt_backlog_add(&mqtt->backlog, topic, payload);
}

bool mqtt_is_drained(const struct mqtt *mqtt)
{
    return mqtt->unconfirmed == 0 && !mqtt->backlog.first;
}
