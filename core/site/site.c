#include "core/site/site.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/geo/outlines.h"

/* This is enough to show the user what kind of thing was skipped. */
enum { MAX_REMARKS = 1000 };

static const char *const KIND_NAMES[] = {
    [KIND_UNSPECIFIED] = "area", [KIND_POINT] = "point", [KIND_PAD] = "pad",
    [KIND_AREA] = "area",        [KIND_FENCE] = "fence", [KIND_KEEP_OUT] = "keep-out",
};

const char *site_kind_name(enum site_kind kind)
{
    return KIND_NAMES[kind];
}

enum site_kind site_kind_named(const char *name)
{
    for (enum site_kind kind = KIND_POINT; kind <= KIND_KEEP_OUT; kind++) {
        if (strcasecmp(name, KIND_NAMES[kind]) == 0) {
            return kind;
        }
    }
    return KIND_UNSPECIFIED;
}

void site_error(struct error *err, size_t line, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *cause = text_format_list(format, arguments);
    va_end(arguments);
    if (line) {
        error_set(err, ERROR_INVALID, "bad_site", "line %zu: %s", line, cause);
    } else {
        error_set(err, ERROR_INVALID, "bad_site", "%s", cause);
    }
    free(cause);
}

/* Takes ownership of the text. */
static void add_remark(struct site_remarks *remarks, size_t line, char *text)
{
    if (remarks->count == MAX_REMARKS) {
        free(text);
        return;
    }
    text_repair_utf8(text, strlen(text));
    remarks->items =
        memory_grow(remarks->items, &remarks->capacity, remarks->count + 1, sizeof *remarks->items);
    remarks->items[remarks->count++] = (struct site_remark){ line, text };
}

void site_skip(struct site *site, size_t line, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    add_remark(&site->skips, line, text_format_list(format, arguments));
    va_end(arguments);
}

void site_note(struct site *site, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = text_format_list(format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < site->notes.count; i++) {
        if (strcmp(text, site->notes.items[i].text) == 0) {
            free(text);
            return;
        }
    }
    add_remark(&site->notes, 0, text);
}

static bool check_degrees(double degrees, const char *name, int limit, size_t line,
                          struct error *err)
{
    return fabs(degrees) <= limit ||
           SITE_FAIL(
               err, line,
               "the %s %.10g is not from -%d to %d; coordinates are WGS 84 degrees, not metres",
               name, degrees, limit, limit);
}

/* Rounds to about a micrometre, so that the place reads back unchanged after it is written with 15
 * digits. */
static bool normalise_place(struct geo_point *place, size_t line, struct error *err)
{
    place->latitude_deg = round(place->latitude_deg * 1e11) / 1e11;
    place->longitude_deg = round(place->longitude_deg * 1e11) / 1e11;
    return check_degrees(place->latitude_deg, "latitude", 90, line, err) &&
           check_degrees(place->longitude_deg, "longitude", 180, line, err);
}

static bool normalise_metres(double *metres, const char *name, int least, int most, size_t line,
                             struct error *err)
{
    *metres = round(*metres * 1000) / 1000;
    if (isnan(*metres)) {
        return SITE_FAIL(err, line, "the %s is not a number of metres", name);
    }
    return (*metres >= least && *metres <= most) ||
           SITE_FAIL(err, line, "the %s %.10g is not from %d to %d metres", name, *metres, least,
                     most);
}

/* Replaces *name with a trimmed, single-line copy, or with NULL if that would be empty. */
static bool normalise_name(char **name, size_t line, struct error *err)
{
    static const char blanks[] = " \t\r\n";
    const char *given = *name ? *name + strspn(*name, blanks) : "";
    size_t length = strlen(given);

    while (length > 0 && strchr(blanks, given[length - 1])) {
        length--;
    }
    if (length > SITE_MAX_NAME_BYTES) {
        return SITE_FAIL(err, line, "a name has up to %d bytes", SITE_MAX_NAME_BYTES);
    }
    *name = length ? memory_require(strndup(given, length)) : NULL;
    for (char *letter = *name; letter && *letter; letter++) {
        if ((unsigned char)*letter < ' ') {
            *letter = ' ';
        }
    }
    return true;
}

bool site_add_point(struct site *site, const struct site_point *point, struct error *err)
{
    struct site_point kept = *point;

    if (site->point_count == SITE_MAX_POINTS) {
        return FAIL(err, ERROR_TOO_LARGE, "too_many_points", "there are more than %d points",
                    SITE_MAX_POINTS);
    }
    if (kept.height_m && kept.height_above_ground_m) {
        return SITE_FAIL(err, kept.line, "a point has a height or a heightAboveGround, not both");
    }
    if (!normalise_place(&kept.place, kept.line, err) ||
        !normalise_metres(&kept.height_above_ground_m, "height above the ground",
                          -SITE_MAX_HEIGHT_M, SITE_MAX_HEIGHT_M, kept.line, err) ||
        !normalise_metres(&kept.height_m, "height", -SITE_MAX_HEIGHT_M, SITE_MAX_HEIGHT_M,
                          kept.line, err) ||
        !normalise_name(&kept.name, kept.line, err)) {
        return false;
    }
    site->points =
        memory_grow(site->points, &site->point_capacity, site->point_count + 1, sizeof kept);
    site->points[site->point_count++] = kept;
    return true;
}

bool site_add_pad(struct site *site, const struct site_point *pad, struct error *err)
{
    struct site_point kept = { pad->id, .place = pad->place, .line = pad->line };

    if (kept.id < 1 || kept.id > SITE_MAX_PADS) {
        return SITE_FAIL(err, kept.line, "a pad needs the id of its vehicle, from 1 to %d",
                         SITE_MAX_PADS);
    }
    for (size_t i = 0; i < site->pad_count; i++) {
        if (site->pads[i].id == kept.id) {
            return SITE_FAIL(err, kept.line, "vehicle %" PRId64 " has two pads", kept.id);
        }
    }
    if (!normalise_place(&kept.place, kept.line, err)) {
        return false;
    }
    site->pads[site->pad_count++] = kept;
    return true;
}

bool site_set_elevation(struct site *site, double elevation_m, size_t line, struct error *err)
{
    site->has_elevation = true;
    site->elevation_m = elevation_m;
    return normalise_metres(&site->elevation_m, "elevation", SITE_LOWEST_ELEVATION_M,
                            SITE_MAX_HEIGHT_M, line, err);
}

static void append_corner(struct shape *shape, struct geo_point corner)
{
    shape->corners = memory_grow(shape->corners, &shape->capacity, shape->count + 1, sizeof corner);
    shape->corners[shape->count++] = corner;
}

static bool refuse_as_too_detailed(struct error *err)
{
    return FAIL(err, ERROR_TOO_LARGE, "too_many_areas",
                "there are more than %d areas or %d corners", SITE_MAX_AREAS, SITE_MAX_CORNERS);
}

bool shape_add_corner(struct shape *shape, struct geo_point corner, size_t line, struct error *err)
{
    if (!normalise_place(&corner, line, err)) {
        return false;
    }
    if (shape->count == 0 || !geo_is_same(corner, shape->corners[shape->count - 1])) {
        append_corner(shape, corner);
    }
    return shape->count <= 2 * (size_t)SITE_MAX_CORNERS || refuse_as_too_detailed(err);
}

void shape_end_ring(struct shape *shape)
{
    size_t first = shape->count;

    while (first > 0 && !isnan(shape->corners[first - 1].latitude_deg)) {
        first--;
    }
    if (shape->count > first + 1 &&
        geo_is_same(shape->corners[first], shape->corners[shape->count - 1])) {
        shape->count--;
    }
    if (shape->count > first) {
        append_corner(shape, GEO_NOWHERE);
    }
}

struct ring shape_ring_at(const struct shape *shape, const struct geo_point *start)
{
    struct ring ring = { shape->count && start < shape->corners + shape->count ? start : NULL, 0 };

    while (ring.corners && !isnan(ring.corners[ring.count].latitude_deg)) {
        ring.count++;
    }
    return ring;
}

bool ring_is_clockwise(struct ring ring)
{
    const struct plane plane = plane_at(ring.corners[0]);
    double doubled_m2 = 0;

    for (size_t i = 2; i < ring.count; i++) {
        doubled_m2 +=
            plane_turn((struct geo_offset){ 0 }, plane_project(&plane, ring.corners[i - 1]),
                       plane_project(&plane, ring.corners[i]));
    }
    return doubled_m2 > 0;
}

struct shape shape_wound(const struct shape *shape)
{
    struct shape wound = { 0 };

    FOR_EACH_RING (ring, shape) {
        bool is_reversed = ring_is_clockwise(ring) == (ring.corners == shape->corners);
        for (size_t i = 0; i < ring.count; i++) {
            append_corner(&wound, ring.corners[is_reversed && i > 0 ? ring.count - i : i]);
        }
        append_corner(&wound, GEO_NOWHERE);
    }
    return wound;
}

static bool normalise_area(struct site *site, struct site_area *area, struct error *err)
{
    bool has_corners = area->shape.count > 0;

    FOR_EACH_RING (ring, &area->shape) {
        has_corners = has_corners && (area->radius_m ? area->shape.count == 2 : ring.count >= 3);
        site->corner_count += ring.count;
    }
    if (site->area_count == SITE_MAX_AREAS || site->corner_count > SITE_MAX_CORNERS) {
        return refuse_as_too_detailed(err);
    }
    return (has_corners ||
            SITE_FAIL(err, area->line, "an area needs three corners, or a centre and a radius")) &&
           (!area->radius_m ||
            normalise_metres(&area->radius_m, "radius", 1, SITE_MAX_RADIUS_M, area->line, err)) &&
           normalise_metres(&area->top_m, "top", 0, SITE_MAX_HEIGHT_M, area->line, err) &&
           (!area->top_m || area->kind != KIND_FENCE ||
            SITE_FAIL(err, area->line, "a fence has no top: the ceiling is a setting")) &&
           normalise_name(&area->name, area->line, err);
}

bool site_add_area(struct site *site, struct site_area *area, struct error *err)
{
    struct site_area kept = *area;

    area->shape = (struct shape){ 0 };
    shape_end_ring(&kept.shape);
    if (!normalise_area(site, &kept, err)) {
        free(kept.shape.corners);
        return false;
    }
    site->areas = memory_grow(site->areas, &site->area_capacity, site->area_count + 1, sizeof kept);
    site->areas[site->area_count++] = kept;
    return true;
}

static bool add_outlines_of(const struct site_area *area, struct outlines *outlines,
                            struct error *err)
{
    FOR_EACH_RING (ring, &area->shape) {
        bool is_hole = ring.corners != area->shape.corners;
        struct zone zone = { area->kind == KIND_FENCE && !is_hole, area->radius_m,
                             area->top_m ? area->top_m : INFINITY, .corner_count = ring.count };
        char *label = text_format("%sthe %s '%.50s'", is_hole ? "a hole in " : "",
                                  area->kind == KIND_FENCE ? "fence" : "keep-out area",
                                  area->name ? area->name : "");

        text_copy(zone.label, sizeof zone.label, label);
        free(label);
        if ((!is_hole || area->kind == KIND_FENCE) &&
            !outlines_add(outlines, zone, ring.corners, err)) {
            return false;
        }
    }
    return true;
}

bool site_outlines(const struct site *site, struct outlines *outlines, struct error *err)
{
    for (size_t i = 0; i < site->area_count; i++) {
        const struct site_area *area = &site->areas[i];
        if (area->kind >= KIND_FENCE && !add_outlines_of(area, outlines, err)) {
            return false;
        }
    }
    return true;
}

static void free_remarks(struct site_remarks *remarks)
{
    for (size_t i = 0; i < remarks->count; i++) {
        free(remarks->items[i].text);
    }
    free(remarks->items);
}

void site_free(struct site *site)
{
    for (size_t i = 0; i < site->point_count; i++) {
        free(site->points[i].name);
    }
    for (size_t i = 0; i < site->area_count; i++) {
        free(site->areas[i].name);
        free(site->areas[i].shape.corners);
    }
    free(site->points);
    free(site->areas);
    free_remarks(&site->skips);
    free_remarks(&site->notes);
    *site = (struct site){ 0 };
}

bool site_parse_area_kind(const char *word, enum site_kind *kind, struct error *err)
{
    *kind = word ? site_kind_named(word) : KIND_UNSPECIFIED;
    return !word || *kind >= KIND_AREA ||
           FAIL(err, ERROR_INVALID, "bad_field",
                "an area's kind is area, fence or keep-out, not '%.40s'", word);
}
