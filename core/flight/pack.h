/* Describes a battery pack: its cells, its chemistry, and the voltage that goes with a charge. */
#pragma once

#include <stdbool.h>

#include "core/base/error.h"

/* MAVLink's SYS_STATUS cannot report the voltage of more cells. */
enum { PACK_FEWEST_CELLS = 2, PACK_MOST_CELLS = 14 };

enum pack_chemistry { PACK_LIPO, PACK_LIHV, PACK_LI_ION, PACK_CHEMISTRY_COUNT };

struct pack {
    int cell_count; /* in series; 0 if the pack is unknown */
    enum pack_chemistry chemistry;
};

/* How far an autopilot's voltage monitor may be wrong, as a fraction. */
#define PACK_MONITOR_ERROR 0.02

struct pack_name {
    char text[24];
};

/* A name is the count of cells and the chemistry, such as 6S-LiPo, 4S-LiHV or 12S-Li-ion. */
bool pack_parse(const char *text, struct pack *pack, struct error *err);
bool pack_check_name(const char *text, struct error *err);
struct pack_name pack_name(struct pack pack);

bool pack_equals(struct pack one, struct pack other);

/* Whether the pack could have this voltage at all. */
bool pack_can_reach(struct pack pack, double resting_v);

/* These two convert between the charge and the voltage of the whole pack, with no load on it. */
double pack_resting_v(struct pack pack, double charge_pct);
double pack_charge_pct(struct pack pack, double resting_v);

/* The voltages under load for an autopilot's low and critical battery failsafes. A healthy pack
 * stays above both until it is into its reserve. */
double pack_low_v(struct pack pack);
double pack_critical_v(struct pack pack);

/* A row for an option table. The target is the name, or NULL. */
#define PACK_OPTION(name)                                                                          \
    {                                                                                              \
        "battery-pack", OPTION_TEXT, &(name), "PACK",                                              \
            "such as 6S-LiPo, 4S-LiHV or 6S-Li-ion (default from the autopilot)",                  \
            .check = pack_check_name                                                               \
    }
