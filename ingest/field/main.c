/* bandada-field: estimates the field from the stored readings, answers questions about it on a
 * Unix socket, and publishes it on MQTT. */
#include <stdlib.h>

#include "core/base/loop.h"
#include "core/base/memory.h"
#include "core/config/data_folder.h"
#include "core/config/options.h"
#include "ingest/field/publisher.h"

struct service {
    struct settings settings;
    struct clock clock;
    struct models *models;
    struct estimator *estimator;
};

static json_t *answer_status(void *context, json_t *arguments, struct error *err)
{
    const struct service *service = context;
    bool is_ready = models_check_usual(service->models, err);

    (void)arguments;
    return json_pack("{s:b, s:s*, s:s, s:o}", "ready", is_ready, "problem",
                     is_ready ? NULL : err->message, "model", service->settings.field_model,
                     "estimates", estimator_counts(service->estimator));
}

static void reply_with_object(const struct asker *asker, const struct answer *answer,
                              const struct error *err)
{
    ipc_reply(asker->ticket, answer ? answer->body : NULL, err);
}

/* The body goes as a string, whatever its format, so that the caller need not parse it. */
static void reply_with_text(const struct asker *asker, const struct answer *answer,
                            const struct error *err)
{
    json_t *string = answer ? json_string_nocheck(answer->body) : NULL;
    char *text = string ? json_to_text(string) : NULL;

    ipc_reply(asker->ticket, text, err);
    free(text);
    json_decref(string);
}

static void begin_read(void *context, json_t *arguments, struct ipc_ticket ticket)
{
    struct service *service = context;
    struct question question;
    struct error err;

    if (question_read(arguments, clock_now_ms(&service->clock), &question, &err)) {
        estimator_ask(service->estimator, &question,
                      &(struct asker){ reply_with_text, .ticket = ticket });
    } else {
        ipc_reply(ticket, NULL, &err);
        question_release(&question);
    }
}

static void begin_estimate(void *context, json_t *arguments, struct ipc_ticket ticket)
{
    struct service *service = context;
    struct question question;
    struct error err;

    if (question_read_places(arguments, &question, &err)) {
        estimator_ask(service->estimator, &question,
                      &(struct asker){ reply_with_object, .ticket = ticket });
    } else {
        ipc_reply(ticket, NULL, &err);
        question_release(&question);
    }
}

static const struct ipc_command COMMANDS[] = {
    { "status", .answer = answer_status },
    { "read", .begin = begin_read },
    { "estimate", .begin = begin_estimate },
    { 0 },
};

static void run(struct service *service, struct ipc_server *control)
{
    enum { SOCKET, BROKER, ESTIMATOR };
    struct field_publisher *publisher =
        field_publisher_open(&service->settings, service->estimator);

    while (!loop_stopping()) {
        struct pollfd watched[ESTIMATOR + ESTIMATOR_DESCRIPTORS] = {
            [SOCKET] = { ipc_fd(control), POLLIN, 0 },
            [BROKER] = field_publisher_pollfd(publisher),
        };
        int64_t wait_us = estimator_watch(service->estimator, watched + ESTIMATOR);
        loop_wait(watched, COUNT_OF(watched), wait_us);
        if (watched[SOCKET].revents) {
            ipc_serve(control);
        }
        estimator_step(service->estimator);
        field_publisher_step(publisher);
    }
    field_publisher_close(publisher);
}

static bool serve(struct service *service, struct error *err)
{
    service->models = models_open(service->settings.field_model);
    service->estimator = estimator_open(&service->clock, service->models, err);

    struct ipc_server *control =
        service->estimator ? ipc_listen(DATA_FIELD_SOCKET, COMMANDS, service, err) : NULL;
    bool ok = control != NULL;
    if (ok) {
        run(service, control);
    }
    ipc_close(control);
    estimator_close(service->estimator);
    models_close(service->models);
    return ok;
}

int main(int argc, char **argv)
{
    struct service service = { .settings = settings_defaults() };
    struct settings *settings = &service.settings;
    const char *clock = NULL;
    const struct option_row rows[] = {
        settings_flag(settings, "data"),        settings_flag(settings, "mqtt-host"),
        settings_flag(settings, "mqtt-port"),   settings_flag(settings, "topic-prefix"),
        settings_flag(settings, "field-model"), CLOCK_OPTION(clock),
    };
    const struct program_usage usage = {
        "bandada-field",
        "Estimates the field from the stored readings, for the API, for policies and on MQTT.",
        .rows = rows,
        .row_count = COUNT_OF(rows),
    };
    struct error err;

    settings_parse(settings, &usage, argc, argv);
    if (!clock_open(&service.clock, clock, &err) || !data_folder_enter(settings->data, &err)) {
        return program_status(false, &err);
    }
    loop_catch_signals();
    return program_status(data_folder_claim(usage.name, &err) && serve(&service, &err), &err);
}
