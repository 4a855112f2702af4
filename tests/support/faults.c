#include "tests/support/faults.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "tests/support/hazards/double_failures.h"
#include "tests/support/hazards/forced_landings.h"
#include "tests/support/hazards/gps_faults.h"
#include "tests/support/hazards/hills.h"

struct faults {
    struct chaos *chaos;
    struct fleet *fleet;
    /* When each vehicle's fault ends, by id. Index 0 is the ground. */
    int64_t repair_ms[CHAOS_MOST_VEHICLES + 1];
    int64_t short_range_until_ms;
    struct aircraft *driven; /* the aircraft under manual control, or NULL */
    int64_t driven_until_ms;
    struct teleop_move move;
    struct gps_faults gps;
    struct fault_excuses excuses;
    struct hills hills;
    struct forced_landings landings;
};

static struct aircraft *any_aircraft(struct faults *faults)
{
    return &faults->fleet->aircraft[random_below(&faults->chaos->random,
                                                 faults->fleet->config.vehicle_count)];
}

/* Most faults are brief, but some last longer than any flight. */
static void schedule_repair(struct faults *faults, uint32_t id)
{
    double seconds = chaos_between(faults->chaos, 0, chaos_one_in(faults->chaos, 5) ? 400 : 40);

    faults->repair_ms[id] = faults->fleet->now_ms + (int64_t)(1000 * seconds);
}

static void cut_radio(struct faults *faults)
{
    uint32_t id = any_aircraft(faults)->id;
    struct antenna *antenna = &faults->fleet->channel.antennas[id];

    antenna->is_deaf = !chaos_one_in(faults->chaos, 4);
    antenna->is_mute = !antenna->is_deaf || !chaos_one_in(faults->chaos, 3);
    schedule_repair(faults, id);
}

/* The fleet splits into groups that hear only their neighbours. */
static void shorten_range(struct faults *faults)
{
    faults->fleet->channel.range_m = chaos_between(faults->chaos, 80, 400);
    faults->short_range_until_ms =
        faults->fleet->now_ms + (int64_t)chaos_between(faults->chaos, 0, 120000);
}

static void restart_vehicle(struct faults *faults)
{
    aircraft_boot(any_aircraft(faults));
}

static void kill_computer(struct faults *faults)
{
    struct aircraft *aircraft = any_aircraft(faults);

    aircraft_kill(aircraft);
    schedule_repair(faults, aircraft->id);
}

static void cut_autopilot_cable(struct faults *faults)
{
    struct aircraft *aircraft = any_aircraft(faults);

    aircraft->autopilot_unheard = true;
    aircraft->autopilot_cut_off = chaos_one_in(faults->chaos, 2);
    schedule_repair(faults, aircraft->id);
}

static void restart_ground(struct faults *faults)
{
    fleet_restart_ground(faults->fleet);
}

static void kill_ground(struct faults *faults)
{
    fleet_kill_ground(faults->fleet);
    schedule_repair(faults, 0);
}

static void let_pilot_take_over(struct faults *faults)
{
    struct aircraft *aircraft = any_aircraft(faults);

    if (aircraft->truth.height_m > 5 && !aircraft->is_piloted && !aircraft->is_forced_down &&
        chaos_one_in(faults->chaos, 3)) {
        /* The vehicle cannot notice a switch to the mode that is already active. */
        aircraft_pilot_selects(aircraft, chaos_one_in(faults->chaos, 2) ||
                                                 aircraft->truth.custom_mode == COPTER_LAND
                                             ? COPTER_LOITER
                                             : COPTER_LAND);
        faults->excuses.may_land_off_pad = faults->excuses.may_fail_points = true;
    }
}

static void start_manual_control(struct faults *faults)
{
    if (!faults->driven) {
        faults->driven = any_aircraft(faults);
        faults->driven_until_ms =
            faults->fleet->now_ms + (int64_t)chaos_between(faults->chaos, 0, 150000);
    }
}

/* The driver is careless, and in the end disconnects without giving the vehicle back. */
static void continue_manual_control(struct faults *faults)
{
    static const char *const keys[] = { "", "", "", "T", "T", "SPACE", "SPACE", "C", "E", "R" };
    struct aircraft *aircraft = faults->driven;
    bool is_over = faults->fleet->now_ms >= faults->driven_until_ms;

    if (chaos_one_in(faults->chaos, 12)) {
        struct geo_offset stick =
            chaos_offset_within(faults->chaos, chaos_one_in(faults->chaos, 4) ? 0 : 1);
        faults->move = (struct teleop_move){ stick.east_m, .y = stick.north_m };
        text_copy(faults->move.keys, sizeof faults->move.keys,
                  stick.east_m ? keys[random_below(&faults->chaos->random, COUNT_OF(keys))] : "");
    }
    aircraft_drive(aircraft, is_over ? NULL : &faults->move);
    faults->driven = is_over ? NULL : aircraft;
}

static void command_vehicles(struct faults *faults)
{
    static const char *const commands[] = { "hold", "recall", "land", "release" };
    const char *command = commands[random_below(&faults->chaos->random, COUNT_OF(commands))];

    if (faults->fleet->ground) {
        fleet_command(faults->fleet, command, 0,
                      chaos_one_in(faults->chaos, 4) ? 0 : any_aircraft(faults)->id);
        faults->excuses.may_land_off_pad |= strcmp(command, "land") == 0;
    }
}

static void command_mission(struct faults *faults)
{
    static const char *const commands[] = { "pause", "pause", "resume", "resume", "abort" };
    const char *command = commands[random_below(&faults->chaos->random, COUNT_OF(commands))];

    if (faults->fleet->ground && faults->chaos->mission_count > 0) {
        fleet_command(faults->fleet, command,
                      faults->chaos->mission_ids[random_below(&faults->chaos->random,
                                                              faults->chaos->mission_count)],
                      0);
    }
}

static void request_mission(struct faults *faults)
{
    chaos_request_mission(faults->chaos);
}

static void change_zones(struct faults *faults)
{
    chaos_change_zones(faults->chaos);
}

/* A disturbance that is listed twice is twice as likely. shorten_range must stay last. */
static void (*const DISTURBANCES[])(struct faults *faults) = {
    request_mission,
    request_mission,
    cut_radio,
    cut_radio,
    cut_radio,
    restart_vehicle,
    kill_computer,
    cut_autopilot_cable,
    restart_ground,
    kill_ground,
    let_pilot_take_over,
    command_vehicles,
    command_mission,
    change_zones,
    start_manual_control,
    start_manual_control,
    shorten_range,
};

/* A bad disk matters most when a command and a restart meet it, so they often follow. */
static void disturb_disk(struct faults *faults)
{
    struct ground_disk *disk = &faults->fleet->disk;

    if (ground_disk_fault(disk) == DISK_SOUND) {
        if (chaos_one_in(faults->chaos, 150)) {
            enum disk_fault fault = 1 + random_below(&faults->chaos->random, DISK_FAULT_COUNT - 1);
            double seconds = chaos_between(faults->chaos, 1, fault == DISK_SLOW ? 200 : 60);
            ground_disk_break(disk, fault, (int64_t)(1000 * seconds));
        }
    } else if (chaos_one_in(faults->chaos, 25)) {
        (chaos_one_in(faults->chaos, 3) ? command_mission : command_vehicles)(faults);
    } else if (chaos_one_in(faults->chaos, 50)) {
        restart_ground(faults);
    }
}

/* Returns whether anything is still broken. */
static bool repair_what_is_due(struct faults *faults)
{
    struct fleet *fleet = faults->fleet;
    bool is_broken = fleet->now_ms < faults->short_range_until_ms;

    fleet->channel.range_m = is_broken ? fleet->channel.range_m : 0;
    is_broken |= gps_faults_repair(&faults->gps, fleet);

    if (!fleet->ground && fleet->now_ms >= faults->repair_ms[0]) {
        fleet_restart_ground(fleet);
    }
    FOR_EACH_AIRCRAFT (aircraft, fleet) {
        if (fleet->now_ms < faults->repair_ms[aircraft->id]) {
            is_broken = true;
            continue;
        }
        fleet_cut_off(fleet, aircraft->id, false);
        aircraft->autopilot_cut_off = aircraft->autopilot_unheard = false;
        if (!aircraft->vehicle) {
            aircraft_boot(aircraft);
        }
    }
    return is_broken || !fleet->ground || ground_disk_fault(&fleet->disk) != DISK_SOUND;
}

struct fault_excuses faults_inject(struct chaos *chaos)
{
    struct fleet *fleet = chaos->fleet;
    struct faults faults = { .chaos = chaos, .fleet = fleet };
    int64_t last_fault_ms = fleet->now_ms + (int64_t)chaos_between(chaos, 30000, 400000);
    /* Layers need the ground to hear every vehicle, so shorten_range is left out there. */
    uint32_t kinds = COUNT_OF(DISTURBANCES) - !chaos->kind.shares_heights;
    uint32_t rarity = 10 + random_below(&chaos->random, 100);
    bool has_bad_disk = !chaos_one_in(chaos, 3);

    faults.landings = forced_landings_seeded(fleet->config.seed);
    faults.hills = hills_start(fleet);
    faults.gps = gps_faults_seeded(fleet->config.seed);
    struct double_failures doubles = double_failures_start(fleet);

    /* Most seeds begin with missions that must share the fleet. */
    for (uint32_t left = 1 + random_below(&chaos->random, 3); left > 0; left--) {
        chaos_request_mission(chaos);
    }
    while (repair_what_is_due(&faults) || fleet->now_ms < last_fault_ms || faults.driven ||
           faults.landings.aircraft) {
        forced_landings_tend(&faults.landings, fleet, fleet->now_ms < last_fault_ms);
        fleet_run_until(fleet, fleet->now_ms + 1 + random_below(&chaos->random, 1000));
        hills_tend(&faults.hills, last_fault_ms);
        if (faults.driven) {
            continue_manual_control(&faults);
        }
        if (fleet->now_ms < last_fault_ms && chaos_one_in(chaos, rarity)) {
            DISTURBANCES[random_below(&chaos->random, kinds)](&faults);
        }
        if (fleet->now_ms < last_fault_ms) {
            gps_faults_disturb(&faults.gps, fleet);
            double_failures_inject(&doubles, faults.repair_ms);
        }
        faults.excuses.may_land_off_pad |= double_failures_force_landing(&doubles);
        if (fleet->now_ms < last_fault_ms && has_bad_disk) {
            disturb_disk(&faults);
        }
    }
    fleet_run_for(fleet, 15);
    fleet_command(fleet, "release", 0, 0);
    for (int64_t i = 0; i < chaos->mission_count; i++) {
        fleet_command(fleet, "resume", chaos->mission_ids[i], 0);
    }
    FOR_EACH_AIRCRAFT (aircraft, fleet) {
        faults.excuses.may_land_off_pad |= aircraft->was_ever_forced_down;
        faults.excuses.may_fail_points |= aircraft->was_ever_forced_down;
    }
    return faults.excuses;
}
