/* bandada-simulator: runs a fleet's simulated autopilots and its radio relay. */
#include <stdlib.h>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/loop.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/config/fleet_defaults.h"
#include "core/config/options.h"
#include "core/geo/terrain_bytes.h"
#include "core/link/channel.h"
#include "vehicle/sim/arducopter/copter.h"
#include "vehicle/sim/gps_wander.h"
#include "vehicle/sim/relay.h"

enum { MAX_VEHICLES = 63 };

struct settings {
    const char *clock;
    struct words pads;
    double pad_altitude_m;
    const char *terrain;
    double endurance_s;
    int64_t relay_port;
    int64_t autopilot_port;
    double loss;
    double gps_error;
    int64_t seed;
};

struct world {
    struct clock clock;
    struct relay relay;
    struct copter *copters[MAX_VEHICLES];
    struct channel links[MAX_VEHICLES];
    struct pollfd sockets[MAX_VEHICLES + 1]; /* each copter's, then the relay's */
    size_t copter_count;
    struct gps_wander gps_wander;
    struct terrain terrain;
    struct modelled_ground ground;
};

static struct settings read_settings(int argc, char **argv)
{
    struct settings settings = {

        .pad_altitude_m = 500,
        .endurance_s = FLEET_ENDURANCE_S,
        .autopilot_port = FLEET_AUTOPILOT_PORT,
    };
    const struct option_row rows[] = {
        { "relay-port", OPTION_INTEGER, &settings.relay_port, "PORT", "where the radio listens",
          .min = 1, .max = UINT16_MAX, .required = true },
        { "pad", OPTION_WORDS, &settings.pads, "LAT,LON", .help = "one for each autopilot" },
        { "autopilot-port", OPTION_INTEGER, &settings.autopilot_port, "PORT",
          "autopilot N talks to this UDP port + 10 N", .min = 1, .max = 63000 },
        { "pad-altitude", OPTION_REAL, &settings.pad_altitude_m, "METRES",
          "of flat ground, above sea level", .min = -500, .max = 10000 },
        { "terrain", OPTION_TEXT, &settings.terrain, "FILE",
          .help = "the shape of the ground, as `bandada sim` writes it" },
        { "endurance", OPTION_REAL, &settings.endurance_s, "SECONDS", "of a full battery",
          .min = 60, .max = 86400 },
        { "loss", OPTION_REAL, &settings.loss, "FRACTION", "of datagrams that a listener misses",
          .max = 1 },
        { "gps-error", OPTION_REAL, &settings.gps_error, "FRACTION",
          "of the error bounds, by which the positions wander", .max = 1 },
        { "seed", OPTION_INTEGER, &settings.seed, "N", "for the losses and the errors",
          .max = UINT32_MAX },
        CLOCK_OPTION(settings.clock),
    };
    const struct program_usage usage = {
        "bandada-simulator",
        "Simulates a fleet's autopilots and its radio, on loopback. `bandada sim` runs it.",
        .rows = rows,
        .row_count = COUNT_OF(rows),
    };

    options_parse(&usage, argc, argv);
    if (settings.pads.count > MAX_VEHICLES) {
        options_refuse(usage.name, "it takes up to %d pads", MAX_VEHICLES);
    }
    return settings;
}

static struct geo_point parse_pad(const char *text)
{
    char *comma;
    struct geo_point pad = { strtod(text, &comma), NAN };

    if (*comma != ',' || !text_to_real(comma + 1, &pad.longitude_deg) || !geo_is_fix(pad)) {
        options_refuse("bandada-simulator", "--pad takes LAT,LON in degrees, not '%s'", text);
    }
    return pad;
}

static bool add_copter(struct world *world, const struct settings *settings, struct error *err)
{
    size_t index = world->copter_count;
    int64_t id = (int64_t)index + 1;
    char *companion =
        text_format("relay:%d", (int)(settings->autopilot_port + FLEET_PORT_STEP * id));
    struct channel *link = &world->links[index];
    bool is_open = channel_open(link, companion, err);
    struct geo_point pad = parse_pad(settings->pads.items[index]);
    const struct copter_config config = {
        .system_id = (uint8_t)id,
        .pad = pad,
        .pad_altitude_m = modelled_ground_altitude_m(&world->ground, pad),
        .landscape = modelled_ground_landscape(&world->ground),
        .endurance_s = settings->endurance_s,
        .wire = { channel_write, link },
        .has_camera = true,
    };

    free(companion);
    world->sockets[index] = (struct pollfd){ .fd = link->fd, .events = POLLIN };
    if (!is_open) {
        return false;
    }
    world->copters[world->copter_count++] = copter_new(&config, clock_now_ms(&world->clock));
    return true;
}

static bool load_ground(struct world *world, const struct settings *settings, struct error *err)
{
    const char *bytes;
    size_t length;

    world->ground = (struct modelled_ground){ &world->terrain, settings->pad_altitude_m };
    return !settings->terrain || (file_map(settings->terrain, &bytes, &length, err) &&
                                  terrain_bytes_read(bytes, length, &world->terrain, err));
}

static bool create(struct world *world, const struct settings *settings, struct error *err)
{
    struct sockaddr_in address = net_loopback((uint16_t)settings->relay_port);
    bool ok = clock_open(&world->clock, settings->clock, err) && load_ground(world, settings, err);

    while (ok && world->copter_count < settings->pads.count) {
        ok = add_copter(world, settings, err);
    }
    world->gps_wander = (struct gps_wander){ (uint64_t)settings->seed, settings->gps_error };
    world->relay.loss = settings->loss;
    world->relay.random = random_seeded((uint64_t)settings->seed);
    world->relay.fd = ok ? net_udp_bind(&address, err) : -1;
    world->sockets[world->copter_count] =
        (struct pollfd){ .fd = world->relay.fd, .events = POLLIN };
    return world->relay.fd >= 0;
}

static void run(struct world *world)
{
    uint8_t bytes[MAVLINK_MAX_FRAME];
    ssize_t length;

    while (!loop_stopping()) {
        int64_t wake_ms = world->copter_count ? copter_wake_ms(world->copters[0]) : INT64_MAX;
        clock_wait(&world->clock, world->sockets, world->copter_count + 1, wake_ms);
        if (world->sockets[world->copter_count].revents) {
            relay_repeat(&world->relay);
        }
        int64_t now_ms = clock_now_ms(&world->clock);
        for (size_t i = 0; i < world->copter_count; i++) {
            const struct pollfd *socket = &world->sockets[i];
            if (world->gps_wander.share > 0) {
                gps_wander_apply(world->gps_wander, (uint32_t)i + 1, now_ms,
                                 copter_sensor_faults(world->copters[i]));
            }
            copter_advance(world->copters[i], now_ms);
            while (socket->revents &&
                   (length = channel_read(&world->links[i], bytes, sizeof bytes)) >= 0) {
                copter_hear(world->copters[i], bytes, (size_t)length);
            }
        }
    }
}

int main(int argc, char **argv)
{
    struct settings settings = read_settings(argc, argv);
    struct world *world = memory_new(1, sizeof *world);
    struct error err;

    loop_catch_signals();
    bool ok = create(world, &settings, &err);
    if (ok) {
        run(world);
    }
    for (size_t i = 0; i < world->copter_count; i++) {
        copter_free(world->copters[i]);
    }
    terrain_free(&world->terrain);
    free(world);
    free((void *)settings.pads.items);
    return program_status(ok, &err);
}
