#include "vehicle/options.h"

#include <stdio.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/flight/heights.h"
#include "core/ipc/net.h"
#include "core/link/channel.h"
#include "core/settings/settings_file.h"
#include "vehicle/sensors/sensor_settings.h"

static bool check_teleop(const char *text, struct error *err)
{
    struct sockaddr_in address;

    return strcmp(text, TELEOP_OFF) == 0 || net_parse_listener(text, &address, err);
}

static void check_options(struct vehicle_options *options, const char *program)
{
    const struct vehicle_config *config = &options->config;
    struct error err;

    if (!config->id || !options->radio) {
        options_refuse(program, "give --id and --radio, or set them in DIR/" SETTINGS_FILE);
    }
    if (!tdma_has_slot(&config->mesh.schedule, config->id)) {
        options_refuse(program, "vehicle %u needs --slots %u or more", config->id, config->id + 1);
    }
    if (!heights_check_layer(&config->limits, config->id, &err)) {
        options_refuse(program, "%s", err.message);
    }
    snprintf(options->default_autopilot, sizeof options->default_autopilot, "udp:%u",
             FLEET_AUTOPILOT_PORT + FLEET_PORT_STEP * config->id);
    snprintf(options->default_name, sizeof options->default_name, "Vehicle %u", config->id);
    options->name = options->name ? options->name : options->default_name;
    options->autopilot = options->autopilot ? options->autopilot : options->default_autopilot;
}

void vehicle_options_parse(struct vehicle_options *options, int argc, char **argv)
{
    struct vehicle_config *config = &options->config;
    bool is_check = argc > 1 && strcmp(argv[1], "check") == 0;
    int64_t id = 0;
    int64_t seed = 0;
    const char *pack = NULL;
    struct sensor_config main_sensor = { SENSOR_MAIN, .calibration.gain = 1 };
    const struct settings_sections sections = { sensor_settings_take, &config->sensors };
    struct error err;

    *options = (struct vehicle_options){ .key = MESH_KEY_FILE,
                                         .teleop = "0.0.0.0:31253",
                                         .controllers = CONTROLLERS_FILE,
                                         .blackbox_mb = 64,
                                         .wait_s = 20 };
    *config = (struct vehicle_config){ .mesh.schedule = TDMA_DEFAULT_SCHEDULE,
                                       .limits = FLEET_DEFAULT_LIMITS,
                                       .is_preflight_check = is_check };

    const struct option_row rows[] = {
        { "data", OPTION_TEXT, &options->data, "DIR",
          "the vehicle's data folder; other paths are relative to it", .required = true },
        { "id", OPTION_INTEGER, &id, "N", "this vehicle's id, slot and height", .min = 1,
          .max = MESH_MAX_SLOTS - 1 },
        { "autopilot", OPTION_TEXT, &options->autopilot, "LINK",
          "serial:DEVICE:BAUD, tcp:HOST:PORT or udp:PORT (default udp:14550 + 10 id)",
          .check = channel_check_name },
        { "set-parameters", OPTION_SWITCH, &config->sets_parameters,
          .help = "correct the autopilot's failsafe parameters" },
        { "radio", OPTION_TEXT, &options->radio, "LINK",
          "relay:HOST:PORT, broadcast:ADDRESS:PORT or serial:DEVICE:BAUD",
          .check = channel_check_name },
        { "key", OPTION_TEXT, &options->key, "FILE", .help = "a copy of the ground's radio key" },
        TDMA_OPTIONS(config->mesh.schedule),
        FLEET_LIMIT_OPTIONS(config->limits),
        { "pad-height", OPTION_REAL, &config->pad_height_m, "METRES",
          "the pad's height above the site's datum", .min = -500, .max = 500 },
        PACK_OPTION(pack),
        { "sensor", OPTION_TEXT, &main_sensor.driver, "NAME",
          "the main sensor's driver in lua/sensors", .check = script_check_name },
        { "instrument", OPTION_TEXT, &main_sensor.port, "LINK",
          "its port: serial:DEVICE:BAUD or modbus:DEVICE:BAUD:FORMAT",
          .check = sensor_settings_check_port },
        { "sensor-gain", OPTION_REAL, &main_sensor.calibration.gain, "X",
          "its reading is multiplied by this", .min = -1e9, .max = 1e9 },
        { "sensor-offset", OPTION_REAL, &main_sensor.calibration.offset, "X",
          "this is added to its reading, after the gain", .min = -1e9, .max = 1e9 },
        { "name", OPTION_TEXT, &options->name, "TEXT",
          .help = "the name that controllers see (default Vehicle N)" },
        { "teleop", OPTION_TEXT, &options->teleop, "HOST:PORT",
          "where controllers reach it, or " TELEOP_OFF, .check = check_teleop },
        { "controllers", OPTION_TEXT, &options->controllers, "FILE",
          .help = "the public keys of the allowed controllers, one to a line" },
        { "teleop-plain", OPTION_SWITCH, &options->is_keyless,
          .help = "let anybody who can reach it drive, with no key" },
        { "blackbox-mb", OPTION_INTEGER, &options->blackbox_mb, "MB", "the size of each black box",
          .min = 1, .max = 100000 },
        { "lua", OPTION_TEXT, &options->lua, "DIR",
          .help = "a second folder of its own scripts, searched after the data folder's lua/" },
        { "prefer-own-scripts", OPTION_SWITCH, &config->prefers_own_scripts,
          .help = "fly its own scripts even if others are saved on the ground" },
        { "wait", OPTION_INTEGER, &options->wait_s, "SECONDS",
          "how long a check waits for everything to pass", .min = 1, .max = 600 },
        { "seed", OPTION_INTEGER, &seed, "N", "the seed of the simulated sky", .max = UINT32_MAX },
        { "sky", OPTION_TEXT, &options->sky, "FILE", .help = "the sky from `bandada sim`" },
        CLOCK_OPTION(options->clock),
    };
    const struct program_usage usage = {
        "bandada-vehicle",
        "Flies the ground's orders on this vehicle's autopilot, with the protocols in Lua.\n"
        "`bandada-vehicle check` takes the same options, and tests everything without arming.",
        .rows = rows,
        .row_count = COUNT_OF(rows),
    };

    settings_file_parse(&usage, &options->data, rows + 1, COUNT_OF(rows) - 1, &sections,
                        argc - is_check, argv + is_check);
    config->id = (uint32_t)id;
    config->sky.seed = (uint64_t)seed;
    if (pack && !pack_parse(pack, &config->pack, &err)) {
        options_refuse(usage.name, "battery-pack %s", err.message);
    }
    if (!sensor_settings_finish(&config->sensors, &main_sensor, &err)) {
        options_refuse(usage.name, "%s", err.message);
    }
    check_options(options, usage.name);
}
