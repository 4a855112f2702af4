#include "core/formats/site_csv.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/base/json.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/formats/csv_rows.h"

enum column { COLUMN_ID, COLUMN_NAME, COLUMN_LATITUDE, COLUMN_LONGITUDE, COLUMN_COUNT };

enum { MAX_TITLE_LINES = 50, ABSENT = -1 };

static const char SEPARATORS[] = ",;\t|";
static const char MINUS_SIGN[] = "\u2212";

/* In lower case, without spaces or signs, and with a unit in brackets left off. */
static const char *const HEADINGS[COLUMN_COUNT][8] = {
    [COLUMN_ID] = { "id", "pointid", "idpunto" },
    [COLUMN_NAME] = { "name", "pointname", "nombre", "label", "etiqueta" },
    [COLUMN_LATITUDE] = { "latitude", "lat", "latitud", "latdeg", "latitudedeg" },
    [COLUMN_LONGITUDE] = { "longitude", "lon", "lng", "long", "longitud", "londeg",
                           "longitudedeg" },
};

struct table {
    size_t header_line; /* 0 until it is found */
    size_t width;
    int columns[COLUMN_COUNT];
    const char *repeated; /* the heading that two columns have */
    struct site *site;
};

static bool is_heading(const char *cell, const char *heading)
{
    for (; *cell && !strchr("([", *cell); cell++) {
        if (!strchr(" _-.#", *cell) && strncasecmp(cell, heading++, 1) != 0) {
            return false;
        }
    }
    return *heading == '\0';
}

static enum column column_of(const char *cell)
{
    for (enum column column = 0; column < COLUMN_COUNT; column++) {
        for (const char *const *heading = HEADINGS[column]; *heading; heading++) {
            if (is_heading(cell, *heading)) {
                return column;
            }
        }
    }
    return COLUMN_COUNT;
}

static bool look_for_header(void *context, const struct csv_row *row, struct error *err)
{
    struct table *table = context;

    (void)err;
    *table = (struct table){ .columns = { ABSENT, ABSENT, ABSENT, ABSENT }, .site = table->site };
    for (size_t i = 0; i < row->count; i++) {
        enum column column = column_of(row->cells[i]);
        if (column < COLUMN_COUNT && table->columns[column] != ABSENT) {
            table->repeated = HEADINGS[column][0];
        } else if (column < COLUMN_COUNT) {
            table->columns[column] = (int)i;
        }
    }
    if (table->columns[COLUMN_LATITUDE] != ABSENT && table->columns[COLUMN_LONGITUDE] != ABSENT) {
        table->header_line = row->line;
        table->width = row->count;
    }
    return !table->header_line && row->line < MAX_TITLE_LINES;
}

static const char *cell_of(const struct table *table, const struct csv_row *row, enum column column)
{
    int index = table->columns[column];

    return index != ABSENT && (size_t)index < row->count ? row->cells[index] : "";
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

/* No coordinate reaches a thousand, so a comma in one can only be a decimal comma. */
static bool read_degrees(const struct table *table, const struct csv_row *row, enum column column,
                         double *degrees, struct error *err)
{
    const char *cell = cell_of(table, row, column);
    int limit = column == COLUMN_LATITUDE ? 90 : 180;
    char number[64];

    /* Word processors and web pages write a minus as U+2212. */
    bool has_minus = strncmp(cell, MINUS_SIGN, strlen(MINUS_SIGN)) == 0;
    int length = snprintf(number, sizeof number, "%s%s", has_minus ? "-" : "",
                          has_minus ? cell + strlen(MINUS_SIGN) : cell);
    for (char *comma; (comma = strchr(number, ','));) {
        *comma = '.';
    }
    if (strspn(number, "+-.0123456789eE") != (size_t)length || !text_to_real(number, degrees)) {
        return FAIL(err, ERROR_INVALID, "bad_site",
                    "line %zu: the %s '%.40s' is not a number of decimal degrees", row->line,
                    HEADINGS[column][0], cell);
    }
    return fabs(*degrees) <= limit ||
           FAIL(err, ERROR_INVALID, "bad_site",
                "line %zu: the %s %s is not from -%d to %d; coordinates are WGS 84 degrees",
                row->line, HEADINGS[column][0], cell, limit, limit);
}

static bool read_identity(const struct table *table, const struct csv_row *row,
                          struct site_point *point, struct error *err)
{
    const char *id = cell_of(table, row, COLUMN_ID);
    const char *name = cell_of(table, row, COLUMN_NAME);
    double number = 0;

    if (*id && (!text_to_real(id, &number) || number != floor(number) || number < 1 ||
                number > (double)ID_MAX)) {
        return FAIL(err, ERROR_INVALID, "bad_site",
                    "line %zu: the id '%.40s' is not a whole number from 1; for other labels, head "
                    "the column 'name'",
                    row->line, id);
    }
    if (strlen(name) > SITE_MAX_NAME_BYTES || strpbrk(name, "\r\n")) {
        return FAIL(err, ERROR_INVALID, "bad_site",
                    "line %zu: a name is one line of up to %d bytes", row->line,
                    SITE_MAX_NAME_BYTES);
    }
    point->id = (int64_t)number;
    point->name = *name ? text_format("%s", name) : NULL;
    return true;
}

static bool read_point(const struct table *table, const struct csv_row *row, struct error *err)
{
    struct site_point point = { .line = row->line };

    if (has_text_from(row, table->width)) {
        return FAIL(err, ERROR_INVALID, "bad_site",
                    "line %zu has more cells than the header; quote a name or a number that "
                    "holds the separator",
                    row->line);
    }
    if (table->site->point_count == SITE_MAX_POINTS) {
        return FAIL(err, ERROR_TOO_LARGE, "too_many_points", "the file has more than %d points",
                    SITE_MAX_POINTS);
    }
    bool ok = read_degrees(table, row, COLUMN_LATITUDE, &point.place.latitude_deg, err) &&
              read_degrees(table, row, COLUMN_LONGITUDE, &point.place.longitude_deg, err) &&
              read_identity(table, row, &point, err);
    if (ok) {
        site_add_point(table->site, &point);
    }
    return ok;
}

static bool read_row(void *context, const struct csv_row *row, struct error *err)
{
    const struct table *table = context;
    const char *latitude = cell_of(table, row, COLUMN_LATITUDE);
    const char *longitude = cell_of(table, row, COLUMN_LONGITUDE);

    if (row->line == table->header_line || !has_text_from(row, 0)) {
        return true;
    }
    if (row->line < table->header_line) {
        site_add_skip(table->site, row->line, "it is above the header");
    } else if (!*latitude && !*longitude) {
        site_add_skip(table->site, row->line, "it has no coordinates");
    } else if (column_of(latitude) == COLUMN_LATITUDE) {
        site_add_skip(table->site, row->line, "it repeats the header");
    } else {
        return read_point(table, row, err);
    }
    return true;
}

bool site_csv_read(const char *text, size_t length, struct site *site, struct error *err)
{
    struct table table = { .site = site };

    if (!csv_check_text(text, length, err)) {
        return false;
    }
    /* The separator is the one that makes a header of some early line. */
    for (const char *separator = SEPARATORS; *separator; separator++) {
        csv_read_rows(text, length, *separator, look_for_header, &table, err);
        if (table.header_line && table.repeated) {
            return FAIL(err, ERROR_INVALID, "bad_site", "line %zu: two columns give the %s",
                        table.header_line, table.repeated);
        }
        if (table.header_line) {
            return csv_read_rows(text, length, *separator, read_row, &table, err);
        }
    }
    return FAIL(err, ERROR_INVALID, "bad_site",
                "no line names a latitude and a longitude column; begin the file with a header "
                "such as id,name,latitude,longitude%s",
                memchr(text, '\n', length) || memchr(text, '\r', length)
                    ? ""
                    : " (it has no line ends: curl keeps them with --data-binary)");
}
