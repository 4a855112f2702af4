/* Reads Mission Planner's .poly and .fen files. Each line is a latitude and a longitude, and the
 * last repeats the first corner. A .fen file has a return point before its corners. */
#include <stdlib.h>

#include "core/formats/csv_rows.h"
#include "core/formats/file_name.h"
#include "core/site/files/formats.h"
#include "core/site/files/human_numbers.h"

struct polygon {
    struct geo_point first;
    size_t first_line;
    struct site_area rest;
};

static bool read_place(const struct csv_row *row, struct geo_point *place, struct error *err)
{
    char words[2][CSV_WORD_BYTES];

    return (csv_split_words(row, words, 2) == 2 &&
            human_number_parse(words[0], &place->latitude_deg) &&
            human_number_parse(words[1], &place->longitude_deg)) ||
           SITE_FAIL(err, row->line, "'%.40s' is not a latitude, a space and a longitude",
                     row->cells[0]);
}

static bool read_row(void *context, const struct csv_row *row, struct error *err)
{
    struct polygon *polygon = context;
    struct geo_point place;

    if (row->cells[0][0] == '#' || (row->count == 1 && !row->cells[0][0])) {
        return true;
    }
    if (!polygon->first_line) {
        polygon->first_line = row->line;
        return read_place(row, &polygon->first, err);
    }
    polygon->rest.line = polygon->rest.line ? polygon->rest.line : row->line;
    return read_place(row, &place, err) &&
           shape_add_corner(&polygon->rest.shape, place, row->line, err);
}

/* Both kinds of file can begin "#saved by APM Planner", so that line does not tell them apart. */
static bool has_return_point(const struct polygon *polygon, const char *name)
{
    const struct shape *rest = &polygon->rest.shape;

    return file_name_ends_with(name, ".fen") ||
           (rest->count > 1 && geo_is_same(rest->corners[0], rest->corners[rest->count - 1]));
}

bool site_read_polygon(const char *bytes, size_t length, struct site_reading *reading,
                       struct error *err)
{
    struct polygon polygon = { 0 };
    struct site_area whole = { 0 };
    bool ok = csv_read_rows(bytes, length, '\t', read_row, &polygon, err);

    if (ok && polygon.first_line && has_return_point(&polygon, reading->options.name)) {
        site_skip(reading->site, polygon.first_line, "it is the fence's return point");
        polygon.rest.kind = reading->options.areas_as ? KIND_UNSPECIFIED : KIND_FENCE;
        ok = site_add_area(reading->site, &polygon.rest, err);
    } else if (ok && polygon.first_line) {
        whole.line = polygon.first_line;
        ok = shape_add_corner(&whole.shape, polygon.first, whole.line, err);
        for (size_t i = 0; ok && i < polygon.rest.shape.count; i++) {
            ok = shape_add_corner(&whole.shape, polygon.rest.shape.corners[i], whole.line, err);
        }
        ok = ok && site_add_area(reading->site, &whole, err);
    }
    free(polygon.rest.shape.corners);
    free(whole.shape.corners);
    return ok;
}
