/* The data folder that a server's programs share. Each makes it the working directory, which keeps
 * these paths short enough for sockets and free of anything that a configuration must escape. */
#pragma once

#include "core/base/error.h"

#define DATA_INSTALLED "/var/lib/bandada" /* the folder of the packaged server */

#define DATA_BROKER_KEY "broker.key" /* our own programs' password at the private broker */
#define DATA_FLEET_DB "fleet.db"
#define DATA_TELEMETRY_DB "telemetry.db"
#define DATA_CLOCK "clock.json"
#define DATA_LUA "lua"
#define DATA_LOG "log"
#define DATA_RUN "run"
#define DATA_GROUND_SOCKET DATA_RUN "/ground.sock"
#define DATA_INGEST_SOCKET DATA_RUN "/ingest.sock"
#define DATA_UP_SOCKET DATA_RUN "/up.sock"
#define DATA_FCGI_SOCKET DATA_RUN "/fcgi.sock"

/* Creates the folder if it is new. Read any other path from the command line first. */
bool data_folder_enter(const char *path, struct error *err);

/* Makes the folder that we have entered ours alone, among programs of this name, until we exit. */
bool data_folder_claim(const char *program, struct error *err);

/* The same for a program of which several may run. It keeps out only one that claims. */
bool data_folder_share(const char *program, struct error *err);

/* A row for a program's options. */
#define DATA_OPTION(path)                                                                          \
    {                                                                                              \
        "data", OPTION_TEXT, &(path), "DIR", "the data folder, created if it is new",              \
            .required = true                                                                       \
    }
