#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/data_folder.h"
#include "core/base/log.h"
#include "core/base/loop.h"
#include "core/base/memory.h"
#include "core/base/options.h"
#include "core/base/text.h"
#include "core/control/server.h"
#include "ingest/intake.h"

/* A commit costs much the same for one message as for hundreds, so they are spaced a little. */
enum { COMMIT_SPACING_US = 10000, RETRY_US = 500000, IDLE_US = 500000 };

struct ingest {
    struct clock clock;
    struct intake intake;
    struct inbox inbox;
    struct mqtt *mqtt;
    struct control_server *control;
    int64_t commit_us; /* not before this, on the monotonic clock */
    bool failing;
    struct error failure;
};

static json_t *answer_status(void *context, json_t *arguments, struct error *err)
{
    const struct ingest *ingest = context;
    const int64_t *totals = ingest->intake.totals;
    const char *problem = ingest->failing ? ingest->failure.message : mqtt_problem(ingest->mqtt);

    (void)arguments;
    (void)err;
    return json_pack("{s:b, s:s*, s:I, s:I, s:I}", "ready", !problem, "problem", problem, "stored",
                     (json_int_t)totals[OUTCOME_STORED], "duplicates",
                     (json_int_t)totals[OUTCOME_DUPLICATE], "rejected",
                     (json_int_t)totals[OUTCOME_REJECTED]);
}

static const struct control_command COMMANDS[] = {
    { "status", answer_status },
    { 0 },
};

static void receive(void *context, const struct mqtt_message *message)
{
    inbox_add(context, message);
}

static void commit(struct ingest *ingest)
{
    bool was_failing = ingest->failing;

    ingest->commit_us = monotonic_us() + COMMIT_SPACING_US;
    ingest->failing = !intake_store(&ingest->intake, &ingest->inbox, clock_now_ms(&ingest->clock),
                                    &ingest->failure);
    if (ingest->failing) {
        ingest->commit_us = monotonic_us() + RETRY_US;
    } else {
        inbox_clear(&ingest->inbox);
    }
    if (ingest->failing && !was_failing) {
        log_error("%s; nothing is acknowledged until it can be stored", ingest->failure.message);
    } else if (was_failing && !ingest->failing) {
        log_info("storing again");
    }
}

static bool is_commit_due(const struct ingest *ingest)
{
    bool is_urgent = inbox_is_full(&ingest->inbox) && !ingest->failing;

    return ingest->inbox.count > 0 && (is_urgent || monotonic_us() >= ingest->commit_us);
}

static void wait_for_work(struct ingest *ingest)
{
    struct pollfd watched[] = { { control_fd(ingest->control), POLLIN, 0 },
                                mqtt_pollfd(ingest->mqtt) };

    /* While messages wait for their commit, more gather in the socket without waking us. */
    if (ingest->inbox.count > 0) {
        loop_wait(watched, 1, ingest->commit_us - monotonic_us());
    } else {
        loop_wait(watched, COUNT_OF(watched), IDLE_US);
    }
    if (watched[0].revents) {
        control_serve(ingest->control);
    }
}

static void run(struct ingest *ingest)
{
    while (!loop_stopping()) {
        wait_for_work(ingest);
        while (!inbox_is_full(&ingest->inbox) && mqtt_read(ingest->mqtt)) {
            /* into the inbox */
        }
        if (is_commit_due(ingest)) {
            commit(ingest);
        }
        /* The broker forgets what we acknowledge, so we say nothing until all is on disk. */
        if (ingest->inbox.count == 0) {
            mqtt_write(ingest->mqtt);
        }
    }
}

static bool serve(struct ingest *ingest, const struct mqtt_broker *broker, struct error *err)
{
    ingest->control = control_listen(DATA_INGEST_SOCKET, COMMANDS, ingest, err);
    if (!ingest->control) {
        return false;
    }
    char *subscription = text_format("%s/telemetry/#", ingest->intake.topic_prefix);
    ingest->mqtt = mqtt_open(&(struct mqtt_config){
        .broker = *broker,
        .subscription = subscription,
        .keep_session = true,
        .receive = receive,
        .context = &ingest->inbox,
    });
    run(ingest);
    mqtt_close(ingest->mqtt);
    control_close(ingest->control);
    inbox_free(&ingest->inbox);
    free(subscription);
    return true;
}

int main(int argc, char **argv)
{
    struct ingest ingest = { .intake.topic_prefix = TOPIC_DEFAULT_PREFIX };
    struct mqtt_broker broker = MQTT_LOCAL_BROKER("bandada-ingest");
    const char *data = NULL;
    const char *clock = NULL;
    const struct option_row rows[] = {
        DATA_OPTION(data),
        MQTT_OPTIONS(broker, ingest.intake.topic_prefix),
        CLOCK_OPTION(clock),
    };
    const struct program_usage usage = {
        "bandada-ingest",
        "Stores the telemetry that drones and sensors publish over MQTT.",
        rows,
        COUNT_OF(rows),
    };
    struct error err;

    options_parse(&usage, argc, argv);
    loop_catch_signals();
    bool ok = clock_open(&ingest.clock, clock, &err) && data_folder_enter(data, &err) &&
              data_folder_claim(usage.name, &err) && intake_open(&ingest.intake, &err) &&
              serve(&ingest, &broker, &err);
    intake_close(&ingest.intake);
    return program_status(ok, &err);
}
