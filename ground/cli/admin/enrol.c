/* `bandada enrol`: writes a new vehicle's data folder, with its settings and the fleet's key. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/secret.h"
#include "core/base/text.h"
#include "core/flight/heights.h"
#include "core/flight/pack.h"
#include "core/link/channel.h"
#include "core/mesh/key.h"
#include "core/mesh/radio/pairs.h"
#include "core/settings/settings.h"
#include "ground/cli/shared/cli_audit.h"
#include "ground/cli/shared/commands.h"
#include "ground/cli/shared/server_folder.h"

#define PROGRAM "bandada enrol"

struct enrolment {
    struct settings ground;
    int64_t id;
    const char *radio;
    const char *autopilot;
    const char *instrument;
    bool has_no_sensor;
    const char *pack;
};

static void check_fits_fleet(const struct enrolment *vehicle)
{
    const struct settings *ground = &vehicle->ground;
    struct error err;

    if (!tdma_has_slot(&ground->schedule, (uint32_t)vehicle->id)) {
        options_refuse(PROGRAM,
                       "vehicle %" PRId64 " needs slots = %" PRId64
                       " or more, on the ground and on every vehicle",
                       vehicle->id, vehicle->id + 1);
    }
    if (!heights_check_layer(&ground->limits, (uint32_t)vehicle->id, &err)) {
        options_refuse(PROGRAM, "%s", err.message);
    }
    if (!vehicle->radio && !ground->radio) {
        options_refuse(PROGRAM, "give --radio, or set radio in the ground's " SETTINGS_FILE);
    }
}

/* The name of a ground's radio means nothing on board, where the pair's other end is plugged in. */
static void choose_pair(struct enrolment *vehicle, size_t radio_count)
{
    struct error err;

    if (!pairs_check(radio_count, &vehicle->ground.schedule, vehicle->ground.limits.shares_heights,
                     &err)) {
        options_refuse(PROGRAM, "%s", err.message);
    }
    if (!vehicle->radio) {
        vehicle->radio = "serial:/dev/ttyUSB0:57600";
    }
}

static void advise_on_radio(const struct enrolment *vehicle, const struct radio_list *radios)
{
    enum { NETID_OF_VEHICLE_0 = 100 }; /* clear of the factory's NETID, which is 25 */

    if (radios->count > 1) {
        printf("Each pair of radios needs its own NETID. Set both radios of this vehicle's pair to "
               "the same NETID, such as %" PRId64 ". The vehicle expects its radio at %s.\n",
               NETID_OF_VEHICLE_0 + vehicle->id, vehicle->radio);
    } else if (vehicle->id > 1 && radios->count == 1 &&
               channel_kind_of(radios->names[0]) == CHANNEL_SERIAL) {
        printf("The ground has one radio, which every vehicle must share. SiK and RFD900 radios "
               "work in pairs: give each vehicle a pair with its own NETID, and add a radio line "
               "for each pair to the ground's " SETTINGS_FILE ".\n");
    }
}

static char *format_settings(const struct enrolment *vehicle)
{
    const struct settings *ground = &vehicle->ground;
    const struct tdma_schedule *schedule = &ground->schedule;
    const char *sensor_mark = vehicle->has_no_sensor ? "#" : "";

    return text_format(
        "id = %" PRId64 "\n"
        "autopilot = %s\n"
        "radio = %s\n"
        "%ssensor = serial\n"
        "%sinstrument = %s\n"
        "\n"
        "# The cells and the chemistry: LiPo, LiHV or Li-ion. Without this, the autopilot must "
        "say.\n"
        "%sbattery-pack = %s\n"
        "\n"
        "# As on the ground.\n"
        "slots = %" PRId64 "\n"
        "slot-ms = %" PRId64 "\n"
        "guard-ms = %" PRId64 "\n"
        "slot-bytes = %" PRId64 "\n"
        "ceiling = %g\n"
        "ground-clearance = %g\n"
        "reserve = %g\n"
        "layer-spacing = %" PRId64 "\n"
        "share-heights = %s\n"
        "shared-top = %g\n",
        vehicle->id, vehicle->autopilot, vehicle->radio ? vehicle->radio : ground->radio,
        sensor_mark, sensor_mark, vehicle->instrument, vehicle->pack ? "" : "#",
        vehicle->pack ? vehicle->pack : "6S-LiPo", schedule->slot_count, schedule->slot_ms,
        schedule->guard_ms, schedule->slot_bytes, ground->limits.ceiling_m,
        ground->limits.ground_clearance_m, ground->limits.reserve_pct,
        ground->limits.layer_spacing_m, ground->limits.shares_heights ? "true" : "false",
        ground->limits.shared_top_m);
}

static bool write_into(const char *folder, const char *name, const char *text, struct error *err)
{
    char *path = text_format("%s/%s", folder, name);
    bool ok = (access(path, F_OK) != 0 ||
               FAIL(err, ERROR_CONFLICT, "exists", "there is a %s already", path)) &&
              file_replace_privately(path, text, err);

    free(path);
    return ok;
}

static bool read_fleet_key(const char *data, struct secret *key, struct error *err)
{
    char *path = text_format("%s/" MESH_KEY_FILE, data);
    bool ok =
        secret_file_read(path, key, err) ||
        (err->kind == ERROR_NOT_FOUND &&
         FAIL(err, ERROR_NOT_FOUND, "no_key", "there is no %s yet: start the server once", path));

    free(path);
    return ok;
}

int command_enrol(int argc, char **argv)
{
    struct enrolment vehicle = { settings_defaults(), .autopilot = "serial:/dev/ttyAMA0:921600",
                                 .instrument = "serial:/dev/ttyUSB1:9600" };
    const char *folder = NULL;
    const struct option_row rows[] = {
        SERVER_FOLDER_OPTION(vehicle.ground.data),
        { "id", OPTION_INTEGER, &vehicle.id, "N",
          "the vehicle's id, which sets its radio slot and its height", .min = 1,
          .max = MESH_MAX_SLOTS - 1, .required = true },
        { "radio", OPTION_TEXT, &vehicle.radio, "LINK",
          "the vehicle's radio (default the ground's link, or with pairs /dev/ttyUSB0)",
          .check = channel_check_name },
        { "autopilot", OPTION_TEXT, &vehicle.autopilot, "LINK", "the vehicle's autopilot",
          .check = channel_check_name },
        { "instrument", OPTION_TEXT, &vehicle.instrument, "LINK", "the vehicle's sensor",
          .check = channel_check_name },
        { "no-sensor", OPTION_SWITCH, &vehicle.has_no_sensor,
          .help = "set no sensor, as for a vehicle that carries only a camera" },
        PACK_OPTION(vehicle.pack),
    };
    const struct program_usage usage = {
        PROGRAM,
        "Writes a new vehicle's data folder, to be copied to its computer. It holds the fleet's "
        "key.",
        rows,
        COUNT_OF(rows),
        "FOLDER",
        .operand = &folder,
    };
    struct radio_list radios;
    struct secret key;
    struct error err;

    options_parse(&usage, argc, argv);
    vehicle.ground.data = server_folder_find(vehicle.ground.data, PROGRAM);
    settings_load(&vehicle.ground);
    check_fits_fleet(&vehicle);
    if (!radio_list_parse(&radios, vehicle.ground.radio, &err)) {
        return program_status(false, &err);
    }
    if (radios.count > 1) {
        choose_pair(&vehicle, radios.count);
    }

    char *settings = format_settings(&vehicle);
    bool ok = read_fleet_key(vehicle.ground.data, &key, &err) &&
              file_make_private_folder(folder, &err) &&
              write_into(folder, SETTINGS_FILE, settings, &err) &&
              write_into(folder, MESH_KEY_FILE, key.text, &err);
    free(settings);
    if (ok) {
        server_folder_enter(vehicle.ground.data, PROGRAM);
        cli_audit_record(ok, &err);
        printf("Copy %s to the vehicle, and run `bandada-vehicle check --data FOLDER` there.\n",
               folder);
        advise_on_radio(&vehicle, &radios);
    }
    return program_status(ok, &err);
}
