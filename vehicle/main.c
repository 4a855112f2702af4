/* bandada-vehicle: opens the radio, the autopilot and the instruments, and feeds the state
 * machine. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/job_thread.h"
#include "core/base/log.h"
#include "core/base/loop.h"
#include "core/base/memory.h"
#include "core/config/data_folder.h"
#include "core/config/options.h"
#include "core/flight/heights.h"
#include "core/log/log_thread.h"
#include "core/mesh/radio/radio.h"
#include "vehicle/baud_search.h"
#include "vehicle/blackbox/writer.h"
#include "vehicle/instruments.h"
#include "vehicle/options.h"
#include "vehicle/teleop.h"

#define OUTBOX_FILE "outbox"
#define RESULTS_FILE "results"
#define PACK_FILE "battery"
#define SCRIPTS_FILE "ground-scripts.json"
#define FLOWN_FILE "flown-scripts.json"
#define TERRAIN_FILE "terrain.json"

enum {
    READ_BYTES = 4096,
    MAX_RESULTS_BYTES = 16 << 20,
    MAX_SCRIPTS_BYTES = 64 << 20,
    MAX_OUTBOX_BYTES = 1 << 20,
    REVIEW_PERIOD_MS = 1000
};

struct program {
    struct clock clock;
    struct radio radio;
    struct channel autopilot;
    struct instruments instruments;
    struct job_thread *saving; /* there are two threads, so that no read waits for a sync */
    struct job_thread *reading;
    bool is_saving_failing; /* only the saving thread uses this */
    struct vehicle *vehicle;
    struct teleop *teleop; /* this and the black box are NULL in a preflight check */
    struct blackbox *blackbox;
    _Atomic int64_t fleet_offset_ms; /* the fleet's time minus this computer's */
    int64_t review_ms;
};

static void note(void *context, const char *kind, const char *text)
{
    struct program *program = context;
    int64_t offset_ms = program->fleet_offset_ms;

    blackbox_note(program->blackbox, kind,
                  offset_ms != VEHICLE_NO_OFFSET ? clock_now_ms(&program->clock) + offset_ms : 0,
                  text);
}

/* Log messages come from any thread, but this runs on the vehicle's thread, so it may ask the
 * vehicle for the fleet's time. */
static void note_from_vehicle(void *context, const char *kind, const char *text)
{
    struct program *program = context;

    program->fleet_offset_ms =
        program->vehicle ? vehicle_fleet_offset_ms(program->vehicle) : VEHICLE_NO_OFFSET;
    note(program, kind, text);
}

static void note_log(void *context, const char *level, const char *message)
{
    note(context, strcmp(level, "info") == 0 ? "log" : level, message);
}

static void alert(void *context, const char *text)
{
    teleop_alert(((struct program *)context)->teleop, text);
}

static const struct backfill *earlier_runs(void *context)
{
    return blackbox_earlier_runs(((struct program *)context)->blackbox);
}

/* A failing SD card must not end a flight. The results are still in memory. */
static bool note_saving(struct program *program, bool ok, const struct error *err)
{
    if (!ok && !program->is_saving_failing) {
        log_warning("%s; trying again", err->message);
    }
    program->is_saving_failing = !ok;
    return ok;
}

static bool save_outbox(void *program, const char *text)
{
    struct error err;

    return note_saving(program, file_replace_durably(OUTBOX_FILE, text, &err), &err);
}

static bool save_results(void *program, const char *text)
{
    struct error err;

    return note_saving(program, file_replace_durably(RESULTS_FILE, text, &err), &err);
}

static bool append_results(void *program, const char *text)
{
    struct error err;

    return note_saving(program, file_append_durably(RESULTS_FILE, text, &err), &err);
}

static bool save_terrain(void *program, const char *text)
{
    struct error err;

    return note_saving(program, file_replace_durably(TERRAIN_FILE, text, &err), &err);
}

/* The gauge tries again after a failure, and does without the file if it must. */
static bool save_pack(void *context, const char *text)
{
    struct error err;

    (void)context;
    return file_replace_durably(PACK_FILE, text, &err);
}

/* After a failure the vehicle flies the scripts from memory, and tries again. */
static bool save_scripts(void *path, const char *text)
{
    struct error err;
    bool ok = file_replace_durably(path, text, &err);

    if (!ok) {
        log_warning("%s; trying again", err.message);
    }
    return ok;
}

static void hear_radio(void *context, const uint8_t *datagram, size_t length)
{
    struct program *program = context;

    vehicle_hear_radio(program->vehicle, clock_now_ms(&program->clock), datagram, length);
}

static void run_once(struct program *program)
{
    enum {
        RADIO,
        AUTOPILOT,
        SAVING,
        READING,
        INSTRUMENTS,
        TELEOP = INSTRUMENTS + INSTRUMENTS_WATCHED_COUNT
    };
    const struct clock *clock = &program->clock;
    struct pollfd watched[TELEOP + TELEOP_WATCHED_COUNT] = {
        [RADIO] = { program->radio.channel.fd, POLLIN, 0 },
        [AUTOPILOT] = { program->autopilot.fd, POLLIN, 0 },
        [SAVING] = { job_thread_fd(program->saving), POLLIN, 0 },
        [READING] = { job_thread_fd(program->reading), POLLIN, 0 },
    };
    uint8_t bytes[READ_BYTES];
    ssize_t length;

    instruments_watch(&program->instruments, watched + INSTRUMENTS);
    teleop_watch(program->teleop, watched + TELEOP);
    clock_wait(&program->clock, watched, COUNT_OF(watched),
               vehicle_wake_ms(program->vehicle, clock_now_ms(clock)));
    if (watched[RADIO].revents) {
        radio_receive(&program->radio, hear_radio, program);
    }
    while (watched[AUTOPILOT].revents &&
           (length = channel_read(&program->autopilot, bytes, sizeof bytes)) >= 0) {
        vehicle_hear_autopilot(program->vehicle, clock_now_ms(clock), bytes, (size_t)length);
    }
    instruments_serve(&program->instruments, watched + INSTRUMENTS, program->vehicle,
                      clock_now_ms(clock));
    if (watched[SAVING].revents) {
        job_thread_collect(program->saving);
    }
    if (watched[READING].revents) {
        job_thread_collect(program->reading);
    }
    teleop_serve(program->teleop, watched + TELEOP, program->vehicle, clock_now_ms(clock));
    vehicle_step(program->vehicle, radio_read_clock(&program->radio, clock));

    if (monotonic_ms() >= program->review_ms) {
        program->review_ms = monotonic_ms() + REVIEW_PERIOD_MS;
        vehicle_review_scripts(program->vehicle);
    }
    radio_maintain(&program->radio);
    channel_maintain(&program->autopilot);
}

static void suggest_baud_rate(struct program *program)
{
    struct channel *port = &program->autopilot;

    if (port->kind == CHANNEL_SERIAL && vehicle_hears_only_noise(program->vehicle) &&
        baud_search(port)) {
        printf("The autopilot answers at %" PRId64 " baud: set autopilot = serial:%s:%" PRId64 "\n",
               port->baud, port->target, port->baud);
        fflush(stdout);
    }
}

static bool check(struct program *program, int64_t wait_s, struct error *err)
{
    int64_t deadline_ms = monotonic_ms() + 1000 * wait_s;
    struct buffer report = { 0 };
    bool all_ok;

    do {
        run_once(program);
        report.length = 0;
        all_ok = vehicle_report_check(program->vehicle, &report);
    } while (!all_ok && monotonic_ms() < deadline_ms && !loop_stopping());
    fputs(report.data, stdout);
    fflush(stdout);
    suggest_baud_rate(program);
    buffer_free(&report);
    return all_ok || FAIL(err, ERROR_UNAVAILABLE, "not_ready", "not ready to fly");
}

/* The vehicle can fly without the black box and without manual control, so neither is fatal. */
static void open_blackbox_and_teleop(struct program *program, struct vehicle_options *options)
{
    struct vehicle_config *config = &options->config;
    const struct teleop_config teleop = { config->id,          options->name,
                                          options->teleop,     options->controllers,
                                          options->is_keyless, config->mesh.key,
                                          config->reading };
    struct error err;

    program->fleet_offset_ms = VEHICLE_NO_OFFSET;
    program->blackbox = blackbox_open((struct blackbox_config){
        config->id, options->blackbox_mb << 20, program->clock.simulated });
    config->observer =
        (struct vehicle_observer){ note_from_vehicle, alert, earlier_runs, .context = program };
    log_listen(note_log, program);
    log_info("vehicle %u starts", config->id);
    if (strcmp(options->teleop, TELEOP_OFF) != 0 &&
        !(program->teleop = teleop_open(&teleop, &err))) {
        log_warning("manual control is unavailable: %s", err.message);
    }
}

static bool run(struct program *program, struct vehicle_options *options, struct error *err)
{
    struct vehicle_config *config = &options->config;
    char *shipped = file_beside_program(SHIPPED_FOLDER "/lua");
    struct buffer saved = { 0 };
    struct buffer saved_results = { 0 };
    struct buffer saved_pack = { 0 };
    struct buffer saved_scripts = { 0 };
    struct buffer saved_runs = { 0 };
    struct buffer saved_terrain = { 0 };

    /* A failure is ignored, because a new vehicle has none of these files. */
    file_read(SCRIPTS_FILE, MAX_SCRIPTS_BYTES, &saved_scripts, err);
    file_read(FLOWN_FILE, MAX_SCRIPTS_BYTES, &saved_runs, err);
    file_read(TERRAIN_FILE, MAX_OUTBOX_BYTES, &saved_terrain, err);
    file_read(PACK_FILE, READ_BYTES, &saved_pack, err);
    file_read(OUTBOX_FILE, MAX_OUTBOX_BYTES, &saved, err);
    file_read(RESULTS_FILE, MAX_RESULTS_BYTES, &saved_results, err);
    config->boot_id = 1 + arc4random_uniform(UINT32_MAX);
    config->mesh.air = radio_air(&program->radio);
    config->autopilot = (struct mavlink_wire){ channel_write, &program->autopilot };
    config->store = (struct text_store){ job_thread_runner(program->saving), save_outbox, program,
                                         .saved = saved.data };
    config->result_store = (struct text_store){ config->store.runner, save_results, program,
                                                saved_results.data, append_results };
    config->pack_store =
        (struct text_store){ config->store.runner, config->is_preflight_check ? NULL : save_pack,
                             .saved = saved_pack.data };
    config->script_store = (struct text_store){ config->store.runner, save_scripts,
                                                (char *)SCRIPTS_FILE, .saved = saved_scripts.data };
    config->flown_store = (struct text_store){ config->store.runner, save_scripts,
                                               (char *)FLOWN_FILE, .saved = saved_runs.data };
    config->terrain_store = (struct text_store){ config->store.runner, save_terrain, program,
                                                 .saved = saved_terrain.data };
    config->reading = job_thread_runner(program->reading);
    config->scripts = (struct script_folders){ DATA_LUA, options->lua, shipped };
    if (!config->is_preflight_check) {
        open_blackbox_and_teleop(program, options);
    }
    program->vehicle = vehicle_new(config, clock_now_ms(&program->clock));

    bool ok = !config->is_preflight_check || check(program, options->wait_s, err);
    while (!config->is_preflight_check && !loop_stopping()) {
        run_once(program);
    }
    job_thread_stop(program->saving);
    job_thread_stop(program->reading);
    instruments_close(&program->instruments);
    vehicle_free(program->vehicle);
    teleop_close(program->teleop);
    if (program->blackbox) {
        blackbox_close(program->blackbox);
        log_listen(NULL, NULL);
    }
    buffer_free(&saved);
    buffer_free(&saved_results);
    buffer_free(&saved_pack);
    buffer_free(&saved_scripts);
    buffer_free(&saved_runs);
    buffer_free(&saved_terrain);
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

int main(int argc, char **argv)
{
    static struct program program;
    struct vehicle_options options;
    struct mesh_config *mesh = &options.config.mesh;
    struct error err;

    vehicle_options_parse(&options, argc, argv);
    loop_catch_signals();
    bool ok = log_thread_start(&err) && clock_open_steady(&program.clock, options.clock, &err) &&
              data_folder_enter(options.data, &err) && data_folder_claim("bandada-vehicle", &err) &&
              read_key(options.key, &mesh->key, &err) &&
              (!options.sky || sky_load(&options.config.sky, options.sky, &err)) &&
              channel_open(&program.radio.channel, options.radio, &err) &&
              tdma_prepare(&mesh->schedule, program.radio.channel.baud, &err) &&
              heights_check(&options.config.limits, &mesh->schedule, &err) &&
              channel_open(&program.autopilot, options.autopilot, &err) &&
              instruments_open(&program.instruments, &options.config.sensors, &err) &&
              (program.saving = job_thread_start(&err)) &&
              (program.reading = job_thread_start(&err)) && run(&program, &options, &err);
    return program_status(ok, &err);
}
