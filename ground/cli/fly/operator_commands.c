/* `bandada fleet`, and the commands for vehicles and missions. They reach the ground through the
 * same call as the API's commands. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/config/data_folder.h"
#include "core/config/options.h"
#include "core/ipc/client.h"
#include "ground/cli/shared/cli_audit.h"
#include "ground/cli/shared/commands.h"
#include "ground/cli/shared/server_folder.h"

enum { TIMEOUT_MS = 5000 };

static const char *text_at(const json_t *object, const char *key, const char *otherwise)
{
    const char *text = json_string_value(json_object_get(object, key));

    return text ? text : otherwise;
}

static void print_vehicle(const json_t *drone)
{
    const json_t *battery = json_object_get(drone, "battery");
    const json_t *height = json_object_get(json_object_get(drone, "position"), "height");
    bool is_landed = json_is_true(json_object_get(drone, "landed"));

    printf("Vehicle %" PRId64 " %s.", json_integer_at(drone, "droneId"),
           text_at(drone, "hindrance", "is in service"));
    if (json_is_true(json_object_get(drone, "online")) && battery) {
        printf(" Last report: %s at %ld m, battery %.0f%%.",
               is_landed ? "Landed" : text_at(drone, "mode", ""), lround(json_number_value(height)),
               json_number_value(battery));
    }
    if (json_object_get(drone, "batteryWarning")) {
        printf(" Battery warning: %s.", text_at(drone, "batteryWarning", ""));
    }
    if (json_is_false(json_object_get(drone, "scriptsMatch"))) {
        printf(" Its protocols are not the ground's.");
    }
    printf("\n");
}

static bool print_answer(json_t *answer)
{
    const json_t *drones = json_object_get(answer, "drones");

    for (size_t i = 0; i < json_array_size(drones); i++) {
        print_vehicle(json_array_get(drones, i));
    }
    if (drones && json_array_size(drones) == 0) {
        printf("The ground has heard no vehicle yet.\n");
    } else if (json_integer_at(answer, "droneId")) {
        print_vehicle(answer);
    } else if (answer && !drones) {
        bool is_paused = json_is_true(json_object_get(answer, "paused"));
        printf("Mission %" PRId64 " is %s.\n", json_integer_at(answer, "missionId"),
               is_paused ? "paused" : text_at(answer, "state", ""));
    }
    return json_discard(answer);
}

/* Parses the options and enters the data folder. Returns the operand, or NULL if the command takes
 * none. */
static const char *parse_and_enter(int argc, char **argv, const char *summary,
                                   const char *operand_name)
{
    static char name[32];
    const char *data = NULL;
    const char *operand = NULL;
    const struct option_row row = SERVER_FOLDER_OPTION(data);
    const struct program_usage usage = { name,         summary,
                                         &row,         1,
                                         operand_name, .operand = operand_name ? &operand : NULL };

    snprintf(name, sizeof name, "bandada %s", argv[0]);
    options_parse(&usage, argc, argv);
    server_folder_enter(data, name);
    return operand;
}

static int64_t read_id(const char *text, const char *wanted)
{
    int64_t id;

    if (!text_to_integer(text, &id) || id < 1 || id > ID_MAX) {
        options_refuse("bandada", "expected %s, not '%s'", wanted, text);
    }
    return id;
}

/* The ground records a command that it accepts, so a stop never waits for fleet.db here. */
static json_t *send_command(const char *command, int64_t mission_id, int64_t drone_id,
                            struct error *err)
{
    const struct ipc_audit audit = cli_audit_entry();
    json_t *answer = ipc_command_flight(command, mission_id, drone_id, &audit, err);

    if (!answer) {
        cli_audit_record(false, err);
    }
    return answer;
}

int command_for_mission(int argc, char **argv)
{
    const char *command = argv[0];
    const char *target = parse_and_enter(
        argc, argv, "Pauses, resumes or aborts a mission that is queued or running.", "MISSION");
    struct error err;
    bool ok = print_answer(send_command(command, read_id(target, "a mission's id"), 0, &err));

    return program_status(ok, &err);
}

int command_for_vehicles(int argc, char **argv)
{
    const char *command = argv[0];
    const char *target = parse_and_enter(
        argc, argv,
        "Hold, recall and land take a vehicle out of service, and release puts it into service.",
        "VEHICLE|all");
    int64_t id = strcmp(target, "all") == 0 ? 0 : read_id(target, "a vehicle's id or 'all'");
    struct error err;
    json_t *answer = send_command(command, 0, id, &err);

    if (answer) {
        printf("The ground has taken the command to %s.\n", command);
    }
    if (json_is_false(json_object_get(answer, "online"))) {
        printf("The command is repeated until the vehicle hears it. A vehicle without a link "
               "returns by itself.\n");
    }
    return program_status(print_answer(answer), &err);
}

static void print_pairs(const json_t *radios)
{
    for (size_t i = 0; json_array_size(radios) > 1 && i < json_array_size(radios); i++) {
        const json_t *radio = json_array_get(radios, i);
        int64_t id = json_integer_at(radio, "droneId");
        if (id) {
            printf("Radio %s hears vehicle %" PRId64 ".\n", json_text_at(radio, "link"), id);
        } else if (json_object_get(radio, "problem")) {
            printf("Radio %s is out of action.\n", json_text_at(radio, "link"));
        } else {
            printf("Radio %s hears no vehicle.\n", json_text_at(radio, "link"));
        }
    }
}

int command_fleet(int argc, char **argv)
{
    struct error err;

    parse_and_enter(argc, argv, "Lists the vehicles, and what keeps each from flying.", NULL);

    json_t *status = ipc_call(&IPC_GROUND, "status", NULL, TIMEOUT_MS, &err);
    if (text_at(status, "problem", NULL)) {
        printf("The ground has a problem: %s\n", text_at(status, "problem", NULL));
    }
    print_pairs(json_object_get(status, "radios"));
    json_decref(status);
    return program_status(print_answer(ipc_call(&IPC_GROUND, "fleet", NULL, TIMEOUT_MS, &err)),
                          &err);
}
