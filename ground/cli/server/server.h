/* The private server that `up` and `sim` both run: broker, ingest, ground, fcgi and nginx. */
#pragma once

#include "core/ipc/server.h"
#include "core/settings/settings.h"
#include "ground/cli/server/supervisor.h"

struct server {
    struct settings settings; /* with an mqtt_host, there is no private broker */
    int64_t http_port;
    bool no_ui;

    const char *clock_file; /* NULL for the system's clock, and real vehicles */

    struct supervisor supervisor;
    struct ipc_server *control;
    bool is_announced;
    bool is_access_stale; /* the broker's list of tokens could not be written */
};

struct server server_defaults(void);

/* The rows of the options that both commands take. */
// clang-format off
#define SERVER_OPTIONS(server)                                                                     \
    { "http-port", OPTION_INTEGER, &(server).http_port, "PORT",                                    \
      "for the console and the API; 0 picks a free one", .max = UINT16_MAX },                      \
    settings_flag(&(server).settings, "mqtt-port"),                                                \
    settings_flag(&(server).settings, "no-auth"),                                                  \
    { "no-ui", OPTION_SWITCH, &(server).no_ui, .help = "leave out nginx and bandada-fcgi" },       \
    settings_flag(&(server).settings, "topic-prefix"),                                             \
    settings_flag(&(server).settings, "client-id"),                                                \
    settings_flag(&(server).settings, "auto-register"),                                            \
    settings_flag(&(server).settings, "retention-days"),                                           \
    settings_flag(&(server).settings, "retention-mb")
// clang-format on

/* Those on which the ground and every vehicle must agree. */
void server_pass_fleet_settings(const struct server *server, struct child *child);

/* Fills in what follows from the options, or exits with a usage error if they cannot work. */
void server_settle_options(struct server *server, const char *command);

/* Settles the ports, then enters the data folder and makes it ours alone. */
bool server_claim(struct server *server, struct error *err);

/* Starts the programs, and waits until each answers. */
bool server_start(struct server *server, struct error *err);

/* Adds one of our own programs, told of the server's clock, for the caller to finish and start. */
struct child *server_add_program(struct server *server, const char *name, const char *program);

/* Waits while a probe says no: fails if a child ends, time runs out or we are told to stop.
 *
 *     while (ok && !probe()) { ok = server_keep_waiting(server, "the broker", since_ms, err); }
 */
bool server_keep_waiting(struct server *server, const char *what, int64_t since_ms,
                         struct error *err);

/* The end of the start-up summary, whose last line starts "ready: ". */
void server_announce(struct server *server);

/* Waits a moment, and restarts what has died. False once we are told to stop. */
bool server_tend(struct server *server);

/* Stops every program. Returns the exit status; being told to stop is no failure. */
int server_finish(struct server *server, bool ok, const struct error *err);
