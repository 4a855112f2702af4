/* `bandada sim`: runs the whole server, with simulated vehicles and a simulated radio. */
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/log.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/config/data_folder.h"
#include "core/config/fleet_defaults.h"
#include "core/flight/heights.h"
#include "core/import/file_type.h"
#include "core/mesh/key.h"
#include "core/site/files/files.h"
#include "ground/cli/data/site_report.h"
#include "ground/cli/server/ports.h"
#include "ground/cli/server/probe.h"
#include "ground/cli/server/server.h"
#include "ground/cli/shared/commands.h"
#include "ground/cli/sim/demo.h"
#include "ground/cli/sim/sim_sky.h"
#include "ground/cli/sim/sim_terrain.h"
#include "ground/cli/sim/sitl.h"
#include "ground/sim_setup/sim_settings.h"
#include "ground/sim_setup/sim_site.h"

struct sim {
    struct server server;
    int64_t vehicles;
    double speed;
    const char *site_file;
    double loss;
    double gps_error;
    int64_t seed;
    bool demo;
    const char *arducopter; /* NULL for Bandada's simulated autopilots */

    int64_t relay_port;
    char radio[32];
    char arducopter_path[PATH_MAX];
    struct db *fleet;
    struct sim_site site;
    struct sim_sky sky;
    struct clock clock;
    char *temporary_data;
};

static void read_options(struct sim *sim, int argc, char **argv)
{
    const struct option_row rows[] = {
        { "data", OPTION_TEXT, &sim->server.settings.data, "DIR",
          .help = "the data folder (default a temporary one, removed at the end)" },
        SERVER_OPTIONS(sim->server),
        { "vehicles", OPTION_INTEGER, &sim->vehicles, "N",
          "the number of vehicles; their ids start at 1", .min = 1, .max = FLEET_MAX_VEHICLES },
        settings_flag(&sim->server.settings, "assign"),
        settings_flag(&sim->server.settings, "share-heights"),
        { "speed", OPTION_REAL, &sim->speed, "TIMES", "how fast the simulated clock runs",
          .min = 0.1, .max = 100 },
        { "site", OPTION_TEXT, &sim->site_file, "FILE",
          .help = "a site to import (default the stored one, or a built-in solar field)" },
        { "sky", OPTION_TEXT, &sim->sky.path, "FILE",
          .help = "recorded values for the sensors to read (default drifting clouds)" },
        { "sky-magnitude", OPTION_TEXT, &sim->sky.magnitude, "NAME",
          .help = "what the recorded values are (default irradiance)" },
        { "sky-unit", OPTION_TEXT, &sim->sky.unit, "UNIT", .help = "their unit (default W/m2)" },
        { "loss", OPTION_REAL, &sim->loss, "FRACTION", "the share of radio datagrams that are lost",
          .max = 0.9 },
        { "gps-error", OPTION_REAL, &sim->gps_error, "FRACTION",
          "the share of the GPS error bounds by which positions wander", .max = 1 },
        { "seed", OPTION_INTEGER, &sim->seed, "N",
          "the random seed for clouds, losses and GPS errors", .max = UINT32_MAX },
        { "demo", OPTION_SWITCH, &sim->demo, .help = "watch the irradiance over the whole site" },
        { "arducopter", OPTION_TEXT, &sim->arducopter, "PATH",
          .help = "fly this ArduCopter SITL program instead of the built-in autopilots" },
    };
    const struct program_usage usage = {
        "bandada sim",
        "Runs the whole server, as `bandada up` does, with simulated vehicles.",
        .rows = rows,
        .row_count = COUNT_OF(rows),
    };

    settings_parse(&sim->server.settings, &usage, argc, argv);
    if (sim->server.settings.mqtt_host) {
        options_refuse(
            usage.name,
            "a simulation uses only its private broker: remove mqtt-host from " SETTINGS_FILE);
    }
    if (sim->server.settings.radio) {
        options_refuse(usage.name,
                       "%s belongs to real vehicles, since its " SETTINGS_FILE
                       " names a radio; use another folder",
                       sim->server.settings.data);
    }
    sim_settings_fit(&sim->server.settings, (uint32_t)sim->vehicles);
    if (sim->arducopter && (!realpath(sim->arducopter, sim->arducopter_path) ||
                            access(sim->arducopter_path, X_OK) != 0)) {
        options_refuse(usage.name, "--arducopter: %s is not a program", sim->arducopter);
    }
    sim->server.settings.no_ground = false;
    server_check_options(&sim->server, usage.name);
}

/* A pipe can be read only once, so its type is not looked at. */
static bool is_elevation_model(const char *path)
{
    struct recording file = { .is_mapped = true };
    struct stat status;
    struct error ignored;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           file_map(path, &file.bytes, &file.length, &ignored) &&
           file_type_for(path, &file, USE_UNSAID)->kind == FILE_ELEVATION_MODEL;
}

static bool read_site(struct sim *sim, struct error *err)
{
    if (is_elevation_model(sim->site_file)) {
        return FAIL(err, ERROR_INVALID, "is_elevation_model",
                    "%s is an elevation model; give --site the site's points, and load the model "
                    "with `bandada import` while the simulation runs",
                    sim->site_file);
    }
    return site_read_file((struct site_options){ .name = sim->site_file }, &sim->site.given, err);
}

static bool ensure_data_folder(struct sim *sim, struct error *err)
{
    if (!sim->server.settings.data) {
        sim->server.settings.data = sim->temporary_data = file_make_temporary_folder(err);
    }
    return sim->server.settings.data;
}

/* The radio relay has the first port of the range. Vehicle ids start at 1, so no autopilot gets
 * that port. */
static int64_t autopilot_port(const struct sim *sim, int64_t id)
{
    return sim->relay_port + FLEET_PORT_STEP * id;
}

static struct child *replace_program(struct sim *sim, const char *name, const char *program)
{
    supervisor_remove(&sim->server.supervisor, name);
    return server_add_program(&sim->server, name, program);
}

static bool start_simulator(struct sim *sim, struct error *err)
{
    struct child *child = replace_program(sim, "simulator", "bandada-simulator");

    for (int64_t i = 0; i < sim->vehicles && !sim->arducopter; i++) {
        child_option(child, "--pad", "%.7f,%.7f", sim->site.pads[i].latitude_deg,
                     sim->site.pads[i].longitude_deg);
    }
    child_option(child, "--pad-altitude", "%g", sim->site.elevation_m);
    child_option(child, "--endurance", "%g", sim->server.settings.endurance_s);
    child_option(child, "--relay-port", "%" PRId64, sim->relay_port);
    child_option(child, "--autopilot-port", "%" PRId64, autopilot_port(sim, 0));
    child_option(child, "--gps-error", "%g", sim->gps_error);
    child_option(child, "--loss", "%g", sim->loss);
    child_option(child, "--seed", "%" PRId64, sim->seed);
    if (sim->site.terrain.cells) {
        child_option(child, "--terrain", SIM_TERRAIN_FILE);
    }
    return (!sim->site.terrain.cells || sim_terrain_write(&sim->site, err)) &&
           child_start(child, err);
}

static bool start_arducopter(struct sim *sim, int64_t id, struct error *err)
{
    const struct sitl_config config = {
        .program = sim->arducopter_path,
        .id = id,
        .pad = sim->site.pads[id - 1],
        .pad_altitude_m = sim->site.elevation_m + sim_site_pad_height_m(&sim->site, (size_t)id - 1),
        .port = autopilot_port(sim, id),
        .endurance_s = sim->server.settings.endurance_s,
        .clock = &sim->clock,
    };

    return sitl_start(&sim->server.supervisor, &config, err);
}

static bool start_vehicle(struct sim *sim, int64_t id, struct error *err)
{
    const struct settings *settings = &sim->server.settings;
    char *name = text_format("vehicle-%" PRId64, id);
    struct child *child = replace_program(sim, name, "bandada-vehicle");

    child_option(child, "--id", "%" PRId64, id);
    child_option(child, "--data", "%s", name);
    child_option(child, "--lua", "../" DATA_LUA);
    child_argument(child, "--prefer-own-scripts");
    child_option(child, "--key", "../" MESH_KEY_FILE);
    child_option(child, "--radio", "%s", sim->radio);
    server_pass_fleet_settings(&sim->server, child);
    if (sim->site.terrain.cells) {
        child_option(child, "--pad-height", "%.2f",
                     sim_site_pad_height_m(&sim->site, (size_t)id - 1));
    }
    child_option(child, "--autopilot", "udp:%" PRId64, autopilot_port(sim, id));
    child_argument(child, "--set-parameters");
    child_option(child, "--battery-pack", "3S-LiPo"); /* in our simulator and in SITL alike */
    child_option(child, "--teleop", "127.0.0.1:0");
    child_option(child, "--controllers", "../controllers.txt");
    if (settings->no_auth) {
        child_argument(child, "--teleop-plain");
    }
    child_option(child, "--sensor", "sky");
    child_option(child, "--sky", "../" SKY_FILE);
    free(name);
    return child_start(child, err);
}

static bool start_vehicles(struct sim *sim, struct error *err)
{
    bool ok = true;

    for (int64_t id = 1; ok && id <= sim->vehicles; id++) {
        ok = start_vehicle(sim, id, err) && (!sim->arducopter || start_arducopter(sim, id, err));
    }
    return ok;
}

static bool configure_radio(struct sim *sim, struct error *err)
{
    struct settings *settings = &sim->server.settings;

    if (!ports_pick_udp((int)sim->vehicles + 1, FLEET_PORT_STEP, &sim->relay_port, err)) {
        return false;
    }
    snprintf(sim->radio, sizeof sim->radio, "relay:127.0.0.1:%" PRId64, sim->relay_port);
    settings->radio = sim->radio;
    return true;
}

static bool place_vehicles(struct sim *sim, struct error *err)
{
    return sim_site_prepare(&sim->site, sim->fleet, (size_t)sim->vehicles,
                            sim->server.settings.limits.shares_heights, err);
}

static bool prepare_site(struct sim *sim, struct error *err)
{
    sim->fleet = db_open_fleet(DATA_FLEET_DB, err);
    bool ok = sim->fleet && sim_site_store(&sim->site, sim->fleet, err);

    site_report_print_remarks(&sim->site.given);
    return ok && place_vehicles(sim, err);
}

/* The ground takes a changed model only when every vehicle is down, and so does the simulation. */
static void follow_terrain(struct sim *sim)
{
    struct error err;

    if (!sim_terrain_has_changed(&sim->site, sim->fleet) || !probe_all_landed()) {
        return;
    }
    sim_site_free(&sim->site);
    if (place_vehicles(sim, &err) && start_simulator(sim, &err) && start_vehicles(sim, &err)) {
        log_info("the site's ground has changed, so the simulated vehicles start afresh on it");
    } else {
        log_warning("the simulated vehicles cannot stand on the site's new ground: %s",
                    err.message);
    }
}

static bool start(struct sim *sim, struct error *err)
{
    struct server *server = &sim->server;
    /* ArduCopter keeps its own time, and a simulation in real time is to behave as a real fleet. */
    bool is_paced = sim->speed > 1 && !sim->arducopter;

    server->clock_file = DATA_CLOCK;
    bool ok = configure_radio(sim, err) && prepare_site(sim, err) &&
              file_make_folder(DATA_LUA "/protocols", err) &&
              clock_start(&sim->clock, DATA_CLOCK, sim->speed, is_paced, err) &&
              sim_sky_start(&sim->sky, &sim->site.given, (uint64_t)sim->seed,
                            clock_now_ms(&sim->clock), err) &&
              start_simulator(sim, err) && server_start(server, err) && start_vehicles(sim, err);

    for (int64_t since_ms = monotonic_ms(); ok && !probe_vehicles(sim->vehicles);) {
        ok = server_keep_waiting(server, "the vehicles", since_ms, err);
    }
    return ok;
}

static void announce(struct sim *sim)
{
    const struct settings *settings = &sim->server.settings;

    printf("data:     %s%s\n", sim->server.settings.data,
           sim->temporary_data ? " (removed at the end; --data DIR keeps it)" : "");
    printf("site:     %zu points\n", sim->site.given.point_count);
    if (sim->site.given.point_count == 0) {
        printf("          `bandada site grid AREA --spacing METRES` covers an area with points\n");
    }
    sim_terrain_announce(&sim->site, (size_t)sim->vehicles);
    sim_sky_announce(&sim->sky);
    printf("vehicles: %" PRId64 " %s, at %g times real time%s\n", sim->vehicles,
           sim->arducopter ? "on ArduCopter SITL" : "simulated", sim->speed,
           sim->demo ? ", watching the irradiance" : "");
    if (settings->limits.shares_heights) {
        printf("          sharing heights up to %g m%s\n", heights_top_m(&settings->limits),
               settings->assign && strcmp(settings->assign, FLEET_SWARM_POLICY) == 0
                   ? ", as a swarm"
                   : "");
    } else if (sim->vehicles > 1) {
        printf("          in layers %" PRId64 " m apart\n", settings->limits.layer_spacing_m);
    }
    printf("relay:    udp://127.0.0.1:%" PRId64 ", %" PRId64 " slots of %" PRId64 " ms\n",
           sim->relay_port, settings->schedule.slot_count, settings->schedule.slot_ms);
    if (sim->arducopter) {
        log_warning("ArduCopter takes radio-control input on a UDP port of every interface; on a "
                    "shared network, run this in a network namespace");
    }
    server_announce(&sim->server);
}

static bool run(struct sim *sim, struct error *err)
{
    struct demo demo = { .fleet = sim->fleet };
    int64_t save_ms = 0;

    announce(sim);
    do {
        if (sim->demo) {
            demo_step(&demo);
        }
        follow_terrain(sim);
        if (monotonic_ms() >= save_ms) {
            save_ms = monotonic_ms() + CLOCK_SAVE_PERIOD_MS;
            if (!clock_save(&sim->clock, DATA_CLOCK, err)) {
                log_warning("%s", err->message);
            }
        }
    } while (server_supervise(&sim->server));
    return true;
}

int command_sim(int argc, char **argv)
{
    struct sim sim = { .server = server_defaults(),
                       .vehicles = SIM_DEFAULT_VEHICLES,
                       .speed = 1,
                       .seed = SIM_DEFAULT_SEED };
    struct error err;

    read_options(&sim, argc, argv);
    bool ok = (!sim.site_file || read_site(&sim, &err)) && sim_sky_read(&sim.sky, &err) &&
              ensure_data_folder(&sim, &err) && server_prepare(&sim.server, &err) &&
              start(&sim, &err) && run(&sim, &err);

    db_close(sim.fleet);
    int status = server_finish(&sim.server, ok, &err);

    if (sim.temporary_data && !file_remove_folder(sim.temporary_data, &err)) {
        log_warning("%s", err.message);
    }
    free(sim.temporary_data);
    buffer_free(&sim.sky.text);
    sim_site_free(&sim.site);
    return status;
}
