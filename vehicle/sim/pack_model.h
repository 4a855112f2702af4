/* A simulated battery pack, with the monitor that measures it and the crew that changes it. */
#pragma once

#include <stdint.h>

#include "core/flight/pack.h"

/* With every field 0, the aircraft has healthy 3S LiPo packs and a perfect monitor. */
struct pack_model_config {
    struct pack pack;
    double sag_v;          /* of one cell in a hover; 0 for the usual figure */
    double wear;           /* the fraction of its rated capacity that a pack has lost */
    double missed_current; /* the fraction that the sensor does not see; 1 for a dead sensor */
    double voltage_error;  /* the fraction by which the monitor reads high */
    bool is_voltage_stuck; /* at the full voltage, as in ArduCopter's SITL */
    double used;           /* the fraction that is missing from the first pack */
    int used_spares;       /* and from so many of the packs that are fitted after flights */
};

struct pack_model {
    struct pack_model_config config;
    double endurance_s; /* of a full pack that is not worn */
    double charge;      /* the truth, from 0 to 1 */
    double counted;     /* what the autopilot believes is left, from 0 to 1 */
    double load;        /* 1 in a hover */
    double slow_load;   /* the load as the chemistry follows it, which is with a lag */
    bool has_flown;
    double fitted_s; /* for how long */
};

struct pack pack_model_pack(struct pack_model_config config);
struct pack_model pack_model_new(struct pack_model_config config, double endurance_s);

/* `load` is 0 on the ground. Like ArduCopter's SITL, the aircraft keeps flying on an empty pack. */
void pack_model_step(struct pack_model *model, double load, double step_s);

/* Call while the aircraft is disarmed. Returns true if the crew has just changed the pack, which
 * reboots the autopilot. */
bool pack_model_attend(struct pack_model *model, int64_t resting_ms);

void pack_model_draw(struct pack_model *model, double fraction);
void pack_model_restart_count(struct pack_model *model);

/* The voltage that the monitor reads. */
double pack_model_reading_v(const struct pack_model *model);
