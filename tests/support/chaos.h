/* A simulated fleet whose site, zones, weather and missions are all chosen by a seed.
 *
 * Here and in faults.c, every choice comes from one random sequence. Adding, removing or reordering
 * a choice therefore changes what every seed does. */
#pragma once

#include "tests/support/hazards/altimeters.h"
#include "tests/support/hazards/relief.h"

enum { CHAOS_MOST_VEHICLES = 50, CHAOS_MOST_POINTS = 100, CHAOS_MOST_MISSIONS = 4 };

struct chaos_fleet_kind {
    const char *name;
    bool shares_heights;
    bool is_swarm;
    bool is_fifty;  /* fifty vehicles, which are a swarm if the seed is odd */
    bool has_watch; /* the first mission is a watch */
};

struct chaos {
    struct random random;
    struct chaos_fleet_kind kind;
    size_t point_count;
    struct aircraft_config aircraft[CHAOS_MOST_VEHICLES];
    struct geo_offset points[CHAOS_MOST_POINTS];
    struct fleet *fleet;
    struct altimeters altimeters;
    struct relief relief;
    int64_t mission_ids[CHAOS_MOST_MISSIONS];
    int64_t mission_count;
};

/* Builds chaos->fleet, which points into `chaos`. The caller frees it with fleet_free. */
void chaos_start(struct chaos *chaos, struct chaos_fleet_kind kind, uint64_t seed);

/* Requests a random mission, unless the ground is down or has had the most missions already. */
void chaos_request_mission(struct chaos *chaos);

/* Adds a random fence or keep-out area, or sometimes removes every zone. */
void chaos_change_zones(struct chaos *chaos);

double chaos_between(struct chaos *chaos, double least, double most);
bool chaos_one_in(struct chaos *chaos, uint32_t count);
struct geo_offset chaos_offset_within(struct chaos *chaos, double radius);
