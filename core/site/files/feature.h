/* A placemark, a GeoJSON feature or a row, gathered in whatever order its file gives it. */
#pragma once

#include "core/site/site.h"

/* Zeroed, it is empty. */
struct feature {
    size_t line;
    char *name;
    int name_rank; /* how sure it is that this is the name */
    int64_t id;
    enum site_kind kind;
    double height_m;
    bool has_altitude;
    double radius_m;
    double top_m;
    struct site parts; /* its points and polygons */
};

/* One of its properties. Those that mean nothing to us are passed over. */
bool feature_set(struct feature *feature, const char *key, const char *value, struct error *err);

bool feature_add_spot(struct feature *feature, struct geo_point place, double height_m,
                      struct error *err);

/* Takes over the shape. */
bool feature_add_shape(struct feature *feature, struct shape *shape, struct error *err);

/* Moves it into the site. Either of these leaves it empty. */
bool feature_finish(struct feature *feature, struct site *site, struct error *err);
void feature_release(struct feature *feature);

/* False unless the text is a whole number that can be an id. */
bool feature_parse_id(const char *text, int64_t *id);
