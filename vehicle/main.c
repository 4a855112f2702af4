#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/data_folder.h"
#include "core/base/file.h"
#include "core/base/fleet_defaults.h"
#include "core/base/loop.h"
#include "core/base/memory.h"
#include "core/base/net.h"
#include "core/base/options.h"
#include "vehicle/vehicle.h"

enum { MAX_DATAGRAM = 4096 };

struct settings {
    int64_t id;
    const char *data;
    const char *lua;
    const char *clock;
    struct sockaddr_in relay;
    int64_t autopilot_port;
    struct tdma_schedule schedule;
    const char *sensor;
    int64_t seed;
};

/* The autopilot sends to our port, and we answer wherever it last spoke from. */
struct autopilot_socket {
    int fd;
    struct sockaddr_in peer;
};

static struct settings read_settings(int argc, char **argv)
{
    struct settings settings = { .schedule = TDMA_DEFAULT_SCHEDULE };
    const char *relay = NULL;
    const struct option_row rows[] = {
        { "id", OPTION_INTEGER, &settings.id, "N", "this vehicle's id and slot", .min = 1,
          .max = MESH_GROUND_ID - 1, .required = true },
        { "data", OPTION_TEXT, &settings.data, "DIR", "its own folder; lua/ there is read first",
          .required = true },
        { "lua", OPTION_TEXT, &settings.lua, "DIR",
          .help = "scripts to read next, before the shipped ones; relative to --data" },
        { "relay", OPTION_TEXT, &relay, "HOST:PORT", "the mesh's relay", .required = true },
        { "autopilot-port", OPTION_INTEGER, &settings.autopilot_port, "PORT",
          "the loopback UDP port that the autopilot sends to (default 14550 + 10 id)", .min = 1,
          .max = UINT16_MAX },
        { "sensor", OPTION_TEXT, &settings.sensor, "NAME", .help = "the driver in lua/sensors" },
        { "seed", OPTION_INTEGER, &settings.seed, "N", "of the simulated sky", .max = UINT32_MAX },
        TDMA_OPTIONS(settings.schedule),
        CLOCK_OPTION(settings.clock),
    };
    const struct program_usage usage = {
        "bandada-vehicle",
        "Flies the ground's orders on this vehicle's autopilot, with the protocols in Lua.",
        .rows = rows,
        .row_count = COUNT_OF(rows),
    };
    struct error err;

    options_parse(&usage, argc, argv);
    if (!net_parse_address(relay, &settings.relay, &err)) {
        options_refuse(usage.name, "--relay: %s", err.message);
    }
    if (!tdma_has_slot(&settings.schedule, (uint32_t)settings.id)) {
        options_refuse(usage.name, "vehicle %d needs --slots %d or more", (int)settings.id,
                       (int)settings.id + 1);
    }
    if (!settings.autopilot_port) {
        settings.autopilot_port = FLEET_AUTOPILOT_PORT + FLEET_PORT_STEP * settings.id;
    }
    return settings;
}

static void send_to_autopilot(void *context, const uint8_t *frame, size_t length)
{
    const struct autopilot_socket *socket = context;

    sendto(socket->fd, frame, length, 0, (const struct sockaddr *)&socket->peer,
           sizeof socket->peer);
}

static void run(struct vehicle *vehicle, const struct clock *clock, int radio_fd,
                struct autopilot_socket *autopilot)
{
    struct pollfd watched[] = { { autopilot->fd, POLLIN, 0 }, { radio_fd, POLLIN, 0 } };
    socklen_t peer_size = sizeof autopilot->peer;
    uint8_t bytes[MAX_DATAGRAM];
    ssize_t length;

    while (!loop_stopping()) {
        loop_wait(watched, COUNT_OF(watched),
                  clock_wait_us(clock, vehicle_wake_ms(vehicle, clock_now_ms(clock))));
        while (watched[0].revents &&
               (length = recvfrom(autopilot->fd, bytes, sizeof bytes, 0,
                                  (struct sockaddr *)&autopilot->peer, &peer_size)) >= 0) {
            vehicle_hear_autopilot(vehicle, clock_now_ms(clock), bytes, (size_t)length);
        }
        while (watched[1].revents && (length = read(radio_fd, bytes, sizeof bytes)) >= 0) {
            vehicle_hear_radio(vehicle, clock_now_ms(clock), bytes, (size_t)length);
        }
        vehicle_step(vehicle, clock_now_ms(clock));
    }
}

static bool fly(const struct settings *settings, const struct clock *clock, struct error *err)
{
    struct sockaddr_in address = net_loopback((uint16_t)settings->autopilot_port);
    struct autopilot_socket autopilot = { .fd = net_udp_bind(&address, err) };
    int radio_fd = autopilot.fd >= 0 ? net_udp_connect(&settings->relay, err) : -1;

    if (radio_fd < 0) {
        return false;
    }
    char *shipped = file_beside_program(SHIPPED_FOLDER "/lua");
    struct vehicle *vehicle = vehicle_new(&(struct vehicle_config){
        .id = (uint32_t)settings->id,
        .schedule = settings->schedule,
        .radio = { net_send_to_peer, &radio_fd },
        .autopilot = { send_to_autopilot, &autopilot },
        .scripts = { DATA_LUA, settings->lua, shipped },
        .sensor = settings->sensor,
        .sky_seed = (uint64_t)settings->seed,
    });

    run(vehicle, clock, radio_fd, &autopilot);
    vehicle_free(vehicle);
    free(shipped);
    return true;
}

int main(int argc, char **argv)
{
    struct settings settings = read_settings(argc, argv);
    struct clock clock;
    struct error err;

    loop_catch_signals();
    bool ok = clock_open(&clock, settings.clock, &err) && data_folder_enter(settings.data, &err) &&
              fly(&settings, &clock, &err);
    return program_status(ok, &err);
}
