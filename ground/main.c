#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/log.h"
#include "core/base/loop.h"
#include "core/base/memory.h"
#include "core/base/secret.h"
#include "core/base/text.h"
#include "core/config/data_folder.h"
#include "core/config/options.h"
#include "core/flight/heights.h"
#include "core/ipc/server.h"
#include "core/mesh/radio.h"
#include "core/mqtt/client.h"
#include "ground/assign/policy/process.h"
#include "ground/ground.h"
#include "ground/radio/teleop_client.h"
#include "sql/access/audit.h"

enum { DATABASE_PATIENCE_MS = 250, MAX_REQUEST_BYTES = 1 << 20, MAX_PACKETS_A_TURN = 64 };
enum { REVIEW_PERIOD_MS = 1000 };

struct station {
    struct ground_config config;
    struct settings settings;
    struct clock clock;
    struct radio radio;
    struct ground *ground;
    struct mqtt *mqtt;
    struct ipc_server *control;
    struct policy_process planner;
    struct remote remote;
    int64_t review_ms;
};

static int64_t now_ms(const struct station *station)
{
    return clock_now_ms(&station->clock);
}

static json_t *answer_status(void *context, json_t *arguments, struct error *err)
{
    const struct station *station = context;
    const char *problem = ground_problem(station->ground);
    const struct channel *radio = &station->radio.channel;
    struct mesh_counts counts = ground_radio_counts(station->ground);

    (void)arguments;
    (void)err;
    problem = problem ? problem : mqtt_problem(station->mqtt);
    problem =
        problem || radio->kind == CHANNEL_NONE || radio->fd >= 0 ? problem : radio->problem.message;
    return json_pack("{s:b, s:s*, s:{s:I, s:I, s:I}}", "ready", !problem, "problem", problem,
                     "radio", "accepted", (json_int_t)counts.accepted, "garbage",
                     (json_int_t)counts.garbage, "stale", (json_int_t)counts.stale);
}

static json_t *answer_fleet(void *context, json_t *arguments, struct error *err)
{
    const struct station *station = context;

    (void)arguments;
    (void)err;
    return ground_fleet(station->ground);
}

static json_t *answer_request(void *context, json_t *arguments, struct error *err)
{
    struct station *station = context;

    return ground_request(station->ground, now_ms(station), arguments, err);
}

/* It is stored before it is answered, so that a restart does not undo it. */
static json_t *answer_command(void *context, json_t *arguments, struct error *err)
{
    struct station *station = context;
    json_t *answer = ground_command(station->ground, now_ms(station), arguments, err);

    ground_decide(station->ground, now_ms(station));
    return answer;
}

static json_t *answer_move(void *context, json_t *arguments, struct error *err)
{
    struct station *station = context;
    json_t *fleet = ground_fleet(station->ground);
    json_t *answer = remote_move(&station->remote, arguments, fleet, err);

    json_decref(fleet);
    return answer;
}

static const struct ipc_command COMMANDS[] = {
    { "move", answer_move },       { "status", answer_status },   { "fleet", answer_fleet },
    { "request", answer_request }, { "command", answer_command }, { 0 },
};

static void publish(void *context, const char *topic, const char *payload)
{
    const struct station *station = context;

    mqtt_publish(station->mqtt, topic, payload);
}

static void publish_refusal(struct station *station, const char *asked_on, json_t *request,
                            const struct error *err)
{
    json_t *refusal = json_pack("{s:o, s:O*}", "error", json_from_error(err), "request", request);
    char *topic = text_format("%s/refused", asked_on);
    char *text = json_to_text(refusal);

    log_warning("a request over MQTT is refused: %s", err->message);
    publish(station, topic, text);
    free(text);
    free(topic);
    json_decref(refusal);
}

static json_t *read_request(const struct settings *settings, const struct mqtt_message *message,
                            struct error *err)
{
    if (settings->mqtt_host && !settings->mqtt_requests) {
        error_set(err, ERROR_FORBIDDEN, "requests_off",
                  "nothing is flown from this broker until the settings have mqtt-requests = true");
    } else if (message->retained) {
        error_set(err, ERROR_INVALID, "retained_request",
                  "a retained request is not flown, since it would be again at every restart");
    } else if (message->length > MAX_REQUEST_BYTES) {
        error_set(err, ERROR_TOO_LARGE, "too_large", "a request has up to %d bytes",
                  MAX_REQUEST_BYTES);
    } else {
        return json_from_text(message->payload, message->length, err);
    }
    return NULL;
}

/* The broker does not say who has published. What comes over the socket is audited by its sender.
 */
static void audit_request(struct station *station, const char *topic, const json_t *request,
                          const char *refusal)
{
    char *text = json_to_text(request);

    audit_add(station->config.fleet, &(struct audit_entry){ "MQTT", NULL, topic, text, refusal });
    free(text);
}

static void receive_request(void *context, const struct mqtt_message *message)
{
    struct station *station = context;
    const char *leaf = strrchr(message->topic, '/') + 1;
    bool is_command = strcmp(leaf, "command") == 0;
    struct error err;

    if (!is_command && strcmp(leaf, "request") != 0) {
        return;
    }
    json_t *request = read_request(&station->settings, message, &err);
    bool ok = request &&
              json_discard((is_command ? answer_command : answer_request)(station, request, &err));
    if (!ok) {
        publish_refusal(station, message->topic, request, &err);
    }
    if (request) {
        audit_request(station, message->topic, request, ok ? NULL : err.message);
    }
    json_decref(request);
}

static void hear_radio(void *context, const uint8_t *datagram, size_t length)
{
    struct station *station = context;

    ground_hear(station->ground, now_ms(station), datagram, length);
}

static void hear_broker(struct station *station)
{
    for (int i = 0; i < MAX_PACKETS_A_TURN && mqtt_read(station->mqtt); i++) {
        /* each request is dealt with as it is read */
    }
}

static void tend_planner(struct station *station)
{
    struct plan_request request;
    struct plan plan = { 0 };

    if (policy_process_collect(&station->planner, monotonic_ms(), &plan)) {
        ground_take_plan(station->ground, now_ms(station), &plan);
        plan_release(&plan);
    }
    if (ground_wants_plan(station->ground, now_ms(station), &request)) {
        plan.failed =
            !policy_process_start(&station->planner, &request, monotonic_ms(), &plan.fault);
        if (plan.failed) {
            ground_take_plan(station->ground, now_ms(station), &plan);
        }
        plan_request_release(&request);
    }
}

static void run(struct station *station)
{
    enum { RADIO, BROKER, CONTROL, PLANNER };

    while (!loop_stopping()) {
        struct pollfd watched[] = {
            [RADIO] = { station->radio.channel.fd, POLLIN, 0 },
            [BROKER] = mqtt_pollfd(station->mqtt),
            [CONTROL] = { ipc_fd(station->control), POLLIN, 0 },
            [PLANNER] = { station->planner.fd, POLLIN, 0 },
        };
        loop_wait(watched, COUNT_OF(watched),
                  clock_wait_us(&station->clock, ground_wake_ms(station->ground, now_ms(station))));
        /* The slot is short, and what follows can wait for the disk. */
        ground_transmit(station->ground, now_ms(station));
        if (watched[RADIO].revents) {
            radio_receive(&station->radio, hear_radio, station);
        }
        radio_tend(&station->radio);
        if (watched[BROKER].revents) {
            hear_broker(station);
        }
        if (watched[CONTROL].revents) {
            ipc_serve(station->control);
        }
        if (mqtt_is_drained(station->mqtt)) {
            ground_all_delivered(station->ground);
        }
        if (monotonic_ms() >= station->review_ms) {
            station->review_ms = monotonic_ms() + REVIEW_PERIOD_MS;
            ground_review_scripts(station->ground);
        }
        remote_tend(&station->remote);
        tend_planner(station);
        ground_decide(station->ground, now_ms(station));
        mqtt_write(station->mqtt);
    }
}

static bool serve(struct station *station, struct error *err)
{
    char *shipped = file_beside_program(SHIPPED_FOLDER "/lua");
    char *subscription = text_format("%s/+", station->config.topic_prefix);

    station->config.scripts = (struct script_folders){ .own = DATA_LUA, .shipped = shipped };
    station->config.mesh.air = (struct mesh_air){ radio_send, &station->radio };
    station->remote.fleet_key = station->config.mesh.key;
    station->config.publisher = (struct ground_publisher){ publish, station };
    station->mqtt = mqtt_open(&(struct mqtt_config){ .settings = &station->settings,
                                                     .subscription = subscription,
                                                     .receive = receive_request,
                                                     .context = station },
                              err);
    station->config.fleet = station->mqtt ? db_open_fleet(DATA_FLEET_DB, err) : NULL;
    station->ground =
        station->config.fleet ? ground_open(&station->config, now_ms(station), err) : NULL;
    station->control =
        station->ground ? ipc_listen(DATA_GROUND_SOCKET, COMMANDS, station, err) : NULL;

    bool ok = station->control && file_make_folder(DATA_LUA "/" SCRIPT_POLICIES, err);
    if (ok) {
        db_set_patience(station->config.fleet, DATABASE_PATIENCE_MS);
        run(station);
    }
    policy_process_cancel(&station->planner);
    remote_close(&station->remote);
    mqtt_close(station->mqtt);
    ipc_close(station->control);
    ground_close(station->ground);
    db_close(station->config.fleet);
    free(subscription);
    free(shipped);
    return ok;
}

static bool join_mesh(struct station *station, struct error *err)
{
    const struct settings *settings = &station->settings;
    struct mesh_config *mesh = &station->config.mesh;

    mesh->schedule = settings->schedule;
    mesh->admits_plain = settings->admit_plain;
    return secret_file_ensure(MESH_KEY_FILE, err) &&
           mesh_key_read(MESH_KEY_FILE, &mesh->key, err) &&
           channel_open(&station->radio.channel, settings->radio, err) &&
           tdma_settle(&mesh->schedule, station->radio.channel.baud, err) &&
           heights_check(&settings->limits, &mesh->schedule, err);
}

int main(int argc, char **argv)
{
    struct station station = { .settings = settings_defaults(), .planner = PLANNER_IDLE };
    struct settings *settings = &station.settings;
    const char *clock = NULL;
    const struct option_row rows[] = {
        settings_flag(settings, "data"),
        settings_flag(settings, "mqtt-host"),
        settings_flag(settings, "mqtt-port"),
        settings_flag(settings, "topic-prefix"),
        settings_flag(settings, "radio"),
        TDMA_OPTIONS(settings->schedule),
        settings_flag(settings, "admit-plain"),
        FLEET_LIMIT_OPTIONS(settings->limits),
        settings_flag(settings, "endurance"),
        settings_flag(settings, "linger"),
        settings_flag(settings, "assign"),
        settings_flag(settings, "autonomy"),
        { "auto-release", OPTION_SWITCH, &station.config.releases_by_itself,
          .help = "release vehicles as soon as they are on the ground; for simulated ones" },
        CLOCK_OPTION(clock),
    };
    const struct program_usage usage = {
        "bandada-ground",
        "Flies missions: asks the Lua policy who goes where, and commands the vehicles.",
        .rows = rows,
        .row_count = COUNT_OF(rows),
    };
    struct error err;

    settings_parse(settings, &usage, argc, argv);
    station.config.topic_prefix = settings->topic_prefix;
    station.config.endurance_s = settings->endurance_s;
    station.config.linger_s = settings->linger_s;
    station.config.policy = settings->assign;
    station.config.autonomy_s = settings->autonomy_s;
    station.config.limits = settings->limits;
    loop_catch_signals();
    bool ok = clock_open(&station.clock, clock, &err) && data_folder_enter(settings->data, &err) &&
              data_folder_claim(usage.name, &err) && join_mesh(&station, &err) &&
              serve(&station, &err);
    return program_status(ok, &err);
}
