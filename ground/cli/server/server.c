#include "ground/cli/server/server.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/log.h"
#include "core/base/loop.h"
#include "core/base/text.h"
#include "core/mqtt/login.h"
#include "ground/cli/server/broker_files.h"
#include "ground/cli/server/first_admin.h"
#include "ground/cli/server/nginx_files.h"
#include "ground/cli/server/orphans.h"
#include "ground/cli/server/ports.h"
#include "ground/cli/server/probe.h"

enum { STATUS_TIMEOUT_MS = 1000, BROKER_SAVE_LIMIT_MS = 25000 };
enum { START_LIMIT_MS = 60000, START_POLL_US = 20000, SUPERVISE_PERIOD_US = 100000 };

enum { DEFAULT_HTTP_PORT = 8080 };

struct server server_defaults(void)
{
    return (struct server){ .settings = settings_defaults(), .http_port = DEFAULT_HTTP_PORT };
}

static bool has_private_broker(const struct server *server)
{
    return !server->settings.mqtt_host;
}

void server_check_options(struct server *server, const char *command)
{
    server->settings.mqtt_port = mqtt_port(&server->settings);
    if (server->settings.no_auth && server->settings.broker_listen) {
        options_refuse(command,
                       "--no-auth is only for local use, but " SETTINGS_FILE " sets broker-listen");
    }
    if (!server->no_ui && server->http_port && server->http_port == server->settings.mqtt_port) {
        options_refuse(command, "--http-port and --mqtt-port are both %" PRId64, server->http_port);
    }
}

static json_t *answer_children(void *context, json_t *arguments, struct error *err)
{
    const struct server *server = context;

    (void)arguments;
    (void)err;
    return supervisor_describe(&server->supervisor);
}

static bool reload_broker(struct server *server, struct error *err)
{
    if (!has_private_broker(server) || server->settings.no_auth) {
        return true;
    }
    bool ok = broker_files_write_access(&server->settings, err);
    if (ok) {
        supervisor_signal(&server->supervisor, "broker", SIGHUP);
    }
    server->is_access_stale = !ok;
    return ok;
}

static json_t *answer_reload_broker(void *context, json_t *arguments, struct error *err)
{
    struct error why;

    (void)arguments;
    if (!reload_broker(context, &why)) {
        error_set(
            err, why.kind, why.code,
            "the change is stored, but the broker will not know of it until this is fixed: %s",
            why.message);
        return NULL;
    }
    return json_true();
}

static const struct ipc_command COMMANDS[] = {
    { "children", .answer = answer_children },
    { "reload_broker", .answer = answer_reload_broker },
    { 0 },
};

static void wait_and_answer(struct server *server, int64_t wait_us)
{
    struct pollfd watched = { server->control ? ipc_fd(server->control) : -1, POLLIN, 0 };

    loop_wait(&watched, 1, wait_us);
    if (watched.revents) {
        ipc_serve(server->control);
    }
}

static bool check_ports(struct server *server, struct error *err)
{
    return (server->no_ui || ports_check_or_pick_tcp(&server->http_port, "--http-port", err)) &&
           (!has_private_broker(server) ||
            ports_check_or_pick_tcp(&server->settings.mqtt_port, "--mqtt-port", err));
}

static bool take_folder(const struct server *server, struct error *err)
{
    return data_folder_enter(server->settings.data, err) && data_folder_claim("bandada", err) &&
           orphans_end_all(err) && file_make_folder(DATA_LOG, err);
}

bool server_prepare(struct server *server, struct error *err)
{
    loop_catch_signals();
    /* An orphan of an existing folder may hold a port. A new folder is created only if the ports
     * are free. */
    if (access(server->settings.data, F_OK) == 0) {
        return take_folder(server, err) && check_ports(server, err);
    }
    return check_ports(server, err) && take_folder(server, err);
}

bool server_keep_waiting(struct server *server, const char *what, int64_t since_ms,
                         struct error *err)
{
    wait_and_answer(server, START_POLL_US);
    if (loop_stopping()) {
        return FAIL(err, ERROR_UNAVAILABLE, "stopped", "stopped while waiting for %s", what);
    }
    if (monotonic_ms() - since_ms > START_LIMIT_MS) {
        return FAIL(err, ERROR_UNAVAILABLE, "start_failed",
                    "no answer from %s within %d s; see %s/" DATA_LOG, what, START_LIMIT_MS / 1000,
                    server->settings.data);
    }
    return supervisor_all_running(&server->supervisor, err);
}

struct child *server_add_program(struct server *server, const char *name, const char *program)
{
    char *path = file_beside_program(program);
    struct child *child = supervisor_add(&server->supervisor, name, path);

    if (server->clock_file) {
        child_option(child, "--clock", "%s", server->clock_file);
    }
    free(path);
    return child;
}

static bool start_broker(struct server *server, struct error *err)
{
    struct child *broker = supervisor_add(&server->supervisor, "broker", "mosquitto");

    child_option(broker, "-c", BROKER_CONF);
    broker->stop_grace_ms = BROKER_SAVE_LIMIT_MS;
    if (!broker_files_write_all(&server->settings, err)) {
        return false;
    }
    server->broker = broker;
    queue_room_mend_save();
    queue_room_reserve(&server->queue_room);
    return child_start(broker, err);
}

/* The child reads the settings file itself, so it is passed only the settings that our own flags
 * may have changed. */
static struct child *add_broker_client(struct server *server, const char *name, const char *program)
{
    struct child *child = server_add_program(server, name, program);

    child_option(child, "--data", ".");
    if (server->settings.mqtt_host) {
        child_option(child, "--mqtt-host", "%s", server->settings.mqtt_host);
    }
    child_option(child, "--mqtt-port", "%" PRId64, server->settings.mqtt_port);
    child_option(child, "--topic-prefix", "%s", server->settings.topic_prefix);
    return child;
}

static bool start_ingest(struct server *server, struct error *err)
{
    const struct settings *settings = &server->settings;
    struct child *ingest = add_broker_client(server, "ingest", "bandada-ingest");

    child_option(ingest, "--client-id", "%s", settings->client_id);
    child_option(ingest, "--retention-days", "%" PRId64, settings->retention_days);
    child_option(ingest, "--retention-mb", "%" PRId64, settings->retention_mb);
    child_argument(ingest, settings->auto_register ? "--auto-register" : "--auto-register=false");
    return child_start(ingest, err);
}

static bool start_field(struct server *server, struct error *err)
{
    struct child *field = add_broker_client(server, "field", "bandada-field");

    child_option(field, "--field-model", "%s", server->settings.field_model);
    return child_start(field, err);
}

void server_pass_fleet_settings(const struct server *server, struct child *child)
{
    const struct settings *settings = &server->settings;

    child_option(child, "--slots", "%" PRId64, settings->schedule.slot_count);
    child_option(child, "--slot-ms", "%" PRId64, settings->schedule.slot_ms);
    child_option(child, "--guard-ms", "%" PRId64, settings->schedule.guard_ms);
    child_option(child, "--slot-bytes", "%" PRId64, settings->schedule.slot_bytes);
    child_option(child, "--ceiling", "%g", settings->limits.ceiling_m);
    child_option(child, "--ground-clearance", "%g", settings->limits.ground_clearance_m);
    child_option(child, "--reserve", "%g", settings->limits.reserve_pct);
    child_option(child, "--layer-spacing", "%" PRId64, settings->limits.layer_spacing_m);
    child_option(child, "--shared-top", "%g", settings->limits.shared_top_m);
    child_argument(child,
                   settings->limits.shares_heights ? "--share-heights" : "--share-heights=false");
}

static bool start_ground(struct server *server, struct error *err)
{
    struct child *ground = add_broker_client(server, "ground", "bandada-ground");

    if (server->settings.radio) {
        child_option(ground, "--radio", "%s", server->settings.radio);
    }
    server_pass_fleet_settings(server, ground);
    if (server->settings.limits.allows_emergency_landings) {
        child_argument(ground, "--emergency-landings");
    }
    if (server->settings.assign) {
        child_option(ground, "--assign", "%s", server->settings.assign);
    }
    if (server->clock_file) {
        child_argument(ground, "--auto-release");
    }
    return child_start(ground, err);
}

static bool start_fcgi(struct server *server, struct error *err)
{
    struct child *fcgi = server_add_program(server, "fcgi", "bandada-fcgi");

    child_option(fcgi, "--data", ".");
    if (server->settings.no_auth) {
        child_argument(fcgi, "--no-auth");
    }
    return child_start(fcgi, err);
}

static bool start_nginx(struct server *server, struct error *err)
{
    struct child *nginx = supervisor_add(&server->supervisor, "nginx", "nginx");

    child_option(nginx, "-p", "./");
    child_option(nginx, "-c", NGINX_CONF);
    child_option(nginx, "-e", "stderr");
    return nginx_files_write_private(server->http_port, server->settings.tile_url, err) &&
           child_start(nginx, err);
}

static bool broker_answers(const struct server *server)
{
    return probe_tcp(server->settings.mqtt_port);
}

static bool ingest_answers(const struct server *server)
{
    /* An external broker may be down, which must not stop the start. /health reports it. */
    return has_private_broker(server) ? probe_daemon(&IPC_INGEST)
                                      : probe_socket(DATA_INGEST_SOCKET);
}

static bool field_answers(const struct server *server)
{
    (void)server;
    return probe_socket(DATA_FIELD_SOCKET);
}

static bool ground_answers(const struct server *server)
{
    /* A real radio may also be plugged in later, so the ground need not be ready yet. */
    return has_private_broker(server) && (server->clock_file || !server->settings.radio)
               ? probe_daemon(&IPC_GROUND)
               : probe_socket(DATA_GROUND_SOCKET);
}

static bool fcgi_answers(const struct server *server)
{
    (void)server;
    return probe_socket(DATA_FCGI_SOCKET);
}

static bool nginx_answers(const struct server *server)
{
    return probe_http(server->http_port);
}

static bool start_and_wait(struct server *server, const char *name,
                           bool (*start)(struct server *server, struct error *err),
                           bool (*answers)(const struct server *server), struct error *err)
{
    int64_t since_ms = monotonic_ms();
    bool ok = start(server, err);

    while (ok && !answers(server)) {
        ok = server_keep_waiting(server, name, since_ms, err);
    }
    return ok;
}

/* Ingest starts before the ground, so that it has subscribed before the ground publishes
 * anything. */
bool server_start(struct server *server, struct error *err)
{
    bool is_private = has_private_broker(server);

    supervisor_extend_path();
    if ((is_private && !start_and_wait(server, "mosquitto", start_broker, broker_answers, err)) ||
        !start_and_wait(server, "bandada-ingest", start_ingest, ingest_answers, err)) {
        return false;
    }
    /* SIGUSR1 makes the broker save ingest's session. If the broker crashed before saving the
     * session, it would queue nothing for ingest afterwards. */
    supervisor_signal(&server->supervisor, "broker", SIGUSR1);
    if (server->settings.no_ground) {
        /* A socket left by an earlier crash would make /health report a missing ground. */
        unlink(DATA_GROUND_SOCKET);
    }
    return start_and_wait(server, "bandada-field", start_field, field_answers, err) &&
           (server->settings.no_ground ||
            start_and_wait(server, "bandada-ground", start_ground, ground_answers, err)) &&
           (server->no_ui ||
            (start_and_wait(server, "bandada-fcgi", start_fcgi, fcgi_answers, err) &&
             start_and_wait(server, "nginx", start_nginx, nginx_answers, err))) &&
           (server->control = ipc_listen(DATA_UP_SOCKET, COMMANDS, server, err)) &&
           reload_broker(server, err); /* tokens may have changed during the start */
}

static void warn_of_ingest_trouble(const char *consequence)
{
    struct error err;
    json_t *status = ipc_call(&IPC_INGEST, "status", NULL, STATUS_TIMEOUT_MS, &err);
    const char *problem = json_string_value(json_object_get(status, "problem"));

    if (problem) {
        log_warning("%s: %s", problem, consequence);
    }
    json_decref(status);
}

void server_announce(struct server *server)
{
    printf("broker:   mqtt://%s:%" PRId64 "\n", mqtt_host(&server->settings),
           server->settings.mqtt_port);
    warn_of_ingest_trouble("nothing is being recorded yet");
    if (!server->settings.no_auth) {
        first_admin_announce(&server->settings, server->no_ui ? 0 : server->http_port);
    }
    if (isatty(STDIN_FILENO)) {
        printf("Ctrl-C stops everything.\n");
    }
    if (server->no_ui) {
        printf("ready: mqtt://%s:%" PRId64 "\n", mqtt_host(&server->settings),
               server->settings.mqtt_port);
    } else {
        printf("ready: http://127.0.0.1:%" PRId64 "/\n", server->http_port);
    }
    fflush(stdout);
}

bool server_supervise(struct server *server)
{
    struct error err;

    wait_and_answer(server, SUPERVISE_PERIOD_US);
    if (loop_stopping()) {
        return false;
    }
    if (server->is_access_stale) {
        reload_broker(server, &err);
    }
    if (server->broker) {
        queue_room_reserve(&server->queue_room);
    }
    if (server->broker && !server->broker->pid) {
        queue_room_mend_save(); /* the broker has ended, and is about to be restarted */
    }
    background_check_step(&server->check, server->supervisor.shares_output);
    supervisor_restart_ended(&server->supervisor);
    return true;
}

/* Fails if the broker could not save its queue. */
static bool stop_broker(struct server *server, struct error *err)
{
    supervisor_stop_after(&server->supervisor, server->broker);

    bool is_running = !child_has_ended(server->broker);
    queue_room_release(&server->queue_room, server->broker->pid);
    child_stop(server->broker);
    return !is_running || queue_room_check_saved(err);
}

int server_finish(struct server *server, bool ok, const struct error *err)
{
    struct error loss;

    ipc_close(server->control);
    background_check_stop(&server->check);

    bool is_saved = !server->broker || stop_broker(server, &loss);
    supervisor_stop(&server->supervisor);
    if (!is_saved) {
        log_error("%s", loss.message);
    }
    int status = program_status(ok || loop_stopping(), err);
    return is_saved ? status : EXIT_FAILURE;
}
