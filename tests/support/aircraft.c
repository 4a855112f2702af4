#include "tests/support/aircraft.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/fingerprint.h"

enum { PILOT_SYSTEM = 255 };

const struct sensor_configs UNPLUGGED_SENSOR = {
    { { SENSOR_MAIN, "serial", "serial:/dev/ttyUSB1", .calibration.gain = 1 } }, 1, "serial"
};

/* A datagram begins with its header, which has only the message's type. */
enum { TYPE_OFFSET = 3, STATUS_TYPE = 2 };

static void transmit_for_vehicle(void *context, const uint8_t *bytes, size_t length)
{
    struct aircraft *aircraft = context;

    aircraft->sent_count++;
    aircraft->status_count += bytes[TYPE_OFFSET] == STATUS_TYPE;
    aircraft->world->transmit(aircraft->world->context, aircraft->id, bytes, length);
}

/* A computer with a bad disk also stalls now and then, for longer than a slot. */
static int64_t stall_ms(void *context)
{
    const struct aircraft *aircraft = context;
    struct random random =
        random_seeded(aircraft->config.bad_disk_seed + (uint64_t)*aircraft->world->now_ms);
    const struct tdma_schedule *schedule = &aircraft->world->channel->schedule;
    int64_t cycle = (*aircraft->world->now_ms + schedule->guard_ms) / tdma_cycle_ms(schedule);
    bool stalls = aircraft->config.bad_disk_seed && random_below(&random, 20) == 0;

    return stalls || aircraft->overruns_slot[cycle % 2] ? 250 : 0;
}

static void queue_bytes(void *queue, const uint8_t *bytes, size_t length)
{
    buffer_append(queue, bytes, length);
}

static bool write_file(const struct aircraft *aircraft, struct buffer *file, const char *text)
{
    if (*aircraft->world->now_ms < aircraft->disk_fails_until_ms) {
        return false;
    }
    file->length = 0;
    buffer_append_text(file, text);
    return true;
}

static bool write_disk(void *aircraft, const char *text)
{
    return write_file(aircraft, &((struct aircraft *)aircraft)->disk, text);
}

static bool write_results_file(void *context, const char *text)
{
    struct aircraft *aircraft = context;

    aircraft->results_rewrite_count++;
    return write_file(aircraft, &aircraft->results_file, text);
}

/* A failure leaves a torn line. */
static bool append_to_results_file(void *context, const char *text)
{
    struct aircraft *aircraft = context;
    bool fails = *aircraft->world->now_ms < aircraft->disk_fails_until_ms;

    buffer_append(&aircraft->results_file, text, strlen(text) / (fails ? 2 : 1));
    return !fails;
}

static bool write_pack_file(void *aircraft, const char *text)
{
    return write_file(aircraft, &((struct aircraft *)aircraft)->pack_file, text);
}

static bool write_scripts_file(void *aircraft, const char *text)
{
    return write_file(aircraft, &((struct aircraft *)aircraft)->scripts_file, text);
}

static bool write_runs_file(void *aircraft, const char *text)
{
    return write_file(aircraft, &((struct aircraft *)aircraft)->runs_file, text);
}

static bool write_terrain_file(void *aircraft, const char *text)
{
    return write_file(aircraft, &((struct aircraft *)aircraft)->terrain_file, text);
}

/* Returns how long the next job takes. Now and then the disk also sticks or fails for a while. */
static int64_t disturb_disk(struct aircraft *aircraft)
{
    struct random *random = &aircraft->disk_random;
    int64_t until_ms = *aircraft->world->now_ms + random_below(random, 120000);

    if (random_below(random, 10) == 0) {
        *(random_below(random, 2) ? &aircraft->disk_stuck_until_ms
                                  : &aircraft->disk_fails_until_ms) = until_ms;
    }
    return random_below(random, 1500);
}

static void wake_for_job(const struct disk_runner *runner)
{
    if (runner->job && runner->due_ms < runner->aircraft->wake_ms) {
        runner->aircraft->wake_ms = runner->due_ms;
    }
}

static void submit_job(void *context, struct job *job)
{
    struct disk_runner *runner = context;
    struct aircraft *aircraft = runner->aircraft;

    assert(!runner->job);
    runner->job = job;
    runner->due_ms =
        *aircraft->world->now_ms + (aircraft->config.bad_disk_seed ? disturb_disk(aircraft) : 0);
    wake_for_job(runner);
}

static void run_due_job(struct disk_runner *runner)
{
    const struct aircraft *aircraft = runner->aircraft;
    struct job *job = runner->job;

    if (!job || *aircraft->world->now_ms < runner->due_ms) {
        return;
    }
    if (*aircraft->world->now_ms < aircraft->disk_stuck_until_ms) {
        runner->due_ms = *aircraft->world->now_ms + 1000;
        return;
    }
    runner->job = NULL;
    job->run(job);
    job->finish(job);
}

static int64_t own_time_ms(const struct aircraft *aircraft)
{
    return aircraft->boot_date_ms +
           llround((double)(*aircraft->world->now_ms - aircraft->booted_ms) *
                   (1 + aircraft->config.clock_drift));
}

static double pad_height_setting_m(const struct aircraft *aircraft)
{
    return aircraft->config.pad_height_m + aircraft->config.pad_height_error_m;
}

double aircraft_height_error_m(const struct aircraft *aircraft)
{
    return aircraft->truth.altitude_m - FLEET_DATUM_M - pad_height_setting_m(aircraft) -
           copter_believed_height_m(aircraft->copter);
}

void aircraft_kill(struct aircraft *aircraft)
{
    vehicle_free(aircraft->vehicle);
    report_ledger_note_kill(&aircraft->ledger);
    aircraft->vehicle = NULL;
    aircraft->saving = aircraft->saving_results = aircraft->saving_pack = aircraft->saving_scripts =
        aircraft->saving_runs = aircraft->saving_terrain = aircraft->reading =
            (struct disk_runner){ .aircraft = aircraft };
    aircraft->wake_ms = INT64_MAX;
}

void aircraft_boot(struct aircraft *aircraft)
{
    const struct aircraft_world *world = aircraft->world;
    struct vehicle_config config = {
        .id = aircraft->config.claimed_id ? aircraft->config.claimed_id : aircraft->id,
        .boot_id = 1 + random_below(world->random, INT32_MAX),
        .mesh = { world->channel->schedule, FLEET_KEY,
                  .air = { transmit_for_vehicle, aircraft, stall_ms } },
        .autopilot = { queue_bytes, &aircraft->to_copter },
        .store = { { submit_job, &aircraft->saving },
                   write_disk,
                   aircraft,
                   .saved = aircraft->disk.data },
        .result_store = { { submit_job, &aircraft->saving_results },
                          write_results_file,
                          aircraft,
                          aircraft->results_file.data,
                          append_to_results_file },
        .pack_store = { { submit_job, &aircraft->saving_pack },
                        write_pack_file,
                        aircraft,
                        .saved = aircraft->pack_file.data },
        .pack = aircraft->config.lacks_pack_setting ? (struct pack){ 0 }
                                                    : pack_model_pack(aircraft->config.battery),
        .reading = { submit_job, &aircraft->reading },
        .script_store = { { submit_job, &aircraft->saving_scripts },
                          write_scripts_file,
                          aircraft,
                          aircraft->scripts_file.data },
        .flown_store = { { submit_job, &aircraft->saving_runs },
                         write_runs_file,
                         aircraft,
                         aircraft->runs_file.data },
        .terrain_store = { { submit_job, &aircraft->saving_terrain },
                           write_terrain_file,
                           aircraft,
                           aircraft->terrain_file.data },
        .observer = report_ledger_observer(&aircraft->ledger),
        .scripts = { .own = aircraft->config.own_scripts, .shipped = world->scripts.shipped },
        .prefers_own_scripts = aircraft->config.prefers_own_scripts,
        .limits = *world->limits,
        .pad_height_m = pad_height_setting_m(aircraft),
        .sets_parameters = !aircraft->config.keeps_parameters,
        .is_preflight_check = aircraft->config.runs_check,
        .sensors = aircraft->config.sensors ? *aircraft->config.sensors : SIMULATED_SENSORS,
    };

    if (aircraft->config.layer_spacing_m) {
        config.limits.layer_spacing_m = aircraft->config.layer_spacing_m;
    }
    aircraft_kill(aircraft);
    aircraft->booted_ms = aircraft->wake_ms = aircraft->linked_ms = *world->now_ms;
    aircraft->boot_date_ms =
        60000 + (int64_t)(random_fraction(world->random) * 2 * (double)*world->now_ms);
    aircraft->vehicle = vehicle_new(&config, own_time_ms(aircraft));
}

void aircraft_build(struct aircraft *aircraft, const struct aircraft_world *world, uint32_t id,
                    struct aircraft_config config)
{
    const struct landscape *landscape = &world->landscape;

    if (landscape->altitude_m) {
        config.pad_height_m =
            landscape->altitude_m(landscape->context, geo_moved(FLEET_ORIGIN, config.pad)) -
            FLEET_DATUM_M;
    }
    *aircraft = (struct aircraft){ world,
                                   id,
                                   config,
                                   geo_moved(FLEET_ORIGIN, config.pad),
                                   .disk_random = random_seeded(config.bad_disk_seed),
                                   .built_ms = *world->now_ms,
                                   .ledger.now_ms = world->now_ms,
                                   .lowest_battery_pct = 100 };
    aircraft->copter = copter_new(
        &(struct copter_config){ .system_id = (uint8_t)id,
                                 .pad = aircraft->pad,
                                 .firmware = config.avionics.firmware,
                                 .pad_altitude_m = FLEET_DATUM_M + config.pad_height_m,
                                 .endurance_s = world->endurance_s * (1 - config.capacity_loss),
                                 .battery = config.battery,
                                 .is_cold = config.is_cold,
                                 .has_camera = config.has_camera,
                                 .wire = { queue_bytes, &aircraft->to_vehicle },
                                 .wind_m_s = world->wind_m_s,
                                 .landscape = *landscape },
        *world->now_ms);
    avionics_connect(config.avionics, aircraft->copter, (uint8_t)id);
    aircraft->truth = copter_truth(aircraft->copter);
    aircraft_boot(aircraft);
}

void aircraft_release(struct aircraft *aircraft)
{
    aircraft_kill(aircraft);
    copter_free(aircraft->copter);
    buffer_free(&aircraft->disk);
    buffer_free(&aircraft->results_file);
    free(aircraft->ledger.entries);
    buffer_free(&aircraft->track);
    buffer_free(&aircraft->pack_file);
    buffer_free(&aircraft->scripts_file);
    buffer_free(&aircraft->runs_file);
    buffer_free(&aircraft->terrain_file);
    buffer_free(&aircraft->to_copter);
    buffer_free(&aircraft->to_vehicle);
}

void aircraft_pilot_selects(struct aircraft *aircraft, enum copter_mode mode)
{
    struct mavlink_writer writer = { .wire = { queue_bytes, &aircraft->to_copter },
                                     .self = { PILOT_SYSTEM, 1 } };
    const struct mavlink_command_long command = { .command = MAV_CMD_DO_SET_MODE,
                                                  .param1 = 1,
                                                  .param2 = (float)mode,
                                                  .target_system = (uint8_t)aircraft->id };

    mavlink_send(&writer,
                 &(struct mavlink_message){ MAVLINK_COMMAND_LONG, .as.command_long = command });
    aircraft->pilots_mode = mode;
}

void aircraft_step_program(struct aircraft *aircraft)
{
    enum { RETRIED_WITHIN_MS = 1200 };
    int64_t own_ms = own_time_ms(aircraft);

    run_due_job(&aircraft->saving);
    run_due_job(&aircraft->saving_results);
    run_due_job(&aircraft->saving_pack);
    run_due_job(&aircraft->saving_scripts);
    run_due_job(&aircraft->saving_runs);
    run_due_job(&aircraft->saving_terrain);
    run_due_job(&aircraft->reading);
    vehicle_step(aircraft->vehicle, own_ms);
    if (!aircraft->saving.job && !aircraft->saving_results.job &&
        *aircraft->world->now_ms - RETRIED_WITHIN_MS >= aircraft->disk_fails_until_ms) {
        report_ledger_note_idle_disk(&aircraft->ledger);
    }
    aircraft->wake_ms =
        *aircraft->world->now_ms + vehicle_wake_ms(aircraft->vehicle, own_ms) - own_ms;
    wake_for_job(&aircraft->saving);
    wake_for_job(&aircraft->saving_results);
    wake_for_job(&aircraft->saving_pack);
    wake_for_job(&aircraft->saving_scripts);
    wake_for_job(&aircraft->saving_runs);
    wake_for_job(&aircraft->saving_terrain);
    wake_for_job(&aircraft->reading);
}

void aircraft_hear(struct aircraft *aircraft, const uint8_t *datagram, size_t length)
{
    if (aircraft->vehicle) {
        vehicle_hear_radio(aircraft->vehicle, own_time_ms(aircraft), datagram, length);
    }
}

void aircraft_hear_instrument(struct aircraft *aircraft, size_t sensor, const char *text)
{
    if (aircraft->vehicle) {
        vehicle_hear_instrument(aircraft->vehicle, own_time_ms(aircraft), sensor,
                                (const uint8_t *)text, strlen(text));
    }
}

void aircraft_drive(struct aircraft *aircraft, const struct teleop_move *move)
{
    if (aircraft->vehicle) {
        vehicle_hear_move(aircraft->vehicle, own_time_ms(aircraft), move);
    }
}

static void observe(struct aircraft *aircraft)
{
    bool was_flying = aircraft->truth.landed_state != MAV_LANDED_STATE_ON_GROUND;

    aircraft->truth = copter_truth(aircraft->copter);
    if (aircraft->world->channel->range_m > 0) {
        aircraft->world->channel->antennas[aircraft->id].place =
            geo_between(FLEET_ORIGIN, aircraft->truth.place);
    }
    aircraft->has_lost_computer |=
        !aircraft->vehicle || aircraft->autopilot_cut_off || aircraft->autopilot_unheard;
    aircraft->is_piloted |= aircraft->truth.custom_mode == aircraft->pilots_mode && was_flying;
    aircraft->is_forced_down |= copter_is_adrift(aircraft->copter);
    aircraft->was_ever_forced_down |= aircraft->is_forced_down;
    if (was_flying) {
        aircraft->lowest_battery_pct =
            fmin(aircraft->lowest_battery_pct, aircraft->truth.battery_pct);
    }
    if (aircraft->truth.landed_state != MAV_LANDED_STATE_ON_GROUND && !was_flying) {
        aircraft->takeoff_count++;
        aircraft->is_piloted = aircraft->is_forced_down = aircraft->has_lost_computer = false;
        aircraft->may_use_half_reserve = aircraft->was_told_to_land = false;
        aircraft->pilots_mode = COPTER_STABILIZE;
    }
}

static void begin_second(struct aircraft *aircraft)
{
    const struct aircraft_world *world = aircraft->world;

    buffer_append(&aircraft->track, &aircraft->truth.place, sizeof aircraft->truth.place);
    if (world->gps_wander.share > 0) {
        gps_wander_apply(world->gps_wander, aircraft->id, *world->now_ms,
                         copter_sensor_faults(aircraft->copter));
    }
}

static size_t track_offset(const struct aircraft *aircraft, int64_t time_ms)
{
    return (size_t)(time_ms - aircraft->built_ms) / 1000 * sizeof(struct geo_point);
}

struct geo_point aircraft_place_at(const struct aircraft *aircraft, int64_t time_ms)
{
    struct geo_point place = aircraft->truth.place;

    if (track_offset(aircraft, time_ms) < aircraft->track.length) {
        memcpy(&place, aircraft->track.data + track_offset(aircraft, time_ms), sizeof place);
    }
    return place;
}

void aircraft_fly(struct aircraft *aircraft)
{
    if (track_offset(aircraft, *aircraft->world->now_ms) >= aircraft->track.length) {
        begin_second(aircraft);
    }
    copter_advance(aircraft->copter, *aircraft->world->now_ms);
    fingerprint_add(aircraft->world->fingerprint, *aircraft->world->now_ms,
                    aircraft->to_copter.data, aircraft->to_copter.length);
    if (!aircraft->autopilot_cut_off) {
        copter_hear(aircraft->copter, (const uint8_t *)aircraft->to_copter.data,
                    aircraft->to_copter.length);
    }
    aircraft->to_copter.length = 0;
    if (aircraft->vehicle && !aircraft->autopilot_cut_off && !aircraft->autopilot_unheard &&
        aircraft->to_vehicle.length > 0) {
        vehicle_hear_autopilot(aircraft->vehicle, own_time_ms(aircraft),
                               (const uint8_t *)aircraft->to_vehicle.data,
                               aircraft->to_vehicle.length);
        aircraft_step_program(aircraft);
    }
    aircraft->to_vehicle.length = 0;
    observe(aircraft);
}
