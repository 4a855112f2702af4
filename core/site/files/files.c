#include "core/site/files/files.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/site/files/formats.h"

struct numbered {
    int64_t id;
    size_t line;
};

static int compare_ids(const void *left, const void *right)
{
    const struct numbered *a = left;
    const struct numbered *b = right;

    if (a->id != b->id) {
        return a->id < b->id ? -1 : 1;
    }
    return (a->line > b->line) - (a->line < b->line);
}

/* Areas are numbered separately from points, so their ids are negated to keep them apart. */
static bool check_ids_differ(const struct site *site, struct error *err)
{
    struct numbered *sorted = memory_new(site->point_count + site->area_count, sizeof *sorted);
    size_t count = 0;
    bool ok = true;

    for (size_t i = 0; i < site->point_count; i++) {
        sorted[count++] = (struct numbered){ site->points[i].id, site->points[i].line };
    }
    for (size_t i = 0; i < site->area_count; i++) {
        sorted[count++] = (struct numbered){ -site->areas[i].id, site->areas[i].line };
    }
    qsort(sorted, count, sizeof *sorted, compare_ids);
    for (size_t i = 1; ok && i < count; i++) {
        ok = !sorted[i].id || sorted[i].id != sorted[i - 1].id ||
             SITE_FAIL(err, sorted[i].line, "id %lld is also on line %zu", llabs(sorted[i].id),
                       sorted[i - 1].line);
    }
    free(sorted);
    return ok;
}

static void note_far_point(struct site *site)
{
    for (size_t i = 1; i < site->point_count; i++) {
        double apart_m = geo_distance_m(site->points[0].place, site->points[i].place);
        if (apart_m > SITE_WIDEST_M) {
            site_note(
                site,
                "the points of lines %zu and %zu are %.0f km apart: is a sign missing, or are "
                "they in metres?",
                site->points[0].line, site->points[i].line, apart_m / 1000);
            return;
        }
    }
}

static bool begins_with(const char *text, size_t length, const char *start)
{
    return length >= strlen(start) && memcmp(text, start, strlen(start)) == 0;
}

static bool read_by_content(const char *bytes, size_t length, struct site *site, struct error *err)
{
    size_t mark = text_bom_length(bytes, length);
    size_t first = mark;

    while (first < length && bytes[first] && strchr(" \t\r\n", bytes[first])) {
        first++;
    }
    if (begins_with(bytes, length, "--") &&
        memmem(bytes, length, "form-data", strlen("form-data"))) {
        return SITE_FAIL(err, 0,
                         "this is a form; send the file alone, as curl --data-binary @FILE does");
    }
    if (begins_with(bytes, length, "PK\3\4")) {
        return site_read_kmz(bytes, length, site, err);
    }
    if (begins_with(bytes + first, length - first, "<")) {
        return site_read_xml(bytes, length, site, err);
    }
    if (begins_with(bytes + first, length - first, "{")) {
        return site_read_json(bytes + mark, length - mark, site, err);
    }
    if (begins_with(bytes + first, length - first, "QGC WPL")) {
        return site_read_waypoints(bytes, length, site, err);
    }
    return site_read_csv(bytes, length, site, err);
}

static bool check_has_something(const struct site *site, struct error *err)
{
    if (site->point_count || site->area_count || site->pad_count || site->has_elevation) {
        return true;
    }
    return site->skips.count
               ? SITE_FAIL(err, 0, "the file has no points or areas; line %zu is skipped, since %s",
                           site->skips.items[0].line, site->skips.items[0].text)
               : SITE_FAIL(err, 0, "the file has no points or areas");
}

/* Turns the points into one polygon, because a boundary often comes as a list of its corners. */
static bool join_points(struct site *site, struct error *err)
{
    struct site_area area = { .line = site->points->line };
    bool ok = true;

    site_note(site, "its %zu points are taken for the corners of one polygon, in order",
              site->point_count);
    for (size_t i = 0; i < site->point_count; i++) {
        ok = ok && shape_add_corner(&area.shape, site->points[i].place, area.line, err);
        free(site->points[i].name);
    }
    site->point_count = 0;
    ok = ok && site_add_area(site, &area, err);
    free(area.shape.corners);
    return ok;
}

static bool assign_area_kinds(struct site *site, enum site_kind areas_as, struct error *err)
{
    size_t unsaid_count = 0;

    if (areas_as && site->area_count == 0 && site->point_count >= 3 && !join_points(site, err)) {
        return false;
    }

    for (struct site_area *area = site->areas; area < site->areas + site->area_count; area++) {
        if (area->kind == KIND_UNSPECIFIED) {
            area->kind = areas_as;
            area->top_m = areas_as == KIND_FENCE ? 0 : area->top_m;
            unsaid_count++;
        }
    }
    if (areas_as == KIND_FENCE && unsaid_count > 1) {
        return SITE_FAIL(
            err, 0,
            "the file has %zu polygons; import them as areas, and then make one of them the fence",
            unsaid_count);
    }
    return unsaid_count > 0 || areas_as == KIND_UNSPECIFIED ||
           SITE_FAIL(err, 0, "the file has no unlabelled polygon to use as a %s",
                     site_kind_name(areas_as));
}

bool site_read(const char *bytes, size_t length, enum site_kind areas_as, struct site *site,
               struct error *err)
{
    if (!read_by_content(length ? bytes : "", length, site, err)) {
        return false;
    }
    note_far_point(site);
    return check_has_something(site, err) && check_ids_differ(site, err) &&
           assign_area_kinds(site, areas_as, err);
}

bool site_read_file(const char *path, enum site_kind areas_as, struct site *site, struct error *err)
{
    struct buffer bytes = { 0 };
    struct error why;
    bool ok = file_read(path, SITE_MAX_FILE_BYTES, &bytes, err) &&
              (site_read(bytes.data, bytes.length, areas_as, site, &why) ||
               FAIL(err, why.kind, why.code, "%s: %s", path, why.message));

    buffer_free(&bytes);
    return ok;
}

const struct site_format *site_format_named(const char *name, struct error *err)
{
    static const struct site_format formats[] = {
        { "geojson", "application/geo+json", site_write_geojson },
        { "kml", "application/vnd.google-earth.kml+xml", site_write_kml },
        { "csv", "text/csv; charset=utf-8", site_write_csv },
    };

    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (!name || strcmp(name, formats[i].name) == 0) {
            return &formats[i];
        }
    }
    error_set(err, ERROR_INVALID, "unknown_format",
              "format must be geojson, kml or csv, not '%.40s'", name);
    return NULL;
}
