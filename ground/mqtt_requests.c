#include "ground/mqtt_requests.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/log.h"
#include "core/base/memory.h"
#include "core/base/text.h"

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

static bool check_is_not_dry_run(const json_t *body, struct error *err)
{
    return !json_is_true(json_object_get(body, "dryRun")) ||
           FAIL(err, ERROR_INVALID, "bad_field", "a dry run has no reply over MQTT; use HTTP");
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

/* A request or a command that waits for the ground's answer. */
struct call {
    const struct mqtt_requests *requests;
    char *topic;
    json_t *body;
    bool is_command;
    struct audit_entry audit;
    char detail[512];
};

/* The ground itself records a command that it accepts. */
static void take_answer(void *context, const char *json, const struct error *refusal)
{
    struct call *call = context;

    if (!json) {
        publish_refusal(call->requests->mqtt, call->topic, call->body, refusal);
        call->audit.refusal = refusal->message;
    }
    if (!json || !call->is_command) {
        ground_audit(call->requests->ground, &call->audit);
    }
    json_decref(call->body);
    free(call->topic);
    free(call);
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
    if (!body || !check_is_not_dry_run(body, &err)) {
        publish_refusal(requests->mqtt, message->topic, body, &err);
        json_decref(body);
        return;
    }
    struct call *call = memory_new(1, sizeof *call);
    char *text = json_to_text(body);
    *call = (struct call){
        .requests = requests,
        .topic = text_format("%s", message->topic),
        .body = body,
        .is_command = is_command,
    };
    text_copy(call->detail, sizeof call->detail, text);
    free(text);
    /* The broker does not say who published a message, so the audit log names "MQTT" as the user.
     */
    call->audit = (struct audit_entry){ "MQTT", NULL, call->topic, call->detail,
                                        .time_ms = clock_now_ms(&(struct clock){ 0 }) };

    const struct ground_caller caller = { take_answer, .context = call };
    if (is_command) {
        ground_command(requests->ground, clock_now_ms(requests->clock), body, &call->audit, caller);
    } else {
        ground_request(requests->ground, clock_now_ms(requests->clock), body, caller);
    }
}
