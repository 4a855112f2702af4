/* bandada-ingest: reads telemetry from the broker, stores it in batches, and acknowledges each
 * batch after its commit. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/log.h"
#include "core/base/loop.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/config/data_folder.h"
#include "core/config/options.h"
#include "core/ipc/server.h"
#include "ingest/jobs.h"
#include "ingest/session.h"
#include "sql/telemetry/magnitude_index.h"
#include "sql/telemetry/pruning.h"

/* A commit writes at least one page for each stream in it, however few messages the stream has. So
 * commits are spaced out: by MIN_SPACING_US, plus SPACING_PER_MESSAGE_US for each message in the
 * last batch. Under heavy load the spacing grows until the inbox fills. A pause of LULL_US in the
 * messages ends the wait, because nothing more would share the commit. */
enum { MIN_SPACING_US = 5000, SPACING_PER_MESSAGE_US = 60, MAX_SPACING_US = 250000 };
enum { LULL_US = 25000 };

enum { RETRY_US = 500000, IDLE_US = 200000, PRUNING_PERIOD_US = 1000000, QUIET_US = 1000000 };

enum { MS_PER_DAY = 24 * 60 * 60 * 1000 };

struct ingest {
    struct intake intake; /* must be first: the jobs cast their context to struct intake */
    struct inbox inbox;
    struct mqtt *mqtt; /* NULL when offline */
    struct session session;
    struct ipc_server *control;
    int64_t commit_us; /* when the next commit is due; these times are monotonic */
    int64_t prune_us;
    int64_t read_us;
    int64_t heard_us;
    bool is_trimmed;   /* done once after starting, in case the limits were lowered */
    bool is_indexed;   /* no sample of format 1 is missing from the index of magnitudes */
    bool is_caught_up; /* the broker has no backlog, so a message that arrives was just sent */
    bool failing;
    struct error failure;
};

static json_t *answer_status(void *context, json_t *arguments, struct error *err)
{
    const struct ingest *ingest = context;
    const char *problem = ingest->mqtt ? mqtt_problem(ingest->mqtt) : NULL;
    json_t *status = intake_counts_to_json(&ingest->intake.total);

    (void)arguments;
    (void)err;
    problem = ingest->failing ? ingest->failure.message : problem;
    json_object_update_new(status, json_pack("{s:b, s:s*}", "ready", !problem, "problem", problem));
    json_attach(status, "topicPrefix", json_string(ingest->intake.settings.topic_prefix));
    session_describe(&ingest->session, clock_now_ms(&ingest->intake.clock), status);
    return status;
}

static json_t *answer_online(void *context, json_t *arguments, struct error *err)
{
    const struct intake *intake = context;

    (void)arguments;
    (void)err;
    return presence_list(&intake->presence, clock_now_ms(&intake->clock));
}

static const struct ipc_command COMMANDS[] = {
    { "status", .answer = answer_status },
    { "online", .answer = answer_online },
    { "import", .answer = jobs_import },
    { "replay_rejects", .answer = jobs_replay_rejects },
    { "delete_rejects", .answer = jobs_delete_rejects },
    { "change_task", .answer = jobs_change_task },
    { "delete_task", .answer = jobs_delete_task },
    { "delete_mission", .answer = jobs_delete_mission },
    { 0 },
};

static void receive(void *context, const struct mqtt_message *message)
{
    struct ingest *ingest = context;

    inbox_add(&ingest->inbox, message, ingest->is_caught_up ? AGE_FRESH : AGE_QUEUED);
}

static void note_connection(void *context, bool is_resumed)
{
    struct ingest *ingest = context;

    session_note_connection(&ingest->session, is_resumed, clock_now_ms(&ingest->intake.clock));
}

static void commit(struct ingest *ingest)
{
    bool was_failing = ingest->failing;
    int64_t spacing_us = MIN_SPACING_US + SPACING_PER_MESSAGE_US * (int64_t)ingest->inbox.count;

    ingest->commit_us =
        monotonic_us() + (spacing_us < MAX_SPACING_US ? spacing_us : MAX_SPACING_US);
    ingest->failing = !intake_store(&ingest->intake, &ingest->inbox, &ingest->failure);
    if (ingest->failing) {
        ingest->commit_us = monotonic_us() + RETRY_US;
    } else {
        inbox_clear(&ingest->inbox);
        session_note_messages(&ingest->session);
    }
    if (ingest->failing && !was_failing) {
        log_error("%s; nothing is acknowledged until it can be stored", ingest->failure.message);
    } else if (was_failing && !ingest->failing) {
        log_info("messages are being stored again");
    }
}

static bool is_commit_due(const struct ingest *ingest)
{
    bool is_lull = ingest->read_us - ingest->heard_us >= LULL_US;
    bool is_urgent = (inbox_is_full(&ingest->inbox) || is_lull) && !ingest->failing;

    return ingest->inbox.count > 0 && (is_urgent || monotonic_us() >= ingest->commit_us);
}

static void prune(struct ingest *ingest)
{
    struct intake *intake = &ingest->intake;
    int64_t kept_ms = intake->settings.retention_days * MS_PER_DAY;
    const struct retention retention = {
        .oldest_ms = kept_ms ? clock_now_ms(&intake->clock) - kept_ms : 0,
        .max_bytes = intake_max_bytes(intake),
    };
    struct error err;
    bool worked = false;

    /* A failure here is not logged, because the same cause makes the commits fail, and they log
     * it. */
    ingest->is_trimmed = ingest->is_trimmed || intake_trim(intake, &err);
    bool more =
        ingest->is_trimmed && pruning_step(intake->telemetry, &retention, &worked, &err) && worked;
    if (!more && !ingest->is_indexed) {
        more = magnitude_index_catch_up(intake->telemetry, &ingest->is_indexed, &err);
    }
    ingest->prune_us = monotonic_us() + (more ? 0 : PRUNING_PERIOD_US);
    if (worked) {
        recorder_forget_streams(intake->recorder);
    } else if (!more && monotonic_us() - ingest->commit_us >= QUIET_US) {
        db_truncate_log(intake->telemetry, &err);
    }
    if (!more) {
        jobs_sweep_deleted_missions(intake);
    }
}

static void wait_for_work(struct ingest *ingest)
{
    struct pollfd watched[] = { { ipc_fd(ingest->control), POLLIN, 0 }, { .fd = -1 } };
    bool has_batch = ingest->inbox.count > 0;
    int64_t wait_us = has_batch && !ingest->failing ? MIN_SPACING_US : IDLE_US;
    int64_t until_pruning_us = ingest->prune_us - monotonic_us();

    /* While a batch waits for its commit, the broker's socket is not watched, so new messages
     * collect there without waking us. */
    if (ingest->mqtt && !has_batch) {
        watched[1] = mqtt_pollfd(ingest->mqtt);
    }
    loop_wait(watched, COUNT_OF(watched), until_pruning_us < wait_us ? until_pruning_us : wait_us);
    if (watched[0].revents) {
        ipc_serve(ingest->control);
    }
}

static void exchange_with_broker(struct ingest *ingest)
{
    struct inbox *inbox = &ingest->inbox;
    size_t count_before = inbox->count;
    bool is_keeping_up = !mqtt_problem(ingest->mqtt) && !ingest->failing &&
                         monotonic_us() - ingest->read_us < QUIET_US;

    ingest->is_caught_up &= is_keeping_up;
    while (!inbox_is_full(inbox) && mqtt_read(ingest->mqtt)) {
        /* each message goes to receive() */
    }
    /* The broker confirms our subscription after the messages that it had queued. So once we are
     * subscribed and have read everything, the backlog is over. */
    ingest->is_caught_up |=
        !mqtt_problem(ingest->mqtt) && !ingest->failing && !inbox_is_full(inbox);
    ingest->read_us = monotonic_us();
    ingest->heard_us = inbox->count > count_before ? ingest->read_us : ingest->heard_us;
    if (is_commit_due(ingest)) {
        commit(ingest);
    }
    /* The broker discards a message once we acknowledge it, so nothing is sent to the broker until
     * every message is on disk. */
    if (ingest->inbox.count == 0) {
        mqtt_write(ingest->mqtt);
    }
}

static void run(struct ingest *ingest)
{
    while (!loop_stopping()) {
        wait_for_work(ingest);
        if (ingest->mqtt) {
            exchange_with_broker(ingest);
        }
        if (monotonic_us() >= ingest->prune_us) {
            prune(ingest);
        }
    }
    /* Commit what is left before stopping, because the broker does not resend messages of QoS 0. */
    if (ingest->inbox.count > 0) {
        ingest->commit_us = 0;
        exchange_with_broker(ingest);
    }
}

/* Stores our topic filter in DATA_SUBSCRIPTION. The broker keeps a subscription after topic-prefix
 * changes, so a different old filter is left in `former` to be cancelled. Otherwise `former` is
 * empty. */
static void note_subscription(const char *subscription, struct buffer *former)
{
    struct error err;

    if (file_read(DATA_SUBSCRIPTION, BUFSIZ, former, &err) &&
        strcmp(former->data, subscription) == 0) {
        former->length = 0;
    } else if (!file_replace(DATA_SUBSCRIPTION, subscription, &err)) {
        log_warning("%s", err.message);
    }
}

static bool serve(struct ingest *ingest, bool offline, struct error *err)
{
    ingest->control = ipc_listen(DATA_INGEST_SOCKET, COMMANDS, ingest, err);
    if (!ingest->control) {
        return false;
    }
    char *subscription = text_format("%s/telemetry/#", ingest->intake.settings.topic_prefix);
    struct buffer former = { 0 };
    if (!offline) {
        note_subscription(subscription, &former);
        session_open(&ingest->session, &ingest->intake.settings);
    }
    const struct mqtt_config config = {
        .settings = &ingest->intake.settings,
        .subscription = subscription,
        .former_subscription = former.length ? former.data : NULL,
        .keep_session = true,
        .receive = receive,
        .connected = note_connection,
        .context = ingest,
    };

    ingest->mqtt = offline ? NULL : mqtt_open(&config, err);
    bool ok = offline || ingest->mqtt;
    if (ok) {
        run(ingest);
    }
    mqtt_close(ingest->mqtt);
    session_close(&ingest->session);
    ipc_close(ingest->control);
    inbox_free(&ingest->inbox);
    buffer_free(&former);
    free(subscription);
    return ok;
}

int main(int argc, char **argv)
{
    struct ingest ingest = { .intake.settings = settings_defaults() };
    struct settings *settings = &ingest.intake.settings;
    const char *clock = NULL;
    bool offline = false;
    const struct option_row rows[] = {
        settings_flag(settings, "data"),
        settings_flag(settings, "mqtt-host"),
        settings_flag(settings, "mqtt-port"),
        settings_flag(settings, "client-id"),
        settings_flag(settings, "topic-prefix"),
        settings_flag(settings, "auto-register"),
        settings_flag(settings, "retention-days"),
        settings_flag(settings, "retention-mb"),
        { "offline", OPTION_SWITCH, &offline,
          .help = "do not connect to a broker; only store imports" },
        CLOCK_OPTION(clock),
    };
    const struct program_usage usage = {
        "bandada-ingest",
        "Stores the telemetry that drones and sensors publish over MQTT.",
        .rows = rows,
        .row_count = COUNT_OF(rows),
    };
    struct error err;

    settings_parse(settings, &usage, argc, argv);
    loop_catch_signals();
    bool ok = clock_open(&ingest.intake.clock, clock, &err) &&
              data_folder_enter(settings->data, &err) && data_folder_claim(usage.name, &err) &&
              intake_open(&ingest.intake, &err) && serve(&ingest, offline, &err);
    intake_close(&ingest.intake);
    return program_status(ok, &err);
}
