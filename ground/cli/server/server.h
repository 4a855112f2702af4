/* Starts and supervises the programs that `up` and `sim` both run: the broker, ingest, the field's
 * estimator, the ground, fcgi and nginx. */
#pragma once

#include "core/ipc/server.h"
#include "core/settings/settings.h"
#include "ground/cli/server/background_check.h"
#include "ground/cli/server/queue_room.h"
#include "ground/cli/server/supervisor.h"

struct server {
    struct settings settings; /* with an mqtt_host, there is no private broker */
    int64_t http_port;
    bool no_ui;

    const char *clock_file; /* NULL except in a simulation */

    struct supervisor supervisor;
    struct ipc_server *control;
    struct child *broker; /* NULL until a private broker is started */
    struct queue_room queue_room;
    struct background_check check;
    bool is_access_stale; /* the broker's access files must be written again */
};

struct server server_defaults(void);

/* The rows of the options that both commands take. */
// clang-format off
#define SERVER_OPTIONS(server)                                                                     \
    { "http-port", OPTION_INTEGER, &(server).http_port, "PORT",                                    \
      "the port of the console and the API; 0 picks a free port", .max = UINT16_MAX },             \
    settings_flag(&(server).settings, "mqtt-port"),                                                \
    settings_flag(&(server).settings, "no-auth"),                                                  \
    { "no-ui", OPTION_SWITCH, &(server).no_ui, .help = "leave out nginx and bandada-fcgi" },       \
    settings_flag(&(server).settings, "topic-prefix"),                                             \
    settings_flag(&(server).settings, "client-id"),                                                \
    settings_flag(&(server).settings, "auto-register"),                                            \
    settings_flag(&(server).settings, "field-model"),                                              \
    settings_flag(&(server).settings, "retention-days"),                                           \
    settings_flag(&(server).settings, "retention-mb")
// clang-format on

/* Passes the child the settings on which the ground and every vehicle must agree. */
void server_pass_fleet_settings(const struct server *server, struct child *child);

/* Fills in the defaults that depend on other options. Exits with a usage error if the options
 * conflict. */
void server_check_options(struct server *server, const char *command);

/* Checks or picks the ports, enters the data folder, and locks the folder against another
 * server. Ends any process that an earlier server has left there. */
bool server_prepare(struct server *server, struct error *err);

/* Starts the programs, and waits until each answers. */
bool server_start(struct server *server, struct error *err);

/* Adds one of Bandada's own programs, with the server's clock. The caller adds the other arguments
 * and starts the child. */
struct child *server_add_program(struct server *server, const char *name, const char *program);

/* Waits briefly between probes. Fails if a child ends, time runs out or a signal stops us.
 *
 *     while (ok && !probe()) { ok = server_keep_waiting(server, "the broker", since_ms, err); }
 */
bool server_keep_waiting(struct server *server, const char *what, int64_t since_ms,
                         struct error *err);

/* Prints the end of the start-up summary. Its last line starts with "ready: ". */
void server_announce(struct server *server);

/* Call in a loop. It waits briefly, and restarts any child that has ended. Returns false once a
 * signal has asked us to stop. */
bool server_supervise(struct server *server);

/* Stops every program, and returns the exit status. Being stopped by a signal counts as success. */
int server_finish(struct server *server, bool ok, const struct error *err);
