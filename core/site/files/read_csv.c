/* Reads a site from CSV, working out the separator and the meaning of the columns. */
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "core/formats/csv_cells.h"
#include "core/formats/csv_rows.h"
#include "core/site/files/feature.h"
#include "core/site/files/formats.h"
#include "core/site/files/headings.h"
#include "core/site/files/human_numbers.h"

enum { MAX_TITLE_LINES = 50, ABSENT = -1 };

/* If x and y would be further apart than this as degrees, they are probably metres. */
static const double WIDEST_XY_M = 50000;

struct table {
    struct site *site;
    size_t header_line;
    size_t width; /* 0 until the columns are known */
    int columns[HEADING_OTHER];
    bool is_repeated[HEADING_OTHER];
    bool is_xy;
    char headings[HEADING_OTHER][64]; /* as written in the file */
    size_t projected_line;
    char separator;

    struct feature area; /* the polygon that the preceding rows belong to */
    struct shape shape;
    double ring;
};

static bool has(const struct table *table, enum heading heading)
{
    return table->columns[heading] != ABSENT;
}

static void forget_columns(struct table *table)
{
    for (enum heading heading = 0; heading < HEADING_OTHER; heading++) {
        table->columns[heading] = ABSENT;
        table->is_repeated[heading] = false;
        *table->headings[heading] = '\0';
    }
}

static void use_column_as(struct table *table, enum heading wanted, enum heading given)
{
    table->columns[wanted] = table->columns[given];
    table->is_repeated[wanted] = table->is_repeated[given];
    memcpy(table->headings[wanted], table->headings[given], sizeof table->headings[0]);
    table->columns[given] = ABSENT;
}

static bool look_for_header(void *context, const struct csv_row *row, struct error *err)
{
    struct table *table = context;

    (void)err;
    forget_columns(table);
    for (size_t i = 0; i < row->count; i++) {
        enum heading heading = heading_parse(row->cells[i]);
        if (heading < HEADING_OTHER) {
            table->is_repeated[heading] = has(table, heading);
            table->columns[heading] = (int)i;
            text_copy(table->headings[heading], sizeof table->headings[0], row->cells[i]);
        }
    }
    table->is_xy = !has(table, HEADING_LATITUDE) && !has(table, HEADING_LONGITUDE);
    if (table->is_xy) {
        use_column_as(table, HEADING_LATITUDE, HEADING_Y);
        use_column_as(table, HEADING_LONGITUDE, HEADING_X);
    }
    if (has(table, HEADING_LITCHI) && !has(table, HEADING_HEIGHT)) {
        /* Litchi's altitude is above take-off. */
        use_column_as(table, HEADING_HEIGHT, HEADING_ALTITUDE);
        text_copy(table->headings[HEADING_HEIGHT], sizeof table->headings[0],
                  strstr(table->headings[HEADING_HEIGHT], "ft") ? "height (ft)" : "height");
    }
    if (has(table, HEADING_LATITUDE) && has(table, HEADING_LONGITUDE)) {
        table->header_line = row->line;
        table->width = row->count;
    } else if (has(table, HEADING_PROJECTED)) {
        table->projected_line = row->line;
    }
    return !table->width && row->line < MAX_TITLE_LINES;
}

static bool has_text_from(const struct csv_row *row, size_t first)
{
    for (size_t i = first; i < row->count; i++) {
        if (*row->cells[i]) {
            return true;
        }
    }
    return false;
}

/* A file may lack a header only if its columns are name, latitude and longitude. Columns of numbers
 * alone could mean anything. */
static bool look_for_headerless_row(void *context, const struct csv_row *row, struct error *err)
{
    struct table *table = context;
    double number;

    (void)err;
    if (row->count >= 3 && !has_text_from(row, 3) && *row->cells[0] &&
        !human_number_parse_degrees(row->cells[0], true, &number) &&
        human_number_parse_degrees(row->cells[1], true, &number) &&
        human_number_parse_degrees(row->cells[2], false, &number)) {
        forget_columns(table);
        table->columns[HEADING_NAME] = 0;
        table->columns[HEADING_LATITUDE] = 1;
        table->columns[HEADING_LONGITUDE] = 2;
        table->is_xy = false;
        table->width = 3;
        site_note(table->site, "there is no header, so the columns are taken to be name, latitude "
                               "and longitude, in that order");
    }
    return false;
}

static const char *cell_of(const struct table *table, const struct csv_row *row,
                           enum heading heading)
{
    int index = table->columns[heading];

    return index != ABSENT && (size_t)index < row->count ? row->cells[index] : "";
}

static bool read_degrees(const struct table *table, const struct csv_row *row, enum heading heading,
                         double *degrees, struct error *err)
{
    const char *cell = cell_of(table, row, heading);
    bool is_latitude = heading == HEADING_LATITUDE;

    return human_number_parse_degrees(cell, is_latitude, degrees) ||
           SITE_FAIL(err, row->line, "the %s '%.40s' is not in degrees, such as %s",
                     heading_name(heading), cell,
                     is_latitude ? "37.0947 or 37\u00b005'41\"N" : "-2.3584 or 2\u00b021'30\"W");
}

/* Detects decimal commas that were read as separators, as in 37,095,-2,36, when the header has
 * enough columns to hide the mistake. */
static bool has_split_decimals(const struct table *table, const struct csv_row *row)
{
    int latitude = table->columns[HEADING_LATITUDE];
    int longitude = table->columns[HEADING_LONGITUDE];
    size_t first = (size_t)(latitude < longitude ? latitude : longitude);
    int64_t whole;

    for (size_t i = first; i < first + 4; i++) {
        if (i >= row->count || !text_to_integer(row->cells[i], &whole)) {
            return false;
        }
    }
    return table->separator == ',' && !has(table, HEADING_LITCHI);
}

static bool read_place(const struct table *table, const struct csv_row *row,
                       struct geo_point *place, struct error *err)
{
    const struct site *site = table->site;

    if (has_split_decimals(table, row)) {
        return SITE_FAIL(err, row->line,
                         "commas separate both cells and decimals; quote the numbers, or separate "
                         "the cells with semicolons");
    }
    return read_degrees(table, row, HEADING_LATITUDE, &place->latitude_deg, err) &&
           read_degrees(table, row, HEADING_LONGITUDE, &place->longitude_deg, err) &&
           (!table->is_xy || site->point_count == 0 || !geo_is_fix(*place) ||
            geo_distance_m(*place, site->points[0].place) <= WIDEST_XY_M ||
            SITE_FAIL(err, row->line,
                      "x and y look like metres; if they are WGS 84 degrees, name the columns "
                      "longitude and latitude"));
}

static bool read_properties(const struct table *table, const struct csv_row *row,
                            struct feature *feature, struct error *err)
{
    static const enum heading traits[] = { HEADING_KIND, HEADING_HEIGHT, HEADING_RADIUS,
                                           HEADING_TOP, HEADING_OTHER };
    const char *id = cell_of(table, row, HEADING_ID);
    const char *name = cell_of(table, row, HEADING_NAME);

    if (*id && !feature_parse_id(id, &feature->id) && !has(table, HEADING_NAME)) {
        site_note(table->site, "ids that are not whole numbers from 1 are taken as names");
        name = id;
    } else if (*id && !feature->id) {
        return SITE_FAIL(err, row->line,
                         "the id '%.40s' is not a whole number from 1; put other labels in a "
                         "column called 'name'",
                         id);
    }
    if (strpbrk(name, "\r\n")) {
        return SITE_FAIL(err, row->line, "a name runs over several lines; is a quote missing?");
    }
    for (const enum heading *trait = traits; *trait != HEADING_OTHER; trait++) {
        if (!feature_set(feature, table->headings[*trait], cell_of(table, row, *trait), err)) {
            return false;
        }
    }

    return feature_set(feature, "name", has(table, HEADING_KIND) ? csv_unguard(name) : name, err);
}

static bool finish_area(struct table *table, struct error *err)
{
    return table->shape.count == 0 || (feature_add_shape(&table->area, &table->shape, err) &&
                                       feature_finish(&table->area, table->site, err));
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

static bool read_part(struct table *table, const struct csv_row *row, struct error *err)
{
    struct feature feature = { .line = row->line };
    struct geo_point place;

    if (has_text_from(row, table->width)) {
        return SITE_FAIL(err, 0,
                         "line %zu has more cells than the header; quote a name or a number that "
                         "holds the separator",
                         row->line);
    }
    bool ok = read_place(table, row, &place, err) && read_properties(table, row, &feature, err);
    if (ok && feature.kind >= KIND_AREA && !feature.radius_m) {
        ok = add_corner(table, row, &feature, place, err);
    } else if (ok) {
        ok = finish_area(table, err) && feature_add_point(&feature, place, 0, err) &&
             feature_finish(&feature, table->site, err);
    }
    feature_release(&feature);
    return ok;
}

static bool read_elevation(const struct table *table, const struct csv_row *row, struct error *err)
{
    double elevation_m = NAN;

    human_number_parse(cell_of(table, row, HEADING_HEIGHT), &elevation_m);
    return site_set_elevation(table->site, elevation_m, row->line, err);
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
        for (enum heading heading = 0; heading <= HEADING_RING; heading++) {
            bool is_read = heading <= HEADING_LONGITUDE || heading == HEADING_HEIGHT ||
                           (heading >= HEADING_KIND && has(table, HEADING_KIND));
            is_used = is_used || (is_read && table->columns[heading] == (int)i);
        }
        if (!is_used && count++ < MAX_NAMED) {
            buffer_append_format(&names, "%s'%.40s'", names.length ? ", " : "", header->cells[i]);
        }
    }
    if (count > 0) {
        site_note(table->site,
                  "not used: %s%s. The column for working heights is called 'height', and the "
                  "column that tells areas from points is called '" SITE_KIND_KEY "'",
                  names.data, count > MAX_NAMED ? " and more" : "");
    }
    buffer_free(&names);
}

static bool read_row(void *context, const struct csv_row *row, struct error *err)
{
    struct table *table = context;
    const char *latitude = cell_of(table, row, HEADING_LATITUDE);
    const char *longitude = cell_of(table, row, HEADING_LONGITUDE);

    if (row->line == table->header_line) {
        note_unused_columns(table, row);
    }
    if (row->line == table->header_line || !has_text_from(row, 0)) {
        return true;
    }
    if (row->line < table->header_line) {
        site_skip(table->site, row->line, "it is above the header");
    } else if (strcmp(cell_of(table, row, HEADING_KIND), SITE_ELEVATION_KEY) == 0) {
        return read_elevation(table, row, err);
    } else if (!*latitude && !*longitude) {
        site_skip(table->site, row->line, "it has no coordinates");
    } else if (table->header_line && strcasecmp(latitude, table->headings[HEADING_LATITUDE]) == 0 &&
               strcasecmp(longitude, table->headings[HEADING_LONGITUDE]) == 0) {
        site_skip(table->site, row->line, "it repeats the header");
    } else {
        return read_part(table, row, err);
    }
    return true;
}

static bool read_table(struct table *table, const char *text, size_t length, char separator,
                       struct error *err)
{
    static const enum heading unique[] = { HEADING_ID,        HEADING_NAME,   HEADING_LATITUDE,
                                           HEADING_LONGITUDE, HEADING_HEIGHT, HEADING_OTHER };

    for (const enum heading *heading = unique; *heading != HEADING_OTHER; heading++) {
        if (table->is_repeated[*heading]) {
            return SITE_FAIL(err, table->header_line, "two columns give the %s",
                             heading_name(*heading));
        }
    }
    for (enum heading heading = HEADING_LATITUDE; heading <= HEADING_LONGITUDE; heading++) {
        if (isnan(heading_unit_scale(table->headings[heading]))) {
            return SITE_FAIL(err, table->header_line,
                             "'%s' is not plain degrees; give degrees, with west and south "
                             "negative, in a column called '%s'",
                             table->headings[heading], heading_name(heading));
        }
    }
    if (has(table, HEADING_HEMISPHERE)) {
        return SITE_FAIL(err, table->header_line,
                         "hemispheres in a column of their own are not read; make west and south "
                         "negative, and remove '%s'",
                         table->headings[HEADING_HEMISPHERE]);
    }
    table->separator = separator;
    bool ok =
        csv_read_rows(text, length, separator, read_row, table, err) && finish_area(table, err);
    feature_release(&table->area);
    free(table->shape.corners);
    return ok;
}

bool site_read_csv(const char *text, size_t length, struct site *site, struct error *err)
{
    csv_row_handler *const searches[] = { look_for_header, look_for_headerless_row, NULL };
    struct table table = { .site = site };

    if (!csv_check_text(text, length, err)) {
        return false;
    }
    /* Try each separator until one of the first lines makes sense. */
    for (csv_row_handler *const *search = searches; *search; search++) {
        for (const char *separator = CSV_SEPARATORS; *separator; separator++) {
            csv_read_rows(text, length, *separator, *search, &table, err);
            if (table.width) {
                return read_table(&table, text, length, *separator, err);
            }
        }
    }
    if (table.projected_line) {
        return SITE_FAIL(err, table.projected_line,
                         "eastings and northings are metres; save the file in WGS 84 degrees "
                         "(EPSG:4326)");
    }
    return SITE_FAIL(
        err, 0,
        "no line names a latitude and a longitude column; begin the file with a header "
        "such as id,name,latitude,longitude%s",
        memchr(text, '\n', length) || memchr(text, '\r', length)
            ? ""
            : " (it has no line ends: curl keeps them with --data-binary)");
}
