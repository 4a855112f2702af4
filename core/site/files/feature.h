/* Collects one KML placemark, GeoJSON feature or CSV row, whose properties and geometry may arrive
 * in any order, and then adds it to a site. */
#pragma once

#include "core/site/files/headings.h"
#include "core/site/reading/reading.h"

/* A zeroed feature is empty. */
struct feature {
    size_t line;
    char *name;
    int name_rank; /* how likely the name's property is to be the real name */
    int64_t id;
    bool has_other_id; /* one that is not a whole number from 1 */
    enum site_kind kind;
    double height_m;
    double height_above_ground_m;
    bool has_altitude;
    double radius_m;
    double top_m;
    struct site parts; /* its points and polygons */
};

/* Sets one property. Unknown properties are ignored. The second function is for a caller that knows
 * what the key means. */
bool feature_set(struct feature *feature, const char *key, const char *value, struct error *err);
bool feature_set_as(struct feature *feature, struct heading_meaning meaning, const char *key,
                    const char *value, struct error *err);

/* A height among the feature's properties comes before this one. */
bool feature_add_point(struct feature *feature, struct geo_point place,
                       double height_above_ground_m, struct error *err);

/* Takes ownership of the shape. */
bool feature_add_shape(struct feature *feature, struct shape *shape, struct error *err);

/* feature_finish moves the feature into the site. Both functions leave the feature empty. */
bool feature_finish(struct feature *feature, struct site_reading *reading, struct error *err);
void feature_release(struct feature *feature);
