#include "ground/mqtt_requests.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/log.h"
#include "core/base/text.h"
#include "sql/access/audit.h"

enum { MAX_REQUEST_BYTES = 1 << 20 };

static json_t *read_body(const struct settings *settings, const struct mqtt_message *message,
                         struct error *err)
{
    if (settings->mqtt_host && !settings->mqtt_requests) {
        error_set(err, ERROR_FORBIDDEN, "requests_off",
                  "requests and commands from this broker are refused until the settings have "
                  "mqtt-requests = true");
    } else if (message->retained) {
        error_set(
            err, ERROR_INVALID, "retained_request",
            "a retained request is refused, because it would be flown again at every restart");
    } else if (message->length > MAX_REQUEST_BYTES) {
        error_set(err, ERROR_TOO_LARGE, "too_large", "a request may have at most %d bytes",
                  MAX_REQUEST_BYTES);
    } else {
        return json_from_text(message->payload, message->length, err);
    }
    return NULL;
}

static bool carry_out(const struct mqtt_requests *requests, bool is_command, json_t *body,
                      struct error *err)
{
    struct ground *ground = requests->ground;

    if (!is_command) {
        return json_discard(ground_request(ground, clock_now_ms(requests->clock), body, err));
    }
    bool ok = json_discard(ground_command(ground, clock_now_ms(requests->clock), body, err));
    ground_decide(ground, clock_now_ms(requests->clock));
    return ok;
}

static void publish_refusal(struct mqtt *mqtt, const char *request_topic, json_t *body,
                            const struct error *err)
{
    json_t *refusal = json_pack("{s:o, s:O*}", "error", json_from_error(err), "request", body);
    char *topic = text_format("%s/refused", request_topic);
    char *text = json_to_text(refusal);

    log_warning("a request over MQTT is refused: %s", err->message);
    mqtt_publish(mqtt, topic, text);
    free(text);
    free(topic);
    json_decref(refusal);
}

/* The broker does not say who published a message, so the audit log names "MQTT" as the user. */
static void audit(struct db *db, const char *topic, const json_t *body, const char *refusal)
{
    char *text = json_to_text(body);

    audit_add(db, &(struct audit_entry){ "MQTT", NULL, topic, text, .refusal = refusal });
    free(text);
}

void mqtt_requests_receive(void *context, const struct mqtt_message *message)
{
    const struct mqtt_requests *requests = context;
    const char *last_level = strrchr(message->topic, '/') + 1;
    bool is_command = strcmp(last_level, "command") == 0;
    struct error err;

    if (!is_command && strcmp(last_level, "request") != 0) {
        return;
    }
    json_t *body = read_body(requests->settings, message, &err);
    bool ok = body && carry_out(requests, is_command, body, &err);
    if (!ok) {
        publish_refusal(requests->mqtt, message->topic, body, &err);
    }
    if (body) {
        audit(requests->db, message->topic, body, ok ? NULL : err.message);
    }
    json_decref(body);
}
