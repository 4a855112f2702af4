/* One aircraft of the in-process fleet: the real on-board program and a simulated autopilot. */
#pragma once

#include "core/base/buffer.h"
#include "tests/support/hazards/avionics.h"
#include "tests/support/radio_channel.h"
#include "tests/support/report_ledger.h"
#include "vehicle/sim/arducopter/copter.h"
#include "vehicle/sim/gps_wander.h"
#include "vehicle/vehicle.h"

enum { FLEET_DATUM_M = 500 };

#define FLEET_ORIGIN ((struct geo_point){ 37.0947, -2.3584 })
#define FLEET_KEY ((struct mesh_key){ "the key of a simulated fleet" })

/* A serial instrument that never prints a line. */
extern const struct sensor_configs UNPLUGGED_SENSOR;

/* What all the aircraft of a fleet have in common. */
struct aircraft_world {
    const int64_t *now_ms;
    struct random *random;
    struct radio_channel *channel;
    uint64_t *fingerprint;
    void (*transmit)(void *context, uint32_t antenna, const uint8_t *bytes, size_t length);
    void *context;
    struct script_folders scripts;
    const struct flight_limits *limits;
    double endurance_s;
    struct geo_offset wind_m_s;
    struct gps_wander gps_wander;
    struct landscape landscape;
};

struct aircraft_config {
    struct geo_offset pad; /* from FLEET_ORIGIN */
    double pad_height_m;   /* on a landscape, the ground decides it */
    double capacity_loss;  /* the fraction of the usual endurance that its batteries lack */
    struct pack_model_config battery;
    bool lacks_pack_setting;
    double pad_height_error_m; /* what its pad-height setting has too much */
    int64_t layer_spacing_m;   /* its own setting, or 0 for the fleet's */
    bool is_cold;              /* its autopilot has only just been switched on */
    double clock_drift;
    uint32_t claimed_id;    /* the id that it transmits, or 0 for its true id */
    uint64_t bad_disk_seed; /* unless it is 0, the disk is often slow, stuck or failing */
    struct avionics avionics;
    bool runs_check;                      /* its program is `bandada-vehicle check` */
    bool has_camera;                      /* in a gimbal */
    const struct sensor_configs *sensors; /* NULL for those of a simulated vehicle */
    const char *own_scripts;              /* the lua/ of its data folder, or NULL */
    bool prefers_own_scripts;
    bool keeps_parameters; /* keeps a new autopilot's defaults, with the failsafes off */
};

/* A runner on the virtual clock. The vehicle gives each runner only one job at a time. */
struct disk_runner {
    struct aircraft *aircraft;
    struct job *job;
    int64_t due_ms;
};

struct aircraft {
    const struct aircraft_world *world;
    uint32_t id;
    struct aircraft_config config;
    struct geo_point pad;
    struct copter *copter;
    struct flight_state truth;
    struct buffer track; /* of struct geo_point: its true place in each second since it was built */
    int64_t built_ms;

    struct vehicle *vehicle; /* NULL while its computer is dead */
    int64_t booted_ms;
    int64_t boot_date_ms; /* what its own clock said then */
    int64_t wake_ms;
    struct buffer disk;
    struct buffer results_file;
    int results_rewrite_count;
    struct buffer pack_file;
    struct buffer scripts_file;
    struct buffer runs_file;
    struct buffer terrain_file;
    struct disk_runner saving;
    struct disk_runner saving_results;
    struct disk_runner saving_pack;
    struct disk_runner saving_scripts;
    struct disk_runner saving_runs;
    struct disk_runner saving_terrain;
    struct disk_runner reading;
    struct random disk_random;
    int64_t disk_stuck_until_ms;
    int64_t disk_fails_until_ms;
    bool overruns_slot[2]; /* in the even cycles, and in the odd cycles */
    struct buffer to_copter;
    struct buffer to_vehicle;
    bool autopilot_cut_off;
    bool autopilot_unheard; /* only the wire from the autopilot is cut */
    bool has_lost_computer; /* in this flight, the program died or a cable was cut */
    enum copter_mode pilots_mode;
    bool is_piloted;     /* until it next takes off */
    bool is_forced_down; /* by a failsafe that lands in place; until it next takes off */
    bool was_ever_forced_down;
    bool was_told_to_land;        /* in this flight */
    bool may_use_half_reserve;    /* in this flight; docs/safety.md lists the cases */
    double fading_height_error_m; /* as it was at `height_error_ms` */
    int64_t height_error_ms;
    unsigned sent_count; /* of datagrams */
    unsigned status_count;
    struct report_ledger ledger;

    /* The zones have changed, and the aircraft has not been at rest within them since. */
    bool may_be_out_of_bounds;

    int takeoff_count;
    double lowest_battery_pct;
    int64_t linked_ms; /* when it last had a radio both ways, a ground, and a program */
};

void aircraft_build(struct aircraft *aircraft, const struct aircraft_world *world, uint32_t id,
                    struct aircraft_config config);
void aircraft_release(struct aircraft *aircraft);

/* Starts or restarts the on-board program, with a clock that is wildly wrong. */
void aircraft_boot(struct aircraft *aircraft);
void aircraft_kill(struct aircraft *aircraft);

/* Changes the flight mode, as a pilot does with the switch of a radio control. */
void aircraft_pilot_selects(struct aircraft *aircraft, enum copter_mode mode);

/* Passes on a controller's input. A NULL move means that the input has expired. */
void aircraft_drive(struct aircraft *aircraft, const struct teleop_move *move);

/* Where the aircraft truly was, within a second before that time. */
struct geo_point aircraft_place_at(const struct aircraft *aircraft, int64_t time_ms);

/* How much higher the aircraft truly is than it believes. */
double aircraft_height_error_m(const struct aircraft *aircraft);

void aircraft_hear(struct aircraft *aircraft, const uint8_t *datagram, size_t length);
void aircraft_hear_instrument(struct aircraft *aircraft, size_t sensor, const char *text);
void aircraft_fly(struct aircraft *aircraft);

/* Runs one step of the on-board program. Call it at wake_ms. */
void aircraft_step_program(struct aircraft *aircraft);
