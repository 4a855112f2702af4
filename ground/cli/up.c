#include <stdio.h>

#include "core/base/data_folder.h"
#include "core/base/memory.h"
#include "ground/cli/commands.h"
#include "ground/cli/server.h"

int command_up(int argc, char **argv)
{
    struct server server = SERVER_DEFAULTS;
    const struct option_row rows[] = {
        DATA_OPTION(server.data),
        SERVER_OPTIONS(server),
    };
    const struct program_usage usage = {
        "bandada up",
        "Runs a private mosquitto and nginx, ingest, fcgi and the ground, on loopback.",
        rows,
        COUNT_OF(rows),
    };
    struct error err;

    options_parse(&usage, argc, argv);
    server_check_options(&server, usage.name);

    bool ok = server_claim(&server, &err) && server_start(&server, &err);
    if (ok) {
        printf("data:     %s\n", server.data);
        server_announce(&server);
        while (server_tend(&server)) {
            /* until told to stop */
        }
    }
    return server_finish(&server, ok, &err);
}
