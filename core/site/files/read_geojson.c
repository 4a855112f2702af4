/* A position's third coordinate is ignored, because it is usually the ground's elevation and not a
 * flying height. */
#include "core/site/files/read_geojson.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "core/site/files/feature.h"
#include "core/site/reading/area_kinds.h"
#include "core/site/reading/projected.h"

static bool read_position(const json_t *position, size_t line, struct geo_point *place,
                          struct error *err)
{
    const json_t *longitude = json_array_get(position, 0);
    const json_t *latitude = json_array_get(position, 1);

    *place = (struct geo_point){ json_number_value(latitude), json_number_value(longitude) };
    return json_is_number(longitude) && json_is_number(latitude)
               ? projected_check_degrees(*place, line, err)
               : SITE_FAIL(err, line, "a position is two numbers: [longitude, latitude]");
}

static bool read_point(const json_t *position, struct feature *feature, struct error *err)
{
    struct geo_point place;

    return read_position(position, feature->line, &place, err) &&
           feature_add_point(feature, place, 0, err);
}

static bool read_corners(const json_t *positions, size_t line, struct shape *shape,
                         struct error *err)
{
    struct geo_point corner;
    bool ok = true;

    for (size_t i = 0; ok && i < json_array_size(positions); i++) {
        ok = read_position(json_array_get(positions, i), line, &corner, err) &&
             shape_add_corner(shape, corner, line, err);
    }
    return ok;
}

static bool read_polygon(const json_t *rings, struct feature *feature, struct error *err)
{
    struct shape shape = { 0 };
    bool ok = true;

    for (size_t i = 0; ok && i < json_array_size(rings); i++) {
        ok = read_corners(json_array_get(rings, i), feature->line, &shape, err);
        shape_end_ring(&shape);
    }
    ok = ok && feature_add_shape(feature, &shape, err);
    free(shape.corners);
    return ok;
}

static bool read_path(const json_t *positions, const struct feature *feature,
                      struct site_reading *reading, struct error *err)
{
    struct shape shape = { 0 };
    bool ok = read_corners(positions, feature->line, &shape, err);

    area_kinds_offer_path(reading, &shape, feature->name, feature->line);
    return ok;
}

static bool read_part(const char *type, const json_t *coordinates, struct feature *feature,
                      struct site_reading *reading, struct error *err)
{
    if (strcmp(type, "LineString") == 0) {
        return read_path(coordinates, feature, reading, err);
    }
    return (strcmp(type, "Point") == 0 ? read_point : read_polygon)(coordinates, feature, err);
}

static const char *type_of(const json_t *object)
{
    const char *type = json_string_value(json_object_get(object, "type"));

    return type ? type : "";
}

static bool read_geometry(const json_t *geometry, struct feature *feature,
                          struct site_reading *reading, struct error *err)
{
    const json_t *coordinates = json_object_get(geometry, "coordinates");
    const char *type = type_of(geometry);
    const char *part = strncmp(type, "Multi", strlen("Multi")) ? type : type + strlen("Multi");
    char reason[80];
    bool ok = true;

    if (!*type || json_array_size(coordinates) == 0) {
        site_reading_skip(reading, feature->line, "it has no coordinates");
        return true;
    }
    if (!text_is_listed(part,
                        reading->options.areas_as ? "Point Polygon LineString" : "Point Polygon")) {
        snprintf(reason, sizeof reason, "it is a %.30s, not a point or a polygon", type);
        site_reading_skip(reading, feature->line, reason);
        return true;
    }
    if (part == type) {
        return read_part(part, coordinates, feature, reading, err);
    }
    for (size_t i = 0; ok && i < json_array_size(coordinates); i++) {
        ok = read_part(part, json_array_get(coordinates, i), feature, reading, err);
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

bool read_geojson_feature(json_t *part, size_t line, struct site_reading *reading,
                          struct error *err)
{
    const json_t *geometry =
        strcmp(type_of(part), "Feature") == 0 ? json_object_get(part, "geometry") : part;
    const json_t *collection = json_object_get(geometry, "geometries");
    struct feature feature = { .line = line };
    bool ok = read_properties(json_object_get(part, "properties"), &feature, err) &&
              (collection || read_geometry(geometry, &feature, reading, err));

    for (size_t i = 0; ok && i < json_array_size(collection); i++) {
        ok = read_geometry(json_array_get(collection, i), &feature, reading, err);
    }
    if (!ok && feature.name) {
        const struct error why = *err;
        error_set(err, why.kind, why.code, "%s (in '%.40s')", why.message, feature.name);
    }
    ok = ok && feature_finish(&feature, reading, err);
    feature_release(&feature);
    return ok;
}

bool read_geojson_elevation(json_t *part, size_t line, struct site *site, struct error *err)
{
    return site_set_elevation(site, json_is_number(part) ? json_number_value(part) : NAN, line,
                              err);
}
