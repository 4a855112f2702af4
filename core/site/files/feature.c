#include "core/site/files/feature.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/json.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/site/files/human_numbers.h"

enum { RANK_NON_NUMERIC_ID = 1, RANK_NAME_LIKE_KEY, RANK_NAME };

static void offer_name(struct feature *feature, const char *name, int rank)
{
    if (rank > feature->name_rank) {
        free(feature->name);
        feature->name = memory_require(strdup(name));
        feature->name_rank = rank;
    }
}

static bool parse_id(const char *text, int64_t *id)
{
    double number;

    if (!text_to_real(text, &number) || number != floor(number) || number < 1 ||
        number > (double)ID_MAX) {
        return false;
    }
    *id = (int64_t)number;
    return true;
}

static bool set_metres(const struct feature *feature, const char *key, const char *value,
                       double unit_m, double *metres, struct error *err)
{
    if (human_number_parse_length(value, unit_m, metres)) {
        return true;
    }
    *metres = NAN;
    return isnan(unit_m)
               ? SITE_FAIL(err, feature->line, "the unit of '%.40s' is not known; use m or ft", key)
               : SITE_FAIL(err, feature->line, "the %.40s '%.40s' is not a number of metres", key,
                           value);
}

bool feature_set(struct feature *feature, const char *key, const char *value, struct error *err)
{
    struct heading_meaning meaning = heading_parse(key);

    /* These formats write their coordinates with decimal points. */
    if ((meaning.heading == HEADING_RADIUS || meaning.heading == HEADING_DIAMETER) &&
        human_number_may_have_thousands(value, ".")) {
        meaning.scale = NAN;
    }
    return feature_set_as(feature, meaning, key, value, err);
}

bool feature_set_as(struct feature *feature, struct heading_meaning meaning, const char *key,
                    const char *value, struct error *err)
{
    switch (*value ? meaning.heading : HEADING_OTHER) {
    case HEADING_ID:
        if (!parse_id(value, &feature->id)) {
            feature->has_other_id = true;
            offer_name(feature, value, RANK_NON_NUMERIC_ID);
        }
        return true;
    case HEADING_NAME:
        offer_name(feature, value, RANK_NAME);
        return true;
    case HEADING_NAME_LIKE:
        offer_name(feature, value, RANK_NAME_LIKE_KEY);
        return true;
    case HEADING_HEIGHT:
        return set_metres(feature, key, value, meaning.scale, &feature->height_m, err);
    case HEADING_ABOVE_GROUND:
        return set_metres(feature, key, value, meaning.scale, &feature->height_above_ground_m, err);
        /* Another program may use these keys for something else, so a bad value is not an error
         * here. It becomes NAN, which is refused later if the feature is one of our areas. */
    case HEADING_RADIUS:
        set_metres(feature, key, value, meaning.scale, &feature->radius_m, err);
        return true;
    case HEADING_DIAMETER:
        if (!feature->radius_m) {
            set_metres(feature, key, value, meaning.scale, &feature->radius_m, err);
            feature->radius_m /= 2;
        }
        return true;
    case HEADING_TOP:
        set_metres(feature, key, value, meaning.scale, &feature->top_m, err);
        return true;
    case HEADING_ALTITUDE:
        feature->has_altitude = true;
        return true;
    case HEADING_KIND:
        feature->kind = site_kind_named(value);
        return feature->kind ||
               SITE_FAIL(err, feature->line,
                         "%s is point, pad, area, fence or keep-out, not '%.40s'", key, value);
    default:
        return true;
    }
}

bool feature_add_point(struct feature *feature, struct geo_point place,
                       double height_above_ground_m, struct error *err)
{
    const struct site_point spot = { .place = place,
                                     .line = feature->line,
                                     .height_above_ground_m = height_above_ground_m };

    return site_add_point(&feature->parts, &spot, err);
}

bool feature_add_shape(struct feature *feature, struct shape *shape, struct error *err)
{
    struct site_area area = { .shape = *shape, .line = feature->line };

    *shape = (struct shape){ 0 };
    return site_add_area(&feature->parts, &area, err);
}

/* The id and the top are used only if the feature has our kind property. In other programs' files,
 * "top" can be something else, such as a grid cell's northing. */
static struct site_area area_of(const struct feature *feature, int64_t id)
{
    bool is_ours = feature->kind >= KIND_AREA;

    return (struct site_area){ is_ours ? id : 0, feature->name,
                               is_ours ? feature->kind : KIND_UNSPECIFIED,
                               .top_m = is_ours ? feature->top_m : 0, .line = feature->line };
}

static bool finish_circle(const struct feature *feature, struct site_point centre,
                          struct site_reading *reading, struct error *err)
{
    struct site_area circle = area_of(feature, centre.id);

    if (!feature->kind) {
        reading->circle_count++;
        if (feature->height_m || feature->height_above_ground_m || feature->top_m) {
            site_note(reading->site, "the heights of the points with a radius are not used, so "
                                     "their circles have no top");
        }
    }
    circle.radius_m = feature->radius_m;
    return shape_add_corner(&circle.shape, centre.place, centre.line, err) &&
           site_add_area(reading->site, &circle, err);
}

static void note_what_is_unused(const struct feature *feature, struct site *site)
{
    if (feature->has_altitude && !feature->height_m && !feature->height_above_ground_m) {
        site_note(site,
                  "altitudes are not used; the height at which to measure is called 'height'");
    }
    if (feature->radius_m > 0 && !feature->kind) {
        site_note(site, "points with a radius are imported as places to work at; if they are "
                        "obstacles, import the file as keep-out areas");
    }
    if (feature->has_other_id) {
        site_note(site, "points whose ids are not whole numbers from 1 get new ids; such an id "
                        "becomes the name of a point that has none");
    }
}

static bool finish_point(const struct feature *feature, struct site_point spot,
                         struct site_reading *reading, struct error *err)
{
    if (feature->kind >= KIND_AREA) {
        return finish_circle(feature, spot, reading, err);
    }
    if (feature->kind == KIND_PAD) {
        return site_add_pad(reading->site, &spot, err);
    }
    if (!geo_is_fix(spot.place)) {
        site_reading_skip(reading, spot.line,
                          "it is at 0, 0, which a GPS receiver reports when it has no fix");
        return true;
    }
    if (!feature->kind && feature->radius_m && reading->options.areas_as) {
        return finish_circle(feature, spot, reading, err);
    }
    if (!feature->kind && !reading->bare_point_line) {
        reading->bare_point_line = spot.line;
    }
    note_what_is_unused(feature, reading->site);
    spot.name = feature->name;
    if (feature->height_m || feature->height_above_ground_m) {
        spot.height_m = feature->height_m;
        spot.height_above_ground_m = feature->height_above_ground_m;
    }
    return site_add_point(reading->site, &spot, err);
}

bool feature_finish(struct feature *feature, struct site_reading *reading, struct error *err)
{
    struct site *parts = &feature->parts;
    int64_t id = parts->point_count + parts->area_count == 1 ? feature->id : 0;
    bool ok = true;

    for (size_t i = 0; ok && i < parts->point_count; i++) {
        parts->points[i].id = id;
        ok = finish_point(feature, parts->points[i], reading, err);
    }
    for (size_t i = 0; ok && i < parts->area_count; i++) {
        struct site_area area = area_of(feature, id);
        area.shape = parts->areas[i].shape;
        parts->areas[i].shape = (struct shape){ 0 };
        ok = site_add_area(reading->site, &area, err);
    }
    feature_release(feature);
    return ok;
}

void feature_release(struct feature *feature)
{
    free(feature->name);
    site_free(&feature->parts);
    *feature = (struct feature){ 0 };
}
