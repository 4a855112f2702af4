#include "core/site/files/feature.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/json.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/site/files/headings.h"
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

bool feature_parse_id(const char *text, int64_t *id)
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
                       double *metres, struct error *err)
{
    bool is_number = (heading_unit_scale(key) == 1 ? human_number_parse_metres
                                                   : human_number_parse)(value, metres);

    *metres = is_number ? *metres * heading_unit_scale(key) : NAN;
    return isfinite(*metres) ||
           SITE_FAIL(err, feature->line, "the %.40s '%.40s' is not a number of metres", key, value);
}

bool feature_set(struct feature *feature, const char *key, const char *value, struct error *err)
{
    if (!*value) {
        return true;
    }
    switch (heading_parse(key)) {
    case HEADING_ID:
        if (!feature_parse_id(value, &feature->id)) {
            offer_name(feature, value, RANK_NON_NUMERIC_ID);
        }
        return true;
    case HEADING_NAME:
        offer_name(feature, value, RANK_NAME);
        return true;
    case HEADING_HEIGHT:
        return set_metres(feature, key, value, &feature->height_m, err);
        /* Another program may use these two keys for something else, so a bad value is not an error
         * here. It becomes NAN, which is refused later if the feature is one of our areas. */
    case HEADING_RADIUS:
        set_metres(feature, key, value, &feature->radius_m, err);
        return true;
    case HEADING_TOP:
        set_metres(feature, key, value, &feature->top_m, err);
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
        if (strcasestr(key, "name") || strcasestr(key, "nombre") || strcasestr(key, "title")) {
            offer_name(feature, value, RANK_NAME_LIKE_KEY);
        }
        return true;
    }
}

bool feature_add_point(struct feature *feature, struct geo_point place, double height_m,
                       struct error *err)
{
    const struct site_point spot = { .place = place, .height_m = height_m, .line = feature->line };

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

static bool finish_point(const struct feature *feature, struct site_point spot, struct site *site,
                         struct error *err)
{
    if (feature->kind >= KIND_AREA) {
        struct site_area circle = area_of(feature, spot.id);
        circle.radius_m = feature->radius_m;
        return shape_add_corner(&circle.shape, spot.place, spot.line, err) &&
               site_add_area(site, &circle, err);
    }
    if (feature->kind == KIND_PAD) {
        return site_add_pad(site, &spot, err);
    }
    if (!geo_is_fix(spot.place)) {
        site_skip(site, spot.line,
                  "it is at 0, 0, which a GPS receiver reports when it has no fix");
        return true;
    }
    if (feature->has_altitude && !feature->height_m) {
        site_note(site,
                  "altitudes are not used; the height at which to measure is called 'height'");
    }
    spot.name = feature->name;
    spot.height_m = feature->height_m ? feature->height_m : spot.height_m;
    return site_add_point(site, &spot, err);
}

bool feature_finish(struct feature *feature, struct site *site, struct error *err)
{
    struct site *parts = &feature->parts;
    int64_t id = parts->point_count + parts->area_count == 1 ? feature->id : 0;
    bool ok = true;

    for (size_t i = 0; ok && i < parts->point_count; i++) {
        parts->points[i].id = id;
        ok = finish_point(feature, parts->points[i], site, err);
    }
    for (size_t i = 0; ok && i < parts->area_count; i++) {
        struct site_area area = area_of(feature, id);
        area.shape = parts->areas[i].shape;
        parts->areas[i].shape = (struct shape){ 0 };
        ok = site_add_area(site, &area, err);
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
