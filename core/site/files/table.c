#include "core/site/files/table.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/formats/csv_cells.h"
#include "core/site/files/formats.h"
#include "core/site/files/human_numbers.h"

/* If x and y would be further apart than this as degrees, they are probably metres. */
static const double WIDEST_XY_M = 50000;

static const enum heading LENGTHS[] = { HEADING_HEIGHT, HEADING_ABOVE_GROUND, HEADING_RADIUS,
                                        HEADING_DIAMETER, HEADING_TOP };

static bool has(const struct table *table, enum heading heading)
{
    return table->columns[heading].is_present;
}

static void move_column(struct table *table, enum heading from, enum heading to)
{
    table->columns[to] = table->columns[from];
    table->columns[from].is_present = false;
}

/* A table often has both degrees and metres. The degrees are used, unless the user has named a
 * projection. */
static bool choose_coordinates(struct table *table)
{
    static const enum heading orders[2][4] = {
        { HEADING_LATITUDE, HEADING_Y, HEADING_YCOORD, HEADING_NORTHING },
        { HEADING_NORTHING, HEADING_Y, HEADING_YCOORD, HEADING_LATITUDE },
    };

    for (size_t i = 0; i < COUNT_OF(*orders); i++) {
        table->north = orders[table->reading->options.crs != NULL][i];
        if (has(table, table->north) && has(table, table->north + 1)) {
            return true;
        }
    }
    return false;
}

bool table_set_header(struct table *table, const struct csv_row *header)
{
    memset(table->columns, 0, sizeof table->columns);
    for (size_t i = 0; i < header->count; i++) {
        struct heading_meaning meaning = heading_parse(header->cells[i]);
        if (meaning.heading < HEADING_OTHER) {
            struct table_column *column = &table->columns[meaning.heading];
            *column = (struct table_column){ true, column->is_present, i, .scale = meaning.scale };
            text_copy(column->heading, sizeof column->heading, header->cells[i]);
        }
    }
    if (has(table, HEADING_LITCHI) && !has(table, HEADING_HEIGHT)) {
        move_column(table, HEADING_ALTITUDE, HEADING_HEIGHT);
    } else {
        table->columns[HEADING_ALTITUDE_MODE].is_present = false;
    }
    if (!has(table, HEADING_NAME) && !table->columns[HEADING_NAME_LIKE].is_repeated) {
        move_column(table, HEADING_NAME_LIKE, HEADING_NAME);
    }
    table->width = header->count;
    return choose_coordinates(table);
}

static bool is_read(const struct table *table, enum heading heading)
{
    switch (heading) {
    case HEADING_ID:
    case HEADING_NAME:
    case HEADING_HEIGHT:
    case HEADING_ABOVE_GROUND:
    case HEADING_ALTITUDE_MODE:
    case HEADING_KIND:
        return true;
    case HEADING_RADIUS:
    case HEADING_DIAMETER:
        return has(table, HEADING_KIND) || table->reading->options.areas_as;
    case HEADING_TOP:
    case HEADING_RING:
        return has(table, HEADING_KIND);
    default:
        return heading == table->north || heading == table->north + 1;
    }
}

/* Tells the user which columns were ignored. The user may have meant one as a height, or as a
 * keep-out area's radius. */
static void note_unused_columns(const struct table *table, const struct csv_row *header)
{
    enum { MAX_NAMED = 8 };
    struct buffer names = { 0 };
    size_t count = 0;

    for (size_t i = 0; i < header->count; i++) {
        bool is_used = !*header->cells[i];
        for (enum heading heading = 0; heading < HEADING_OTHER; heading++) {
            is_used = is_used || (has(table, heading) && table->columns[heading].index == i &&
                                  is_read(table, heading));
        }
        if (!is_used && count++ < MAX_NAMED) {
            buffer_append_format(&names, "%s'%.40s'", names.length ? ", " : "", header->cells[i]);
        }
    }
    if (count > 0) {
        site_note(table->reading->site,
                  "not used: %s%s. The column for working heights is called 'height', and the "
                  "column that tells areas from points is called '" SITE_KIND_KEY "'",
                  names.data, count > MAX_NAMED ? " and more" : "");
    }
    buffer_free(&names);
}

bool table_check_header(const struct table *table, const struct csv_row *header, struct error *err)
{
    for (enum heading heading = 0; heading < HEADING_OTHER; heading++) {
        if (table->columns[heading].is_repeated && is_read(table, heading)) {
            return SITE_FAIL(err, header->line, "two columns give the %s", heading_name(heading));
        }
    }
    for (enum heading heading = table->north; heading <= table->north + 1; heading++) {
        if (isnan(table->columns[heading].scale)) {
            return SITE_FAIL(err, header->line,
                             "'%s' is not plain degrees; give degrees, with west and south "
                             "negative, in a column called '%s'",
                             table->columns[heading].heading,
                             heading == table->north ? "latitude" : "longitude");
        }
    }
    if (table->north == HEADING_NORTHING && !table->reading->options.crs) {
        return PROJECTED_FAIL(err, header->line, "eastings and northings are metres");
    }
    if (has(table, HEADING_HEMISPHERE) && !table->reading->options.crs) {
        return SITE_FAIL(err, header->line,
                         "hemispheres in a column of their own are not read; make west and south "
                         "negative, and remove '%s'",
                         table->columns[HEADING_HEMISPHERE].heading);
    }
    note_unused_columns(table, header);
    return true;
}

bool table_row_has_text_from(const struct csv_row *row, size_t first)
{
    for (size_t i = first; i < row->count; i++) {
        if (*row->cells[i]) {
            return true;
        }
    }
    return false;
}

static const char *cell_of(const struct table *table, const struct csv_row *row,
                           enum heading heading)
{
    const struct table_column *column = &table->columns[heading];

    return column->is_present && column->index < row->count ? row->cells[column->index] : "";
}

static bool read_coordinate(const struct table *table, const struct csv_row *row, bool is_north,
                            double *value, struct error *err)
{
    enum heading heading = table->north + !is_north;
    const char *cell = cell_of(table, row, heading);

    if (human_number_parse_degrees(cell, is_north, value)) {
        return true;
    }
    if (table->reading->options.crs) {
        return SITE_FAIL(err, row->line,
                         "the %s '%.40s' is not a plain number, such as 4105602.9 or 4105602,9",
                         heading_name(heading), cell);
    }
    return SITE_FAIL(err, row->line, "the %s '%.40s' is not in degrees, such as %s",
                     is_north ? "latitude" : "longitude", cell,
                     is_north ? "37.0947 or 37\u00b005'41\"N" : "-2.3584 or 2\u00b021'30\"W");
}

/* Detects decimal commas that were read as separators, as in 37,095,-2,36, when the header has
 * enough columns to hide the mistake. Whole numbers are usual in a projection. */
static bool has_split_decimals(const struct table *table, const struct csv_row *row)
{
    size_t north = table->columns[table->north].index;
    size_t east = table->columns[table->north + 1].index;
    size_t first = north < east ? north : east;
    int64_t whole;

    for (size_t i = first; i < first + 4; i++) {
        if (i >= row->count || !text_to_integer(row->cells[i], &whole) ||
            (i == first + 1 && whole > 10000 &&
             llabs(strtoll(row->cells[first], NULL, 10)) > 360)) {
            return false;
        }
    }
    return table->separator == ',' && !has(table, HEADING_LITCHI);
}

static bool check_is_degrees(const struct table *table, size_t line, struct geo_point place,
                             struct error *err)
{
    const struct site *site = table->reading->site;

    return projected_check_degrees(place, line, err) &&
           (table->north == HEADING_LATITUDE || site->point_count == 0 || !geo_is_fix(place) ||
            geo_distance_m(place, site->points[0].place) <= WIDEST_XY_M ||
            PROJECTED_FAIL(err, line, "x and y look like metres (degrees are EPSG:4326)"));
}

static bool read_place(struct table *table, const struct csv_row *row, struct geo_point *place,
                       struct error *err)
{
    if (has_split_decimals(table, row)) {
        return SITE_FAIL(err, row->line,
                         "commas separate both cells and decimals; quote the numbers, or separate "
                         "the cells with semicolons");
    }
    if (!read_coordinate(table, row, true, &place->latitude_deg, err) ||
        !read_coordinate(table, row, false, &place->longitude_deg, err)) {
        return false;
    }
    table->last_north = place->latitude_deg;
    if (!table->reading->options.crs) {
        return check_is_degrees(table, row->line, *place, err);
    }
    if (place->latitude_deg == 0 && place->longitude_deg == 0) {
        return true;
    }
    return table->is_collecting
               ? projected_add(&table->places, place->longitude_deg, place->latitude_deg, err)
               : projected_take(&table->places, row->line, place, err);
}

static bool read_length(const struct table *table, const struct csv_row *row, enum heading heading,
                        struct feature *feature, struct error *err)
{
    const struct table_column *column = &table->columns[heading];
    const char *cell = cell_of(table, row, heading);
    /* Litchi's altitude is above take-off in mode 0, and above the ground in mode 1. */
    bool is_above_ground =
        heading == HEADING_HEIGHT && *cell_of(table, row, HEADING_ALTITUDE_MODE) == '1';
    const struct heading_meaning meaning = { is_above_ground ? HEADING_ABOVE_GROUND : heading,
                                             column->scale };

    if (is_read(table, heading) &&
        human_number_may_have_thousands(cell, cell_of(table, row, table->north))) {
        return SITE_FAIL(err, row->line,
                         "the %s '%.40s' may be thousands or decimals; write it with no thousands "
                         "separator, and with the coordinates' decimal mark",
                         column->heading, cell);
    }
    return feature_set_as(feature, meaning, column->heading, cell, err);
}

static bool read_text(enum heading heading, const char *cell, struct feature *feature,
                      struct error *err)
{
    return feature_set_as(feature, (struct heading_meaning){ heading, 1 }, heading_name(heading),
                          cell, err);
}

static bool read_properties(const struct table *table, const struct csv_row *row,
                            struct feature *feature, struct error *err)
{
    const char *name = cell_of(table, row, HEADING_NAME);
    const char *id = cell_of(table, row, HEADING_ID);

    if (table->separator && strpbrk(*name ? name : id, "\r\n")) {
        return SITE_FAIL(err, row->line, "a name runs over several lines; is a quote missing?");
    }
    for (size_t i = 0; i < COUNT_OF(LENGTHS); i++) {
        if (has(table, LENGTHS[i]) && !read_length(table, row, LENGTHS[i], feature, err)) {
            return false;
        }
    }
    return read_text(HEADING_ID, id, feature, err) &&
           read_text(HEADING_KIND, cell_of(table, row, HEADING_KIND), feature, err) &&
           read_text(HEADING_NAME, has(table, HEADING_KIND) ? csv_unguard(name) : name, feature,
                     err);
}

static bool finish_area(struct table *table, struct error *err)
{
    return table->shape.count == 0 || (feature_add_shape(&table->area, &table->shape, err) &&
                                       feature_finish(&table->area, table->reading, err));
}

static bool is_of_same_area(const struct feature *a, const struct feature *b)
{
    return a->kind == b->kind && a->id == b->id &&
           strcmp(a->name ? a->name : "", b->name ? b->name : "") == 0;
}

/* A polygon is a run of rows, one for each corner. This may take ownership of the feature. */
static bool add_corner(struct table *table, const struct csv_row *row, struct feature *feature,
                       struct geo_point place, struct error *err)
{
    double ring = 0;

    human_number_parse(cell_of(table, row, HEADING_RING), &ring);
    if (!is_of_same_area(feature, &table->area)) {
        if (!finish_area(table, err)) {
            return false;
        }
        table->area = *feature;
        *feature = (struct feature){ 0 };
    } else if (ring != table->ring) {
        shape_end_ring(&table->shape);
    }
    table->ring = ring;
    return shape_add_corner(&table->shape, place, row->line, err);
}

static bool read_part(struct table *table, const struct csv_row *row, struct geo_point place,
                      struct error *err)
{
    struct feature feature = { .line = row->line };
    bool ok = read_properties(table, row, &feature, err);

    if (ok && feature.kind >= KIND_AREA && !feature.radius_m) {
        ok = add_corner(table, row, &feature, place, err);
    } else if (ok) {
        ok = finish_area(table, err) && feature_add_point(&feature, place, 0, err) &&
             feature_finish(&feature, table->reading, err);
    }
    feature_release(&feature);
    return ok;
}

static bool read_elevation(const struct table *table, const struct csv_row *row, struct error *err)
{
    double elevation_m = NAN;

    human_number_parse(cell_of(table, row, HEADING_HEIGHT), &elevation_m);
    return site_set_elevation(table->reading->site, elevation_m, row->line, err);
}

static bool has_total_label(const struct csv_row *row)
{
    static const char *const labels[] = { "total",    "total:",      "totals", "totales",
                                          "subtotal", "grand total", "sum",    "suma" };

    for (size_t i = 0; i < row->count; i++) {
        for (size_t label = 0; label < COUNT_OF(labels); label++) {
            if (strcasecmp(row->cells[i], labels[label]) == 0) {
                return true;
            }
        }
    }
    return false;
}

/* A spreadsheet's row of totals has sums or counts for coordinates. A place may be called Total
 * too, but then it lies near the row before. */
static bool is_total(const struct table *table, const struct csv_row *row)
{
    double north;

    return !isnan(table->last_north) && has_total_label(row) &&
           (!human_number_parse_degrees(cell_of(table, row, table->north), true, &north) ||
            fabs(north - table->last_north) > fmax(fabs(table->last_north) / 100, 0.5));
}

static const char *reason_to_skip(const struct table *table, const struct csv_row *row)
{
    const char *north = cell_of(table, row, table->north);
    const char *east = cell_of(table, row, table->north + 1);

    if (!*north && !*east) {
        return "it has no coordinates";
    }
    if (is_total(table, row)) {
        return "it is a row of totals";
    }
    return strcasecmp(north, table->columns[table->north].heading) == 0 &&
                   strcasecmp(east, table->columns[table->north + 1].heading) == 0
               ? "it repeats the header"
               : NULL;
}

bool table_read_row(struct table *table, const struct csv_row *row, struct error *err)
{
    const char *skipped = reason_to_skip(table, row);
    struct geo_point place;

    if (strcmp(cell_of(table, row, HEADING_KIND), SITE_ELEVATION_KEY) == 0) {
        return read_elevation(table, row, err);
    }
    if (skipped) {
        if (!table->is_collecting) {
            site_skip(table->reading->site, row->line, "%s", skipped);
        }
        return true;
    }
    if (table_row_has_text_from(row, table->width)) {
        return SITE_FAIL(err, 0,
                         "line %zu has more cells than the header; quote a name or a number that "
                         "holds the separator",
                         row->line);
    }
    return read_place(table, row, &place, err) &&
           (table->is_collecting || read_part(table, row, place, err));
}

bool table_read(struct table *table, bool (*walk)(void *context, struct error *err), void *context,
                struct error *err)
{
    table->is_collecting = true;
    table->last_north = NAN;

    bool ok = !table->reading->options.crs ||
              (walk(context, err) && projected_convert(&table->places, table->reading, err));
    table->is_collecting = false;
    table->last_north = NAN;
    ok = ok && walk(context, err) && finish_area(table, err);
    projected_free(&table->places);
    feature_release(&table->area);
    free(table->shape.corners);
    return ok;
}
