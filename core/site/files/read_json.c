/* Reads a site from GeoJSON or a QGroundControl .plan. The top-level members show which it is. */
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/formats/json_walk.h"
#include "core/site/files/formats.h"
#include "core/site/files/read_geojson.h"
#include "core/site/files/read_plan.h"

typedef bool json_part_reader(json_t *part, size_t line, struct site *site, struct error *err);

static const struct member {
    const char *key;
    json_part_reader *read;
    bool is_list;
} MEMBERS[] = {
    { "features", read_geojson_feature, true },
    { "crs", read_geojson_crs, false },
    { SITE_ELEVATION_KEY, read_geojson_elevation, false },
    { "items", read_plan_item, true },
    { "plannedHomePosition", read_plan_home, false },
    { "geoFence", read_plan_fence, false },
    { "rallyPoints", read_plan_rally_points, false },
};

struct reading {
    struct site *site;
    json_part_reader *read;
    bool has_list;
    bool is_in_mission;
    json_t *feature; /* the members that would make the file a single feature */
};

static bool visit_part(void *context, struct json_walk *walk, const char *key, struct error *err)
{
    const struct reading *reading = context;
    size_t line = walk->line;
    json_t *part = json_walk_value(walk, err);
    bool ok = part && reading->read(part, line, reading->site, err);

    (void)key;
    json_decref(part);
    return ok;
}

static bool visit_member(void *context, struct json_walk *walk, const char *key, struct error *err)
{
    struct reading *reading = context;

    if (strcmp(key, "mission") == 0 && !reading->is_in_mission) {
        reading->is_in_mission = true;
        return json_walk_object(walk, visit_member, reading, err);
    }
    for (const struct member *member = MEMBERS; member < MEMBERS + COUNT_OF(MEMBERS); member++) {
        if (strcmp(key, member->key) == 0) {
            reading->read = member->read;
            reading->has_list |= member->is_list;
            return member->is_list ? json_walk_list(walk, visit_part, reading, err)
                                   : visit_part(reading, walk, key, err);
        }
    }
    json_t *value = json_walk_value(walk, err);
    return text_is_listed(key, "type geometry geometries coordinates properties")
               ? json_attach(reading->feature, key, value)
               : json_discard(value);
}

bool site_read_json(const char *text, size_t length, struct site *site, struct error *err)
{
    struct json_walk walk = { text, text + length, 1 };
    struct reading reading = { site, .feature = json_object() };
    bool ok = json_walk_object(&walk, visit_member, &reading, err) && json_walk_finish(&walk, err);

    if (ok && !reading.has_list) {
        ok = json_object_get(reading.feature, "type")
                 ? read_geojson_feature(reading.feature, 1, site, err)
                 : SITE_FAIL(err, 0, "this JSON is neither GeoJSON nor a QGroundControl plan");
    }
    json_decref(reading.feature);
    return ok;
}
