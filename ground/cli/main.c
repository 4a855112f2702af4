/* bandada: the command-line tool. To add a command, add a row here and declare its function in
 * shared/commands.h. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/config/options.h"
#include "ground/cli/shared/cli_audit.h"
#include "ground/cli/shared/commands.h"

static const struct command {
    const char *name;
    const char *summary;
    int (*run)(int argc, char **argv);
} COMMANDS[] = {
    { "up", "run the whole server in the foreground", command_up },
    { "sim", "run the whole server with a simulated fleet", command_sim },
    { "request", "ask for work at points, along paths or over areas", command_request },
    { "trial", "compare policies and models, with no servers", command_trial },
    { "dry-run", "fly a protocol on the simulator, with no servers", command_dry_run },
    { "import", "load a site, an elevation model, a flight log or an export", command_import },
    { "site", "show or change the points, pads, fence, keep-out areas and terrain", command_site },
    { "field", "print the estimate of the field, now or ahead", command_field },
    { "fleet", "list the vehicles, and what keeps each from flying", command_fleet },
    { "release", "put a vehicle, or all vehicles, into service", command_for_vehicles },
    { "hold", "stop a vehicle where it is, or keep it on the ground", command_for_vehicles },
    { "recall", "send a vehicle back to its pad", command_for_vehicles },
    { "land", "land a vehicle where it is", command_for_vehicles },
    { "pause", "pause a mission, and hold its vehicles", command_for_mission },
    { "resume", "continue a paused mission", command_for_mission },
    { "abort", "end a mission, and give up its remaining points", command_for_mission },
    { "discover", "find vehicles on a network", command_discover },
    { "drive", "fly a vehicle from the keyboard", command_drive },
    { "measurements", "export the measurements as CSV or GeoJSON", command_measurements },
    { "shots", "list a mission's pictures, or export their geotags", command_shots },
    { "blackbox", "list, export or import vehicles' flight records", command_blackbox },
    { "user", "invite an admin; list, add, change or remove users", command_user },
    { "token", "issue, list or revoke credentials for programs and drones", command_token },
    { "enrol", "write a new vehicle's settings and keys", command_enrol },
    { "nginx-conf", "print the snippet for your nginx", command_nginx_conf },
    { "broker-conf", "print the configuration for your own MQTT broker", command_broker_conf },
    { "doctor", "check the settings, permissions, nginx and the broker", command_doctor },
    { "backup", "copy everything into one file, while the server runs", command_backup },
    { "restore", "restore a backup", command_restore },
};

static void print_help(void)
{
    printf("Usage: bandada COMMAND [OPTION]...\nA mission server for drone fleets.\n\n");
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        printf("  %-12s %s\n", COMMANDS[i].name, COMMANDS[i].summary);
    }
    printf("\n'bandada COMMAND --help' lists a command's options; --version shows the version.\n");
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        options_refuse("bandada", "a command is required");
    }
    if (strcmp(argv[1], "--help") == 0) {
        print_help();
        return EXIT_SUCCESS;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("bandada %s\n", BANDADA_VERSION);
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
        if (strcmp(argv[1], COMMANDS[i].name) == 0) {
            cli_audit_begin(argc, argv);
            return COMMANDS[i].run(argc - 1, argv + 1);
        }
    }
    options_refuse("bandada", "unknown command '%s'", argv[1]);
}
