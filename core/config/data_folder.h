/* The data folder that a server's programs share. Each program makes it the working directory, so
 * these paths are short enough for sockets and need no escaping in configuration files. */
#pragma once

#include "core/base/error.h"

#define DATA_INSTALLED "/var/lib/bandada" /* the data folder of the packaged server */

#define DATA_BROKER_KEY "broker.key" /* our programs' password for the private broker */
#define DATA_FLEET_DB "fleet.db"
#define DATA_TELEMETRY_DB "telemetry.db"
#define DATA_SUBSCRIPTION "subscription"
#define DATA_COMMAND_LOG "commands.bin"
#define DATA_CLOCK "clock.json"
#define DATA_LAST_MODELS "last-good-models.json"
#define DATA_LUA "lua"
#define DATA_LOG "log"
#define DATA_RUN "run"
#define DATA_GROUND_SOCKET DATA_RUN "/ground.sock"
#define DATA_INGEST_SOCKET DATA_RUN "/ingest.sock"
#define DATA_FIELD_SOCKET DATA_RUN "/field.sock"
#define DATA_UP_SOCKET DATA_RUN "/up.sock"
#define DATA_FCGI_SOCKET DATA_RUN "/fcgi.sock"

/* Changes to the folder, creating it if necessary. Read any file named on the command line first,
 * because relative paths change their meaning. */
bool data_folder_enter(const char *path, struct error *err);

/* Takes an exclusive lock on the data folder for this program name, until the program exits. */
bool data_folder_claim(const char *program, struct error *err);

/* Like data_folder_claim, but waits until the other copy of the program has ended. */
bool data_folder_await(const char *program, struct error *err);

/* Takes a shared lock, for a program of which several copies may run. It conflicts only with the
 * exclusive lock. */
bool data_folder_share(const char *program, struct error *err);

/* A row for a program's option table. */
#define DATA_OPTION(path)                                                                          \
    {                                                                                              \
        "data", OPTION_TEXT, &(path), "DIR", "the data folder, created if it is new",              \
            .required = true                                                                       \
    }
