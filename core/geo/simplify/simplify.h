/* Makes zones that an autopilot can store and plan round from outlines that it cannot. The zones
 * forbid everything that the outlines forbid, and as little else as can be found. */
#pragma once

#include "core/geo/outlines.h"

/* A place that should stay flyable, and connected to the first pad. */
struct wanted_place {
    struct geo_point place;
    double height_m;
    bool is_pad;
};

struct wanted_places {
    struct wanted_place *list; /* the pads first */
    size_t count;
    size_t capacity;
    double cruise_height_m; /* at which they should be connected */
};

/* The caller frees the list. */
void wanted_places_add(struct wanted_places *wanted, struct wanted_place place);

/* The fractions of this number's multiples are spread evenly, and repeat no pattern. */
#define GOLDEN_SHARE 0.6180339887498949

/* Where a flown zone has come from. */
struct zone_source {
    size_t first_outline;
    size_t outline_count;
    bool is_as_drawn;
};

struct flown_zones {
    bool is_simplified; /* if not, the zones are the outlines, and `sources` is not filled in */
    struct zones zones;
    struct zone_source sources[ZONES_MAX];
};

/* Outlines that fit are returned as they are. The same input always gives the same zones. */
bool simplify(const struct outlines *outlines, const struct wanted_places *wanted,
              struct flown_zones *flown, struct error *err);

/* Adds a simplified zone. It takes its kind and its label from the source's first outline. */
bool flown_zones_add(struct flown_zones *flown, const struct outlines *outlines,
                     struct zone_source source, struct zone shape, const struct geo_point *places,
                     struct error *err);

/* Whether the outlines allow the place, and only the flown zones forbid it. */
bool flown_zones_lose(const struct zones *flown, const struct outlines *outlines,
                      struct geo_point place, double height_m);

/* Counts the wanted places that the flown zones forbid or cut off, as a cost that is only good for
 * comparing two sets of zones. A sample stands for the points if there are many. */
double simplify_loss(const struct zones *flown, const struct outlines *outlines,
                     const struct wanted_places *wanted);
