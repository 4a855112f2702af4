#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/log.h"
#include "core/base/loop.h"
#include "core/base/memory.h"
#include "core/config/data_folder.h"
#include "core/config/options.h"
#include "core/flight/heights.h"
#include "core/mesh/radio.h"
#include "vehicle/blackbox/writer.h"
#include "vehicle/manual/teleop.h"
#include "vehicle/options.h"
#include "vehicle/preflight_check.h"

#define OUTBOX_FILE "outbox"

enum { READ_BYTES = 4096, MAX_OUTBOX_BYTES = 1 << 20, REVIEW_PERIOD_MS = 1000 };

struct board {
    struct clock clock;
    struct radio radio;
    struct channel autopilot;
    struct channel instrument;
    struct vehicle *vehicle;
    struct teleop *teleop; /* these two are NULL in a check */
    struct blackbox *blackbox;
    _Atomic int64_t fleet_offset_ms; /* from our clock */
    int64_t review_ms;
};

static void note(void *context, const char *kind, const char *text)
{
    struct board *board = context;
    int64_t offset_ms = board->fleet_offset_ms;

    blackbox_note(board->blackbox, kind,
                  offset_ms != VEHICLE_NO_OFFSET ? clock_now_ms(&board->clock) + offset_ms : 0,
                  text);
}

/* The log may come from any thread, but this is the vehicle's own. */
static void note_from_vehicle(void *context, const char *kind, const char *text)
{
    struct board *board = context;

    board->fleet_offset_ms =
        board->vehicle ? vehicle_fleet_offset_ms(board->vehicle) : VEHICLE_NO_OFFSET;
    note(board, kind, text);
}

static void note_log(void *context, const char *level, const char *message)
{
    note(context, strcmp(level, "info") == 0 ? "log" : level, message);
}

static void alert(void *context, const char *text)
{
    teleop_alert(((struct board *)context)->teleop, text);
}

static const struct backfill *earlier_runs(void *context)
{
    return blackbox_earlier_runs(((struct board *)context)->blackbox);
}

/* A failing card must not end a flight: the results are in memory too. */
static void save_outbox(void *context, const char *text)
{
    struct error err;

    (void)context;
    if (!file_replace_durably(OUTBOX_FILE, text, &err)) {
        log_warning("%s", err.message);
    }
}

static void hear_radio(void *context, const uint8_t *datagram, size_t length)
{
    struct board *board = context;

    vehicle_hear_radio(board->vehicle, clock_now_ms(&board->clock), datagram, length);
}

static void take_turn(struct board *board)
{
    const struct clock *clock = &board->clock;
    struct pollfd watched[3 + TELEOP_WATCHED_COUNT] = {
        { board->radio.channel.fd, POLLIN, 0 },
        { board->autopilot.fd, POLLIN, 0 },
        { board->instrument.fd, POLLIN, 0 },
    };
    uint8_t bytes[READ_BYTES];
    ssize_t length;

    teleop_watch(board->teleop, watched + 3);
    loop_wait(watched, COUNT_OF(watched),
              clock_wait_us(clock, vehicle_wake_ms(board->vehicle, clock_now_ms(clock))));
    if (watched[0].revents) {
        radio_receive(&board->radio, hear_radio, board);
    }
    while (watched[1].revents &&
           (length = channel_read(&board->autopilot, bytes, sizeof bytes)) >= 0) {
        vehicle_hear_autopilot(board->vehicle, clock_now_ms(clock), bytes, (size_t)length);
    }
    while (watched[2].revents &&
           (length = channel_read(&board->instrument, bytes, sizeof bytes)) >= 0) {
        vehicle_hear_instrument(board->vehicle, clock_now_ms(clock), bytes, (size_t)length);
    }
    teleop_serve(board->teleop, watched + 3, board->vehicle, clock_now_ms(clock));
    vehicle_step(board->vehicle, clock_now_ms(clock));

    if (monotonic_ms() >= board->review_ms) {
        board->review_ms = monotonic_ms() + REVIEW_PERIOD_MS;
        vehicle_review_scripts(board->vehicle);
    }
    radio_tend(&board->radio);
    channel_tend(&board->autopilot);
    channel_tend(&board->instrument);
}

static bool check(struct board *board, int64_t wait_s, struct error *err)
{
    int64_t deadline_ms = monotonic_ms() + 1000 * wait_s;
    struct buffer report = { 0 };
    bool all_well;

    do {
        take_turn(board);
        report.length = 0;
        all_well = preflight_check_report(board->vehicle, &report);
    } while (!all_well && monotonic_ms() < deadline_ms && !loop_stopping());
    fputs(report.data, stdout);
    fflush(stdout);
    buffer_free(&report);
    return all_well || FAIL(err, ERROR_UNAVAILABLE, "not_ready", "not ready to fly");
}

/* Neither is needed to fly. */
static void open_extras(struct board *board, struct vehicle_options *options)
{
    struct vehicle_config *config = &options->config;
    const struct teleop_config teleop = { config->id,          options->name,
                                          options->teleop,     options->controllers,
                                          options->is_keyless, config->mesh.key };
    struct error err;

    board->fleet_offset_ms = VEHICLE_NO_OFFSET;
    board->blackbox = blackbox_open(
        (struct blackbox_config){ config->id, options->blackbox_mb << 20, board->clock.simulated });
    config->observer = (struct vehicle_observer){ note_from_vehicle, alert, earlier_runs, board };
    log_listen(note_log, board);
    log_info("vehicle %u starts", config->id);
    if (strcmp(options->teleop, TELEOP_OFF) != 0 && !(board->teleop = teleop_open(&teleop, &err))) {
        log_warning("it cannot be driven by hand: %s", err.message);
    }
}

static bool run(struct board *board, struct vehicle_options *options, struct error *err)
{
    struct vehicle_config *config = &options->config;
    char *shipped = file_beside_program(SHIPPED_FOLDER "/lua");
    struct buffer saved = { 0 };

    file_read(OUTBOX_FILE, MAX_OUTBOX_BYTES, &saved,
              err); /* there is none before the first result */
    config->boot_id = 1 + arc4random_uniform(UINT32_MAX);
    config->mesh.air = (struct mesh_air){ radio_send, &board->radio };
    config->autopilot = (struct mavlink_wire){ channel_write, &board->autopilot };
    config->store = (struct outbox_store){ save_outbox, NULL, saved.data };
    config->scripts = (struct script_folders){ DATA_LUA, options->lua, shipped };
    if (!config->is_preflight_check) {
        open_extras(board, options);
    }
    board->vehicle = vehicle_new(config, clock_now_ms(&board->clock));

    bool ok = !config->is_preflight_check || check(board, options->wait_s, err);
    while (!config->is_preflight_check && !loop_stopping()) {
        take_turn(board);
    }
    vehicle_free(board->vehicle);
    teleop_close(board->teleop);
    if (board->blackbox) {
        blackbox_close(board->blackbox);
        log_listen(NULL, NULL);
    }
    buffer_free(&saved);
    free(shipped);
    return ok;
}

static bool read_key(const char *path, struct mesh_key *key, struct error *err)
{
    return mesh_key_read(path, key, err) ||
           (err->kind == ERROR_NOT_FOUND &&
            FAIL(err, ERROR_NOT_FOUND, "no_key",
                 "there is no %s: copy it from the ground's data folder", path));
}

static bool read_sky(struct vehicle_options *options, struct error *err)
{
    const char *bytes;
    size_t length;

    return !options->sky ||
           (file_map(options->sky, &bytes, &length, err) &&
            ((options->config.sky_record = sky_record_in(bytes, length)) ||
             FAIL(err, ERROR_INVALID, "bad_sky", "%s is not from bandada sim", options->sky)));
}

int main(int argc, char **argv)
{
    static struct board board;
    struct vehicle_options options;
    struct mesh_config *mesh = &options.config.mesh;
    struct error err;

    vehicle_options_parse(&options, argc, argv);
    loop_catch_signals();
    bool ok = clock_open_steady(&board.clock, options.clock, &err) &&
              data_folder_enter(options.data, &err) && data_folder_claim("bandada-vehicle", &err) &&
              read_key(options.key, &mesh->key, &err) && read_sky(&options, &err) &&
              channel_open(&board.radio.channel, options.radio, &err) &&
              tdma_settle(&mesh->schedule, board.radio.channel.baud, &err) &&
              heights_check(&options.config.limits, &mesh->schedule, &err) &&
              channel_open(&board.autopilot, options.autopilot, &err) &&
              channel_open(&board.instrument, options.instrument, &err) &&
              run(&board, &options, &err);
    return program_status(ok, &err);
}
