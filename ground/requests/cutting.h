/* Cuts paths, and the lines over areas, into items that one order can carry. */
#pragma once

#include "core/mission/item_path.h"
#include "ground/requests/area_lines.h"

struct cut_lengths {
    double wanted_m;
    double longest_m;
};

/* The caller frees `paths`. */
struct cut_items {
    struct item_path *paths;
    size_t count;
    size_t capacity;
};

/* What the lengths depend on. */
struct cut_work {
    double total_m; /* Of all the request's paths and lines. */
    double fixed_s; /* The part of an item's time that does not depend on its length. */
    double pace_s_m;
    double endurance_s;
    size_t vehicle_count;
};

/* Gives each vehicle the same share, in items that fit well within a battery. */
struct cut_lengths cutting_choose_lengths(const struct cut_work *work);

/* Both append to `items`. Neighbouring places of a path must differ. Each of its items begins where
 * the last one ended. */
void cutting_cut_path(const struct geo_point *places, size_t count, struct cut_lengths lengths,
                      struct cut_items *items);
void cutting_cut_lines(const struct area_lines *lines, struct cut_lengths lengths,
                       struct cut_items *items);

double cutting_length_m(const struct geo_point *places, size_t count);
