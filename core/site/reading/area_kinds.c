#include "core/site/reading/area_kinds.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/site/reading/boundary.h"

/* A path whose ends are further apart than this share of its length may be a power line, which a
 * polygon would not cover. */
static const double WIDEST_KEEP_OUT_GAP = 0.1;

void area_kinds_offer_path(struct site_reading *reading, struct shape *shape, const char *name,
                           size_t line)
{
    bool is_closed =
        shape->count > 0 && geo_is_same(shape->corners[0], shape->corners[shape->count - 1]);

    shape_end_ring(shape);
    if (shape_ring_at(shape, shape->corners).count < 3) {
        site_reading_skip(reading, line, "it is a line with fewer than three corners");
        free(shape->corners);
    } else {
        reading->paths = memory_grow(reading->paths, &reading->path_capacity,
                                     reading->path_count + 1, sizeof *reading->paths);
        reading->paths[reading->path_count++] = (struct site_path){
            { .name = name ? memory_require(strdup(name)) : NULL, .shape = *shape, .line = line },
            is_closed,
        };
    }
    *shape = (struct shape){ 0 };
}

static bool use_path(struct site_reading *reading, struct site_path *path, struct error *err)
{
    struct site_area *area = &path->area;
    struct ring ring = shape_ring_at(&area->shape, area->shape.corners);
    double gap_m = geo_distance_m(ring.corners[0], ring.corners[ring.count - 1]);
    const char *unit = site_reading_unit(reading);
    struct error why;

    if (!path->is_closed) {
        site_note(reading->site,
                  "the path of %s %zu does not close, so its ends, %.0f m apart, are joined", unit,
                  area->line, gap_m);
        if (!boundary_tidy(&area->shape, &why)) {
            return FAIL(err, why.kind, why.code, "%s %zu: %s", unit, area->line, why.message);
        }
    }
    if (area->shape.count - 1 < ring.count) {
        site_note(reading->site,
                  "%zu of the %zu positions of %s %zu are left out: steps of under 2 m, small "
                  "loops, and whatever follows the return to the start",
                  ring.count - (area->shape.count - 1), ring.count, unit, area->line);
    }
    return site_add_area(reading->site, area, err);
}

static size_t count_unlabelled(const struct site *site)
{
    size_t count = 0;

    for (size_t i = 0; i < site->area_count; i++) {
        count += site->areas[i].kind == KIND_UNSPECIFIED;
    }
    return count;
}

bool area_kinds_use_paths(struct site_reading *reading, struct error *err)
{
    bool is_fence = reading->options.areas_as == KIND_FENCE;
    bool has_polygon = count_unlabelled(reading->site) > 0;
    size_t closed_count = 0;
    bool ok = true;

    for (size_t i = 0; i < reading->path_count; i++) {
        closed_count += reading->paths[i].is_closed;
    }
    if (is_fence && !has_polygon && closed_count == 0 && reading->path_count > 1) {
        return SITE_FAIL(err, 0, "the file has %zu paths and no polygon; a fence is one path",
                         reading->path_count);
    }
    for (size_t i = 0; ok && i < reading->path_count; i++) {
        struct site_path *path = &reading->paths[i];
        if (is_fence && (has_polygon || (closed_count > 0 && !path->is_closed))) {
            site_reading_skip(reading, path->area.line, "it is a line, and the file has a polygon");
        } else if (!is_fence && !path->is_closed &&
                   boundary_gap_share(&path->area.shape) > WIDEST_KEEP_OUT_GAP) {
            site_reading_skip(reading, path->area.line, "it is a line that does not close");
        } else {
            ok = use_path(reading, path, err);
        }
    }
    return ok;
}

/* As in "3", "V3", "Corner 3" or "NE". */
static bool is_named_as_corner(const char *name)
{
    char word[16];
    size_t length = 0;

    for (; name && *name && length + 1 < sizeof word; name++) {
        if (isalpha((unsigned char)*name) || (unsigned char)*name > 127) {
            word[length++] = (char)tolower((unsigned char)*name);
        }
    }
    word[length] = '\0';
    return length == 0 ||
           text_is_listed(word, "v corner vertex esquina vertice v\u00e9rtice ne nw se sw no so");
}

/* Points that are obstacles must never become a polygon between them, which would leave each of
 * them unguarded on most sides. */
static bool check_points_are_corners(const struct site_reading *reading, struct error *err)
{
    const struct site *site = reading->site;
    const struct site_point *first = site->points;

    if (geo_is_same(first->place, site->points[site->point_count - 1].place)) {
        return true;
    }
    for (const struct site_point *point = first; point < first + site->point_count; point++) {
        /* A GIS has polygons for areas, and a shapefile may only have lost its attributes. */
        if (!is_named_as_corner(point->name) || reading->feature_count) {
            return SITE_FAIL(err, 0,
                             "point '%.40s' and the others have no radius. If they are obstacles, "
                             "give each a 'radius'; if they are the corners of one area, repeat "
                             "the first point at the end",
                             point->name ? point->name : "1");
        }
    }
    return true;
}

/* Turns the points into one polygon, because a boundary often comes as a list of its corners. */
static bool join_points(struct site_reading *reading, struct error *err)
{
    struct site *site = reading->site;
    enum site_kind kind = reading->options.areas_as;
    struct site_area area = { .line = site->points->line };
    bool ok = true;

    if (kind == KIND_KEEP_OUT && !check_points_are_corners(reading, err)) {
        return false;
    }
    site_note(site, "its %zu points are taken for the corners of one polygon, in order%s",
              site->point_count,
              kind == KIND_KEEP_OUT ? "; if they are obstacles, give each a 'radius'" : "");
    for (size_t i = 0; i < site->point_count; i++) {
        ok = ok && shape_add_corner(&area.shape, site->points[i].place, area.line, err);
        free(site->points[i].name);
    }
    site->point_count = 0;
    ok = ok && site_add_area(site, &area, err);
    free(area.shape.corners);
    return ok;
}

bool area_kinds_assign(struct site_reading *reading, struct error *err)
{
    struct site *site = reading->site;
    enum site_kind kind = reading->options.areas_as;

    if (!kind) {
        return true;
    }
    if (kind == KIND_KEEP_OUT && reading->circle_count && reading->bare_point_line) {
        return SITE_FAIL(err, 0,
                         "%s %zu: this point has no radius, while others have; give it one, or the "
                         "siteKind 'point' if it is no obstacle",
                         site_reading_unit(reading), reading->bare_point_line);
    }
    if (site->area_count == 0 && site->point_count >= 3 && !join_points(reading, err)) {
        return false;
    }
    if (kind == KIND_KEEP_OUT && reading->bare_point_line && site->point_count > 0) {
        site_note(site, "points with no radius are imported as places to work at, and not as "
                        "keep-out areas");
    }
    size_t count = count_unlabelled(site);
    for (struct site_area *area = site->areas; area < site->areas + site->area_count; area++) {
        area->kind = area->kind ? area->kind : kind;
    }
    if (kind == KIND_FENCE && count > 1) {
        return SITE_FAIL(
            err, 0,
            "the file has %zu polygons; import them as areas, and then make one of them the fence",
            count);
    }
    return count > 0 ||
           SITE_FAIL(
               err, 0,
               "the file has no unlabelled polygon, and no point with a radius, to use as a %s",
               site_kind_name(kind));
}

void area_kinds_release(struct site_reading *reading)
{
    for (size_t i = 0; i < reading->path_count; i++) {
        free(reading->paths[i].area.name);
        free(reading->paths[i].area.shape.corners);
    }
    free(reading->paths);
    reading->paths = NULL;
    reading->path_count = reading->path_capacity = reading->circle_count = 0;
    reading->bare_point_line = 0;
}
