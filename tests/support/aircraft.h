/* One aircraft of the in-process fleet: the real on-board program and a simulated autopilot. */
#pragma once

#include "core/base/buffer.h"
#include "vehicle/sim/arducopter/copter.h"
#include "vehicle/vehicle.h"

struct aircraft_config {
    struct geo_offset pad; /* from FLEET_ORIGIN */
    double pad_height_m;
    double weakness; /* the share of its endurance that its packs lack */
    double clock_drift;
    uint32_t claimed_id; /* 0 for its own */
    bool has_no_sensor;
    bool keeps_parameters; /* those of a new autopilot, with its failsafes off */
};

struct aircraft {
    struct fleet *fleet;
    uint32_t id;
    struct aircraft_config config;
    struct geo_point pad;
    struct copter *copter;
    struct flight_state truth;

    struct vehicle *vehicle; /* NULL while its computer is dead */
    int64_t booted_ms;
    int64_t boot_date_ms; /* what its own clock said then */
    int64_t wake_ms;
    struct buffer disk;
    struct buffer to_copter;
    struct buffer to_vehicle;
    bool autopilot_cut_off;
    bool autopilot_unheard; /* only the wire from it is cut */
    bool was_unattended;    /* in this flight, its autopilot has had cause to miss the program */
    enum copter_mode pilots_mode;
    bool is_piloted; /* until it next takes off */

    bool may_be_caught; /* by zones that have changed since it was last at rest within them */

    int takeoff_count;
    double lowest_battery_pct;
    int64_t linked_ms; /* when it last had a radio both ways, a ground, and a program */
};

void aircraft_build(struct aircraft *aircraft, struct fleet *fleet, uint32_t id,
                    struct aircraft_config config);
void aircraft_release(struct aircraft *aircraft);

/* Starts its program, in place of any that runs, with a clock that is wildly wrong. */
void aircraft_boot(struct aircraft *aircraft);
void aircraft_kill(struct aircraft *aircraft);

/* As with the switch of a radio control. */
void aircraft_pilot_selects(struct aircraft *aircraft, enum copter_mode mode);

/* As from a controller; NULL when its input expires. */
void aircraft_drive(struct aircraft *aircraft, const struct teleop_move *move);

void aircraft_hear(struct aircraft *aircraft, const uint8_t *datagram, size_t length);
void aircraft_fly(struct aircraft *aircraft);

/* Call at wake_ms. */
void aircraft_think(struct aircraft *aircraft);
