/* What a driver may not do, whatever the script wishes. docs/manual-control.md has the rules. */
#pragma once

#include "vehicle/state.h"

/* Above its pad: where a take-off ends, and below which only a landing goes. */
enum { MANUAL_LOWEST_M = 3 };

struct velocity {
    struct geo_offset level_m_s;
    double up_m_s;
};

/* As much of it as leaves room to stop. `limit` is set if the rest is much less. */
struct velocity manual_limit(const struct vehicle *vehicle, struct velocity wished,
                             const char **limit);

/* Where it would stop if it kept this up for two seconds more. */
struct geo_point manual_reach(const struct vehicle *vehicle, struct velocity velocity);
