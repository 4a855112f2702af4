#include "core/site/files/files.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/formats/file_name.h"
#include "core/formats/xml.h"
#include "core/import/file_type.h"
#include "core/site/files/formats.h"
#include "core/site/reading/area_kinds.h"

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
static bool check_ids_differ(const struct site_reading *reading, struct error *err)
{
    const struct site *site = reading->site;
    const char *unit = site_reading_unit(reading);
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
             SITE_FAIL(err, 0, "%s %zu: id %lld is also on %s %zu", unit, sorted[i].line,
                       llabs(sorted[i].id), unit, sorted[i - 1].line);
    }
    free(sorted);
    return ok;
}

static void note_far_point(struct site *site, const char *unit)
{
    for (size_t i = 1; i < site->point_count; i++) {
        double apart_m = geo_distance_m(site->points[0].place, site->points[i].place);
        if (apart_m > SITE_WIDEST_M) {
            site_note(site,
                      "the points of %ss %zu and %zu are %.0f km apart: is a sign missing, or are "
                      "they in metres?",
                      unit, site->points[0].line, site->points[i].line, apart_m / 1000);
            return;
        }
    }
}

static bool begins_with(const char *text, size_t length, const char *start)
{
    return length >= strlen(start) && memcmp(text, start, strlen(start)) == 0;
}

static bool look_at_root(void *context, const struct xml_element *element, struct error *err)
{
    site_reader **read = context;

    if (strcmp(element->name, "gpx") == 0) {
        *read = site_read_gpx;
    } else if (text_is_listed(element->name, "kml Document Folder Placemark")) {
        *read = site_read_kml;
    }
    return SITE_FAIL(err, element->line, "this XML is <%s>, and neither KML nor GPX",
                     element->name);
}

static bool read_xml(const char *bytes, size_t length, struct site_reading *reading,
                     struct error *err)
{
    site_reader *read = NULL;

    xml_read(bytes, length, look_at_root, (void *)&read, err);
    return read && read(bytes, length, reading, err);
}

static bool read_table_or_refuse(const char *bytes, size_t length, struct site_reading *reading,
                                 struct error *err)
{
    return site_read_csv(bytes, length, reading, err) ||
           (strcmp(err->code, SITE_NO_TABLE) == 0 &&
            site_read_unknown(bytes, length, reading, err));
}

/* A shapefile's index begins as the shapefile does. */
static site_reader *reader_of_binary(const char *bytes, size_t length, const char *name)
{
    enum { APPLICATION_ID_AT = 68 };

    if (begins_with(bytes, length, "PK\3\4")) {
        return site_read_zip;
    }
    if (length >= 4 && memcmp(bytes, "\0\0\x27\x0A", 4) == 0) {
        return file_name_ends_with(name, ".shx") ? site_read_unknown : site_read_shapefile;
    }
    if (begins_with(bytes, length, "SQLite format 3") && length > APPLICATION_ID_AT &&
        begins_with(bytes + APPLICATION_ID_AT, length - APPLICATION_ID_AT, "GP")) {
        return site_read_geopackage;
    }
    return NULL;
}

/* A list of objects or of lists, and not a title in brackets. */
static bool is_json_list(const char *text, size_t length)
{
    size_t next = 1;

    while (next < length && text[next] && strchr(" \t\r\n", text[next])) {
        next++;
    }
    return next < length && *text == '[' && text[next] && strchr("{[]", text[next]);
}

static site_reader *reader_of_text(const char *text, size_t length, const char *name)
{
    if (begins_with(text, length, "<")) {
        return read_xml;
    }
    if (begins_with(text, length, "{")) {
        return site_read_json;
    }
    if (is_json_list(text, length)) {
        return site_read_json_list;
    }
    if (begins_with(text, length, "QGC WPL")) {
        return site_read_waypoints;
    }
    if (begins_with(text, length, "#saved by Mission Planner") ||
        begins_with(text, length, "#saved by APM Planner") || file_name_ends_with(name, ".poly") ||
        file_name_ends_with(name, ".fen")) {
        return site_read_polygon;
    }
    return read_table_or_refuse;
}

static bool read_by_content(const char *bytes, size_t length, struct site_reading *reading,
                            struct error *err)
{
    site_reader *read = reader_of_binary(bytes, length, reading->options.name);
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
    read = read ? read : reader_of_text(bytes + first, length - first, reading->options.name);
    return read(bytes + mark, length - mark, reading, err);
}

static bool check_has_something(const struct site *site, struct error *err)
{
    const struct site_remark *skip = site->skips.items;

    if (site->point_count || site->area_count || site->pad_count || site->has_elevation) {
        return true;
    }
    if (site->skips.count && skip->line) {
        return SITE_FAIL(err, 0, "the file has no points or areas; line %zu is skipped, since %s",
                         skip->line, skip->text);
    }
    return SITE_FAIL(err, 0, "the file has no points or areas%s%s", skip ? "; " : "",
                     skip ? skip->text : "");
}

bool site_check_is_no_record(const char *bytes, size_t length, struct site_options options,
                             struct error *err)
{
    const struct file_type *type = file_type_for(options.name ? options.name : "",
                                                 &(struct recording){ bytes, .length = length },
                                                 options.areas_as ? USE_AS_AREA : USE_UNSAID);

    if (type->kind == FILE_OTHER_RECORD) {
        return FAIL(err, ERROR_INVALID, "not_a_site",
                    "this is %s, not a site file; to make points of its places, keep only their "
                    "names and coordinates",
                    type->title);
    }
    return type->kind != FILE_FLIGHT_LOG ||
           FAIL(err, ERROR_INVALID, "is_flight_log",
                "this is %s, not a site file; import it with `bandada import`, under Missions, or "
                "with POST /mission/import",
                type->title);
}

static bool read_site(const char *bytes, size_t length, struct site_reading *reading,
                      struct error *err)
{
    const char *crs = reading->options.crs;
    bool ok = (!crs || text_is_utf8(crs, strlen(crs)) ||
               FAIL(err, ERROR_INVALID, "bad_crs", "a projection is named as EPSG:N")) &&
              site_check_is_no_record(bytes, length, reading->options, err) &&
              read_by_content(length ? bytes : "", length, reading, err) &&
              area_kinds_use_paths(reading, err);

    if (ok && crs && !reading->has_used_crs) {
        site_note(reading->site, "the file names its own projection, so %.20s is not used", crs);
    }
    note_far_point(reading->site, site_reading_unit(reading));
    ok = ok && check_has_something(reading->site, err) && check_ids_differ(reading, err) &&
         area_kinds_assign(reading, err);
    area_kinds_release(reading);
    return ok;
}

bool site_read(const char *bytes, size_t length, struct site_options options, struct site *site,
               struct error *err)
{
    return read_site(bytes, length, &(struct site_reading){ site, .options = options }, err);
}

bool site_read_file(struct site_options options, struct site *site, struct error *err)
{
    struct site_reading reading = { site, options, .is_on_disk = true };
    struct buffer bytes = { 0 };
    struct error why;
    bool ok = file_read(options.name, SITE_MAX_FILE_BYTES, &bytes, err) &&
              (read_site(bytes.data, bytes.length, &reading, &why) ||
               FAIL(err, why.kind, why.code, "%s: %s", options.name, why.message));

    buffer_free(&bytes);
    return ok;
}

const struct site_format *site_format_named(const char *name, struct error *err)
{
    static const struct site_format formats[] = {
        { "geojson", "application/geo+json", site_write_geojson },
        { "kml", "application/vnd.google-earth.kml+xml", site_write_kml },
        { "csv", "text/csv; charset=utf-8", site_write_csv },
        { "plan", "application/octet-stream", site_write_plan },
    };

    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (!name || strcmp(name, formats[i].name) == 0) {
            return &formats[i];
        }
    }
    error_set(err, ERROR_INVALID, "unknown_format",
              "format must be geojson, kml, csv or plan, not '%.40s'", name);
    return NULL;
}
