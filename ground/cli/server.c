#include "ground/cli/server.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/loop.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "ground/cli/ports.h"
#include "ground/cli/probes.h"
#include "ground/cli/server_files.h"

enum { START_LIMIT_MS = 60000, START_POLL_US = 20000, TEND_PERIOD_US = 100000 };

void server_check_options(const struct server *server, const char *command)
{
    if (!server->no_auth) {
        options_refuse(command, "this version has no sign-in, so it runs only with --no-auth, "
                                "which opens HTTP and MQTT to every user of this machine");
    }
    if (!server->no_ui && server->http_port && server->http_port == server->mqtt_port) {
        options_refuse(command, "--http-port and --mqtt-port are both %" PRId64, server->http_port);
    }
}

bool server_claim(struct server *server, struct error *err)
{
    loop_catch_signals();
    return (server->no_ui || ports_settle_tcp(&server->http_port, "--http-port", err)) &&
           ports_settle_tcp(&server->mqtt_port, "--mqtt-port", err) &&
           data_folder_enter(server->data, err) && data_folder_claim("bandada", err) &&
           file_make_folder(DATA_LOG, err);
}

bool server_keep_waiting(struct server *server, const char *what, int64_t since_ms,
                         struct error *err)
{
    loop_wait(NULL, 0, START_POLL_US);
    if (loop_stopping()) {
        return FAIL(err, ERROR_UNAVAILABLE, "stopped", "stopped while waiting for %s", what);
    }
    if (monotonic_ms() - since_ms > START_LIMIT_MS) {
        return FAIL(err, ERROR_UNAVAILABLE, "start_failed",
                    "no answer from %s within %d s; see %s/" DATA_LOG, what, START_LIMIT_MS / 1000,
                    server->data);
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

/* Debian keeps nginx and mosquitto where an ordinary user's PATH does not reach. */
static void extend_path(void)
{
    const char *path = getenv("PATH");
    char *extended = text_format("%s:/usr/local/sbin:/usr/sbin", path ? path : "/usr/bin");

    setenv("PATH", extended, true);
    free(extended);
}

static bool start_broker(struct server *server, struct error *err)
{
    struct child *broker = supervisor_add(&server->supervisor, "broker", "mosquitto");

    child_option(broker, "-c", BROKER_CONF);
    return server_files_write_broker(server->mqtt_port, err) && child_start(broker, err);
}

static bool start_ingest(struct server *server, struct error *err)
{
    struct child *ingest = server_add_program(server, "ingest", "bandada-ingest");

    child_option(ingest, "--data", ".");
    child_option(ingest, "--mqtt-port", "%" PRId64, server->mqtt_port);
    return child_start(ingest, err);
}

static bool start_ground(struct server *server, struct error *err)
{
    struct child *ground = server_add_program(server, "ground", "bandada-ground");

    child_option(ground, "--data", ".");
    child_option(ground, "--mqtt-port", "%" PRId64, server->mqtt_port);
    if (server->relay_port) {
        child_option(ground, "--relay", "127.0.0.1:%" PRId64, server->relay_port);
        child_option(ground, "--slots", "%" PRId64, server->slot_count);
    }
    return child_start(ground, err);
}

static bool start_fcgi(struct server *server, struct error *err)
{
    struct child *fcgi = server_add_program(server, "fcgi", "bandada-fcgi");

    child_option(fcgi, "--data", ".");
    child_argument(fcgi, "--no-auth");
    return child_start(fcgi, err);
}

static bool start_nginx(struct server *server, struct error *err)
{
    struct child *nginx = supervisor_add(&server->supervisor, "nginx", "nginx");

    child_option(nginx, "-p", "./");
    child_option(nginx, "-c", NGINX_CONF);
    child_option(nginx, "-e", "stderr");
    return server_files_write_nginx(server->http_port, err) && child_start(nginx, err);
}

static bool broker_answers(const struct server *server)
{
    return probe_tcp(server->mqtt_port);
}

static bool ingest_answers(const struct server *server)
{
    (void)server;
    return probe_daemon(&CONTROL_INGEST);
}

static bool ground_answers(const struct server *server)
{
    (void)server;
    return probe_daemon(&CONTROL_GROUND);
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

/* In this order, so that ingest is subscribed before the ground has anything to publish. */
static const struct part {
    const char *name;
    bool is_ui;
    bool (*start)(struct server *server, struct error *err);
    bool (*answers)(const struct server *server);
} PARTS[] = {
    { "mosquitto", false, start_broker, broker_answers },
    { "bandada-ingest", false, start_ingest, ingest_answers },
    { "bandada-ground", false, start_ground, ground_answers },
    { "bandada-fcgi", true, start_fcgi, fcgi_answers },
    { "nginx", true, start_nginx, nginx_answers },
};

bool server_start(struct server *server, struct error *err)
{
    bool ok = true;

    extend_path();
    for (const struct part *part = PARTS; ok && part < PARTS + COUNT_OF(PARTS); part++) {
        int64_t since_ms = monotonic_ms();
        if (part->is_ui && server->no_ui) {
            continue;
        }
        ok = part->start(server, err);
        while (ok && !part->answers(server)) {
            ok = server_keep_waiting(server, part->name, since_ms, err);
        }
    }
    return ok;
}

void server_announce(const struct server *server)
{
    printf("broker:   mqtt://127.0.0.1:%" PRId64 "\n", server->mqtt_port);
    printf("Ctrl-C stops everything.\n");
    if (server->no_ui) {
        printf("ready: mqtt://127.0.0.1:%" PRId64 "\n", server->mqtt_port);
    } else {
        printf("ready: http://127.0.0.1:%" PRId64 "/\n", server->http_port);
    }
    fflush(stdout);
}

bool server_tend(struct server *server)
{
    loop_wait(NULL, 0, TEND_PERIOD_US);
    if (loop_stopping()) {
        return false;
    }
    supervisor_tend(&server->supervisor);
    return true;
}

int server_finish(struct server *server, bool ok, const struct error *err)
{
    supervisor_stop(&server->supervisor);
    return program_status(ok || loop_stopping(), err);
}
