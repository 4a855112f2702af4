/* Radios that work in pairs, such as SiK radios. The ground has one radio for each vehicle, and
 * repeats each vehicle's statuses to the other vehicles, which cannot hear it. docs/radios.md says
 * where the figures come from. */
#pragma once

#include "core/link/channel.h"
#include "core/mesh/tdma.h"

enum {
    PAIRS_MOST = 9,

    /* The most that is given to a pair in each direction. A stock SiK pair carries about twice as
     * much, and whatever a pair cannot carry would wait in its buffer, ahead of a recall. */
    PAIRS_BYTES_PER_S = 1400,

    /* The longest that a datagram takes to cross a sound pair. */
    PAIRS_CROSSING_MS = 600,

    /* The longest that the ground takes to repeat the status of every vehicle in the air. */
    PAIRS_REPEAT_MS = 2200,

    /* How much older a neighbour's status may be than on a shared channel. */
    PAIRS_NEIGHBOUR_DELAY_MS = PAIRS_REPEAT_MS + 2 * PAIRS_CROSSING_MS,
};

/* The links that the ground's `radio` setting names. Several links mean pairs. */
struct radio_list {
    char names[PAIRS_MOST][PATH_MAX];
    size_t count;
};

/* Links are separated by spaces or commas. A NULL setting names none. */
bool radio_list_parse(struct radio_list *list, const char *setting, struct error *err);

/* The same, for use as an option's `check`. */
bool radio_list_check(const char *setting, struct error *err);

/* Fails if the fleet's settings ask for more than this many pairs can do. One radio always
 * passes. */
bool pairs_check(size_t radio_count, const struct tdma_schedule *schedule, bool shares_heights,
                 struct error *err);
