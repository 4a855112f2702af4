/* Imports one item of a MAVLink mission, from a .plan file or a waypoint file. */
#pragma once

#include "core/site/site.h"

struct mission_item {
    size_t line;
    double command;
    double frame;
    struct geo_point place;
    double z_m;
};

/* A waypoint becomes a point. Any other item is skipped, and the site records the reason. */
bool mission_item_add_to_site(struct site *site, const struct mission_item *item,
                              struct error *err);
