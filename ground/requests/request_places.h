/* Reads the points, paths and areas of a request, and looks up those that belong to the site. */
#pragma once

#include "core/mission/request.h"
#include "core/site/site.h"
#include "sql/db/db.h"

/* The request's fields, borrowed. Each is NULL if it is left out. */
struct places_json {
    json_t *points;
    json_t *paths;
    json_t *areas;
    bool is_watch; /* Its points are all by default, or a sample if the site has too many. */
};

struct requested_path {
    struct geo_point *places; /* Neighbours are at least a little way apart. */
    size_t count;
    double height_m; /* Of its places, or NAN. */
    bool is_above_ground;
};

/* Every point has its place, and its name unless it was given by coordinates alone. The names are
 * borrowed from the request, or from `found`. */
struct request_places {
    bool is_all;
    struct requested_point *points;
    size_t point_count;
    struct requested_path *paths;
    size_t path_count;
    struct site areas;

    json_t *found; /* The site's points, under "#ID" or "=NAME". */
};

/* `has_height` says that the request sets the height for all its work. Release the places even
 * after a failure. */
bool request_places_read(struct request_places *places, const struct places_json *json,
                         bool has_height, struct db *db, struct error *err);
void request_places_release(struct request_places *places);
