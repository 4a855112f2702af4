/* `bandada up`: runs the whole server in the foreground. */
#include <stdio.h>

#include "core/base/memory.h"
#include "ground/cli/server/server.h"
#include "ground/cli/shared/commands.h"

int command_up(int argc, char **argv)
{
    struct server server = server_defaults();
    const struct option_row rows[] = {
        settings_flag(&server.settings, "data"),
        SERVER_OPTIONS(server),
        settings_flag(&server.settings, "mqtt-host"),
        settings_flag(&server.settings, "radio"),
        settings_flag(&server.settings, "no-ground"),
        { "journal", OPTION_SWITCH, &server.supervisor.shares_output,
          .help = "log to standard error instead of DIR/log" },
    };
    const struct program_usage usage = {
        "bandada up",
        "Runs a private mosquitto and nginx, and all of Bandada's daemons, on loopback.",
        .rows = rows,
        .row_count = COUNT_OF(rows),
    };
    struct error err;

    settings_parse(&server.settings, &usage, argc, argv);
    server_check_options(&server, usage.name);

    bool ok = server_prepare(&server, &err) && server_start(&server, &err);
    if (ok) {
        printf("data:     %s\n", server.settings.data);
        server_announce(&server);
        while (server_supervise(&server)) {
            /* until told to stop */
        }
    }
    return server_finish(&server, ok, &err);
}
