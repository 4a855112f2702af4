/* bandada-ground: reads the options, connects the ground to the radio, the broker and the local
 * socket, and runs the event loop. */
#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/job_thread.h"
#include "core/base/log.h"
#include "core/base/loop.h"
#include "core/base/memory.h"
#include "core/base/secret.h"
#include "core/base/text.h"
#include "core/config/data_folder.h"
#include "core/config/options.h"
#include "core/field/client.h"
#include "core/flight/heights.h"
#include "core/ipc/server.h"
#include "core/log/log_thread.h"
#include "core/mqtt/client.h"
#include "ground/assign/policy/process.h"
#include "ground/command_file.h"
#include "ground/ground.h"
#include "ground/mqtt_requests.h"
#include "ground/radio_set.h"
#include "ground/socket_commands.h"

/* A commit that waits for a reader keeps new readers out, so it gives up soon and tries again. */
enum { LOCK_TIMEOUT_MS = 250 };

enum { MAX_PACKETS_PER_LOOP = 64, SCRIPT_REVIEW_PERIOD_MS = 1000, LONGEST_FLUSH_MS = 3000 };

struct station {
    struct ground_config config;
    struct settings settings;
    struct clock clock;
    struct radio_set radios;
    struct job_thread *store_thread;
    struct job_thread *request_thread;
    struct job_thread *log_thread;
    struct job_thread *sync_thread;
    struct command_file command_file;
    struct ground *ground;
    struct mqtt *mqtt;
    struct mqtt_requests mqtt_requests;
    struct socket_commands socket_commands;
    struct ipc_server *socket;
    struct policy_process planners[PLAN_MOST_AT_ONCE];
    struct teleop_client teleop;
    int64_t script_review_ms;
};

static int64_t now_ms(const struct station *station)
{
    return clock_now_ms(&station->clock);
}

static void publish(void *context, const char *topic, const char *payload)
{
    const struct station *station = context;

    mqtt_publish(station->mqtt, topic, payload);
}

static void hear_broker(struct station *station)
{
    for (int i = 0; i < MAX_PACKETS_PER_LOOP && mqtt_read(station->mqtt); i++) {
        /* mqtt_requests_receive deals with each request as it is read. */
    }
}

static void collect_plan(struct station *station, struct policy_process *planner)
{
    int64_t mission_id = planner->mission_id;
    struct plan plan;

    if (policy_process_collect(planner, monotonic_ms(), &plan)) {
        ground_take_plan(station->ground, now_ms(station), mission_id, &plan);
        plan_release(&plan);
    }
}

static void start_plan(struct station *station, struct policy_process *planner)
{
    struct plan_request request;
    struct plan plan = { .failed = true };

    if (ground_wants_plan(station->ground, now_ms(station), &request)) {
        if (!policy_process_start(planner, &request, monotonic_ms(), &plan.fault)) {
            ground_take_plan(station->ground, now_ms(station), request.mission_id, &plan);
        }
        plan_request_release(&request);
    }
}

/* One plan is started at a time, because a fork takes a moment. */
static void run_policies(struct station *station)
{
    struct policy_process *idle = NULL;

    for (size_t i = 0; i < PLAN_MOST_AT_ONCE; i++) {
        collect_plan(station, &station->planners[i]);
        idle = station->planners[i].run.child ? idle : &station->planners[i];
    }
    if (idle) {
        start_plan(station, idle);
    }
}

static void finish_jobs(struct station *station)
{
    ground_set_time(station->ground, now_ms(station));
    job_thread_collect(station->log_thread);
    job_thread_collect(station->sync_thread);
    job_thread_collect(station->request_thread);
    job_thread_collect(station->store_thread);
}

static void run(struct station *station)
{
    enum {
        BROKER,
        SOCKET,
        STORE,
        REQUEST,
        LOG,
        SYNC,
        PLANNERS,
        RADIOS = PLANNERS + PLAN_MOST_AT_ONCE
    };

    while (!loop_stopping()) {
        struct pollfd watched[RADIOS + PAIRS_MOST] = {
            [BROKER] = mqtt_pollfd(station->mqtt),
            [SOCKET] = { ipc_fd(station->socket), POLLIN, 0 },
            [STORE] = { job_thread_fd(station->store_thread), POLLIN, 0 },
            [REQUEST] = { job_thread_fd(station->request_thread), POLLIN, 0 },
            [LOG] = { job_thread_fd(station->log_thread), POLLIN, 0 },
            [SYNC] = { job_thread_fd(station->sync_thread), POLLIN, 0 },
        };
        for (size_t i = 0; i < PLAN_MOST_AT_ONCE; i++) {
            const struct script_process *planner = &station->planners[i].run;
            watched[PLANNERS + i] = (struct pollfd){ planner->child ? planner->fd : -1, POLLIN, 0 };
        }
        radio_set_watch(&station->radios, watched + RADIOS);
        clock_wait(&station->clock, watched, COUNT_OF(watched),
                   ground_wake_ms(station->ground, now_ms(station)));
        /* Transmitting comes first: the slot is short. */
        ground_transmit(station->ground, radio_set_read_clock(&station->radios, &station->clock));
        radio_set_serve(&station->radios, watched + RADIOS, station->ground, &station->clock);
        if (watched[BROKER].revents) {
            hear_broker(station);
        }
        if (watched[SOCKET].revents) {
            ipc_serve(station->socket);
        }
        if (mqtt_is_drained(station->mqtt)) {
            ground_all_delivered(station->ground);
        }
        if (monotonic_ms() >= station->script_review_ms) {
            station->script_review_ms = monotonic_ms() + SCRIPT_REVIEW_PERIOD_MS;
            ground_review_scripts(station->ground);
        }
        teleop_client_drop_idle(&station->teleop);
        if (watched[STORE].revents || watched[REQUEST].revents || watched[LOG].revents ||
            watched[SYNC].revents) {
            finish_jobs(station);
        }
        run_policies(station);
        ground_decide(station->ground, now_ms(station));
        mqtt_write(station->mqtt);
    }
}

/* Returns false if a thread is still waiting for the disk. */
static bool flush(struct station *station)
{
    int64_t deadline_ms = monotonic_ms() + LONGEST_FLUSH_MS;

    while (!ground_flush(station->ground, now_ms(station))) {
        struct pollfd watched[] = { { job_thread_fd(station->store_thread), POLLIN, 0 },
                                    { job_thread_fd(station->log_thread), POLLIN, 0 },
                                    { job_thread_fd(station->sync_thread), POLLIN, 0 } };
        int64_t left_ms = deadline_ms - monotonic_ms();
        if (left_ms <= 0) {
            return false;
        }
        poll(watched, COUNT_OF(watched), (int)left_ms);
        finish_jobs(station);
    }
    return true;
}

static struct ground *open_ground(struct station *station, struct error *err)
{
    struct ground_config *config = &station->config;

    if (!(config->db = db_open_fleet(DATA_FLEET_DB, err)) ||
        !(station->store_thread = job_thread_start(err)) ||
        !(station->request_thread = job_thread_start(err)) ||
        !(station->log_thread = job_thread_start(err)) ||
        !(station->sync_thread = job_thread_start(err))) {
        return NULL;
    }
    config->history_path = DATA_TELEMETRY_DB;
    config->store_runner = job_thread_runner(station->store_thread);
    config->request_runner = job_thread_runner(station->request_thread);
    config->command_log = command_file_open(&station->command_file);
    config->command_log_runner = job_thread_runner(station->log_thread);
    config->command_sync_runner = job_thread_runner(station->sync_thread);
    config->clock_rate = station->clock.simulated ? station->clock.rate : 1;
    return ground_open(config, now_ms(station), err);
}

static void close_ground(struct station *station)
{
    if (station->ground && !flush(station)) {
        /* The thread still uses the ground, so nothing can be freed. SQLite rolls its work back. */
        log_error("the disk is stuck, so the ground stops without storing its latest decisions");
        exit(EXIT_FAILURE);
    }
    job_thread_stop(station->request_thread); /* Its job uses the ground, and is never stuck. */
    ground_close(station->ground);
    job_thread_stop(station->log_thread);
    job_thread_stop(station->sync_thread);
    job_thread_stop(station->store_thread);
    command_file_close(&station->command_file);
    db_close(station->config.db);
}

static bool serve(struct station *station, struct error *err)
{
    char *shipped = file_beside_program(SHIPPED_FOLDER "/lua");
    char *subscription = text_format("%s/+", station->config.topic_prefix);

    station->config.scripts = (struct script_folders){ .own = DATA_LUA, .shipped = shipped };
    station->teleop.fleet_key = station->config.mesh.key;
    station->config.publisher = (struct ground_publisher){ publish, station };
    station->mqtt = mqtt_open(&(struct mqtt_config){ .settings = &station->settings,
                                                     .subscription = subscription,
                                                     .receive = mqtt_requests_receive,
                                                     .context = &station->mqtt_requests },
                              err);
    station->ground = station->mqtt ? open_ground(station, err) : NULL;
    station->mqtt_requests = (struct mqtt_requests){ &station->settings, &station->clock,
                                                     station->mqtt, station->ground };
    station->socket_commands =
        (struct socket_commands){ &station->clock, &station->radios, station->mqtt,
                                  station->ground, &station->teleop, station->store_thread };
    station->socket =
        station->ground ? socket_commands_listen(&station->socket_commands, DATA_GROUND_SOCKET, err)
                        : NULL;

    bool ok = station->socket && file_make_folder(DATA_LUA "/" SCRIPT_POLICIES, err);
    if (ok) {
        db_set_lock_timeout(station->config.db, LOCK_TIMEOUT_MS);
        run(station);
    }
    for (size_t i = 0; i < PLAN_MOST_AT_ONCE; i++) {
        policy_process_cancel(&station->planners[i]);
    }
    teleop_client_close(&station->teleop);
    close_ground(station);
    mqtt_close(station->mqtt);
    ipc_close(station->socket);
    free(subscription);
    free(shipped);
    return ok;
}

static bool join_mesh(struct station *station, struct error *err)
{
    const struct settings *settings = &station->settings;
    struct mesh_config *mesh = &station->config.mesh;

    mesh->schedule = settings->schedule;
    mesh->admits_original_schema = settings->admit_plain;
    return secret_file_ensure(MESH_KEY_FILE, err) &&
           mesh_key_read(MESH_KEY_FILE, &mesh->key, err) &&
           radio_set_open(&station->radios, settings->radio, &station->config, err) &&
           heights_check(&settings->limits, &mesh->schedule, err);
}

int main(int argc, char **argv)
{
    struct station station = {
        .settings = settings_defaults(),
        .command_file.fd = -1,
    };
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
        settings_flag(settings, "emergency-landings"),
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
    station.config.field = field_client_source();
    station.config.limits = settings->limits;
    station.config.needs_known_ground = !clock; /* Only a simulation has a clock file. */
    loop_catch_signals();
    bool ok = log_thread_start(&err) && clock_open(&station.clock, clock, &err) &&
              data_folder_enter(settings->data, &err) && data_folder_claim(usage.name, &err) &&
              join_mesh(&station, &err) && serve(&station, &err);
    return program_status(ok, &err);
}
