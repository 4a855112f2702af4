/* The path of a work item. Paths and areas are cut into items when they are requested, and a
 * mission keeps each item as one of its points, at the place where the item's path begins. */
#pragma once

#include "core/base/json.h"
#include "core/mesh/work.h"

struct item_path {
    struct geo_point places[WORK_MAX_PATH];
    size_t count; /* 0 for a plain point, and otherwise at least 2. */
};

double item_path_length_m(const struct item_path *path);

/* The path's last place, or `point` if there is no path. */
struct geo_point item_path_finish(const struct item_path *path, struct geo_point point);

/* Returns a list of latitudes and longitudes, or NULL if there is no path. */
json_t *item_path_to_json(const struct item_path *path);

/* Reads such a list. NULL gives no path. */
bool item_path_from_json(json_t *list, struct item_path *path, struct error *err);
