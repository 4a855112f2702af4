/* Reads a site from GeoJSON or a QGroundControl .plan. The top-level members show which it is. */
#include <stdio.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/formats/json_walk.h"
#include "core/site/files/formats.h"
#include "core/site/files/read_geojson.h"
#include "core/site/files/read_plan.h"
#include "core/site/reading/area_kinds.h"
#include "core/site/reading/projected.h"

typedef bool json_part_reader(json_t *part, size_t line, struct site *site, struct error *err);

static const struct member {
    const char *key;
    json_part_reader *read; /* NULL for features */
    bool is_list;
} MEMBERS[] = {
    { "features", NULL, true },
    { SITE_ELEVATION_KEY, read_geojson_elevation, false },
    { "items", read_plan_item, true },
    { "plannedHomePosition", read_plan_home, false },
    { "geoFence", read_plan_fence, false },
    { "rallyPoints", read_plan_rally_points, false },
};

struct document {
    struct site_reading *reading;
    json_part_reader *read;
    bool has_list;
    bool is_in_mission;
    json_t *feature; /* the members that would make the file a single feature */

    bool says_degrees;
    bool is_projected; /* then the walk is stopped, and GDAL reads the file */
    char crs[32];      /* "" unless the file names its projection */
};

static bool visit_part(void *context, struct json_walk *walk, const char *key, struct error *err)
{
    const struct document *document = context;
    size_t line = walk->line;
    json_t *part = json_walk_value(walk, err);
    bool ok = part && (document->read ? document->read(part, line, document->reading->site, err)
                                      : read_geojson_feature(part, line, document->reading, err));

    (void)key;
    json_decref(part);
    return ok;
}

/* A projection may be given as a link too, which is never followed. ETRS89 and NAD83 are within a
 * metre or two of WGS 84. */
static bool read_crs(struct document *document, struct json_walk *walk, struct error *err)
{
    size_t line = walk->line;
    json_t *crs = json_walk_value(walk, err);
    const char *name = json_text_at(json_object_get(crs, "properties"), "name");
    const char *code = strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
    bool ok = crs;

    document->says_degrees = text_is_listed(code, "CRS84 4326 4979 4258 4269");
    if (*name && !document->says_degrees) {
        if (strcasestr(name, "EPSG")) {
            snprintf(document->crs, sizeof document->crs, "EPSG:%.9s", code);
        }
        document->is_projected = *document->crs || document->reading->options.crs;
        ok = document->is_projected ||
             PROJECTED_FAIL(err, line, "the file's crs is not an EPSG code");
    }
    json_decref(crs);
    return ok && !document->is_projected;
}

static bool visit_member(void *context, struct json_walk *walk, const char *key, struct error *err)
{
    struct document *document = context;

    if (strcmp(key, "crs") == 0) {
        return read_crs(document, walk, err);
    }
    if (document->reading->options.crs && !document->says_degrees &&
        text_is_listed(key, "features geometry geometries coordinates")) {
        document->is_projected = true;
        return false;
    }
    if (strcmp(key, "mission") == 0 && !document->is_in_mission) {
        document->is_in_mission = true;
        return json_walk_object(walk, visit_member, document, err);
    }
    for (const struct member *member = MEMBERS; member < MEMBERS + COUNT_OF(MEMBERS); member++) {
        if (strcmp(key, member->key) == 0) {
            document->read = member->read;
            document->has_list |= member->is_list;
            return member->is_list ? json_walk_list(walk, visit_part, document, err)
                                   : visit_part(document, walk, key, err);
        }
    }
    json_t *value = json_walk_value(walk, err);
    return text_is_listed(key, "type geometry geometries coordinates properties")
               ? json_attach(document->feature, key, value)
               : json_discard(value);
}

bool site_read_json(const char *bytes, size_t length, struct site_reading *reading,
                    struct error *err)
{
    struct json_walk walk = { bytes, bytes + length, 1 };
    struct document document = { reading, .feature = json_object() };
    bool ok = json_walk_object(&walk, visit_member, &document, err) && json_walk_finish(&walk, err);

    if (document.is_projected) {
        site_free(reading->site);
        area_kinds_release(reading);
        ok = site_read_features_of("file.geojson", bytes, length,
                                   *document.crs ? document.crs : NULL, reading, err);
    } else if (ok && !document.has_list) {
        ok = json_object_get(document.feature, "type")
                 ? read_geojson_feature(document.feature, 1, reading, err)
                 : SITE_FAIL(err, 0, "this JSON is neither GeoJSON nor a QGroundControl plan");
    }
    json_decref(document.feature);
    return ok;
}
