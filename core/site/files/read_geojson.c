/* A position's third coordinate is ignored, because it is usually the ground's elevation and not a
 * flying height. */
#include "core/site/files/read_geojson.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "core/site/files/feature.h"

static bool read_position(const json_t *position, size_t line, struct geo_point *place,
                          struct error *err)
{
    const json_t *longitude = json_array_get(position, 0);
    const json_t *latitude = json_array_get(position, 1);

    *place = (struct geo_point){ json_number_value(latitude), json_number_value(longitude) };
    return (json_is_number(longitude) && json_is_number(latitude)) ||
           SITE_FAIL(err, line, "a position is two numbers: [longitude, latitude]");
}

static bool read_point(const json_t *position, struct feature *feature, struct error *err)
{
    struct geo_point place;

    return read_position(position, feature->line, &place, err) &&
           feature_add_point(feature, place, 0, err);
}

static bool read_polygon(const json_t *rings, struct feature *feature, struct error *err)
{
    struct shape shape = { 0 };
    struct geo_point corner;
    bool ok = true;

    for (size_t i = 0; ok && i < json_array_size(rings); i++) {
        const json_t *ring = json_array_get(rings, i);
        for (size_t j = 0; ok && j < json_array_size(ring); j++) {
            ok = read_position(json_array_get(ring, j), feature->line, &corner, err) &&
                 shape_add_corner(&shape, corner, feature->line, err);
        }
        shape_end_ring(&shape);
    }
    ok = ok && feature_add_shape(feature, &shape, err);
    free(shape.corners);
    return ok;
}

static const char *type_of(const json_t *object)
{
    const char *type = json_string_value(json_object_get(object, "type"));

    return type ? type : "";
}

static bool read_geometry(const json_t *geometry, struct feature *feature, struct site *site,
                          struct error *err)
{
    const json_t *coordinates = json_object_get(geometry, "coordinates");
    const char *type = type_of(geometry);
    bool is_point = text_is_listed(type, "Point MultiPoint");
    bool ok = true;

    if (!*type || json_array_size(coordinates) == 0) {
        site_skip(site, feature->line, "it has no coordinates");
        return true;
    }
    if (!is_point && !text_is_listed(type, "Polygon MultiPolygon")) {
        site_skip(site, feature->line, "it is a %.30s, not a point or a polygon", type);
        return true;
    }
    if (strncmp(type, "Multi", strlen("Multi")) != 0) {
        return (is_point ? read_point : read_polygon)(coordinates, feature, err);
    }
    for (size_t i = 0; ok && i < json_array_size(coordinates); i++) {
        ok = (is_point ? read_point : read_polygon)(json_array_get(coordinates, i), feature, err);
    }
    return ok;
}

static bool read_properties(json_t *properties, struct feature *feature, struct error *err)
{
    const char *key;
    const json_t *value;
    char number[32];

    json_object_foreach (properties, key, value) {
        const char *text = json_string_value(value);
        if (json_is_number(value)) {
            snprintf(number, sizeof number, "%.16g", json_number_value(value));
            text = number;
        }
        if (text && !feature_set(feature, key, text, err)) {
            return false;
        }
    }
    return true;
}

bool read_geojson_feature(json_t *part, size_t line, struct site *site, struct error *err)
{
    const json_t *geometry =
        strcmp(type_of(part), "Feature") == 0 ? json_object_get(part, "geometry") : part;
    const json_t *collection = json_object_get(geometry, "geometries");
    struct feature feature = { .line = line };
    bool ok = read_properties(json_object_get(part, "properties"), &feature, err) &&
              (collection || read_geometry(geometry, &feature, site, err));

    for (size_t i = 0; ok && i < json_array_size(collection); i++) {
        ok = read_geometry(json_array_get(collection, i), &feature, site, err);
    }
    ok = ok && feature_finish(&feature, site, err);
    feature_release(&feature);
    return ok;
}

/* ETRS89 and NAD83 are within a metre or two of WGS 84. */
bool read_geojson_crs(json_t *part, size_t line, struct site *site, struct error *err)
{
    const char *name = NULL;

    (void)site;
    json_unpack(part, "{s:{s:s}}", "properties", "name", &name);
    const char *code = name && strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
    return !name || text_is_listed(code, "CRS84 4326 4979 4258 4269") ||
           SITE_FAIL(err, line,
                     "its coordinates are in %.60s; save the file in WGS 84 degrees (EPSG:4326)",
                     name);
}

bool read_geojson_elevation(json_t *part, size_t line, struct site *site, struct error *err)
{
    return site_set_elevation(site, json_is_number(part) ? json_number_value(part) : NAN, line,
                              err);
}
