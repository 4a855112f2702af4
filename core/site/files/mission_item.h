/* An item of a MAVLink mission, as plans and waypoint files both hold them. */
#pragma once

#include "core/site/site.h"

struct planned_item {
    size_t line;
    double command;
    double frame;
    struct geo_point place;
    double z_m;
};

/* A waypoint becomes a point, and any other item is skipped with its reason. */
bool site_add_planned_item(struct site *site, const struct planned_item *item, struct error *err);
