/* Reads a site from CSV, working out the separator and where the header is. */
#include <string.h>

#include "core/base/text.h"
#include "core/site/files/formats.h"
#include "core/site/files/human_numbers.h"
#include "core/site/files/table.h"

enum { MAX_TITLE_LINES = 50 };

struct csv {
    struct table table;
    const char *text;
    size_t length;
    bool has_columns;
    size_t header_line; /* 0 if there is no header */
    bool has_geometry_column;
};

static bool look_for_header(void *context, const struct csv_row *row, struct error *err)
{
    struct csv *csv = context;

    (void)err;
    csv->has_columns = table_set_header(&csv->table, row);
    csv->header_line = csv->has_columns ? row->line : 0;
    csv->has_geometry_column |= row->line == 1 && csv->table.columns[HEADING_GEOMETRY].is_present;
    return !csv->has_columns && row->line < MAX_TITLE_LINES;
}

/* A file may lack a header only if its columns are name, latitude and longitude. Columns of numbers
 * alone could mean anything, and so could two columns of metres. */
static bool look_for_headerless_row(void *context, const struct csv_row *row, struct error *err)
{
    const struct csv_row header = { 0, (const char *[]){ "name", "latitude", "longitude" }, 3 };
    struct csv *csv = context;
    struct geo_point place;

    (void)err;
    csv->has_columns = row->count >= 3 && !table_row_has_text_from(row, 3) && *row->cells[0] &&
                       !human_number_parse_degrees(row->cells[0], true, &place.latitude_deg) &&
                       human_number_parse_degrees(row->cells[1], true, &place.latitude_deg) &&
                       human_number_parse_degrees(row->cells[2], false, &place.longitude_deg) &&
                       fabs(place.latitude_deg) <= 360 && table_set_header(&csv->table, &header);
    if (csv->has_columns) {
        site_note(csv->table.reading->site, "there is no header, so the columns are taken to be "
                                            "name, latitude and longitude, in that order");
    }
    return false;
}

/* Tries each separator until one of the first lines makes sense. */
static bool find_columns(struct csv *csv)
{
    csv_row_handler *const searches[] = { look_for_header, look_for_headerless_row, NULL };
    struct error ignored;

    for (csv_row_handler *const *search = searches; *search; search++) {
        for (const char *separator = CSV_SEPARATORS; *separator; separator++) {
            csv->table.separator = *separator;
            csv_read_rows(csv->text, csv->length, *separator, *search, csv, &ignored);
            if (csv->has_columns) {
                return true;
            }
        }
    }
    return false;
}

static bool read_row(void *context, const struct csv_row *row, struct error *err)
{
    struct csv *csv = context;

    if (row->line == csv->header_line) {
        return table_check_header(&csv->table, row, err);
    }
    if (!table_row_has_text_from(row, 0)) {
        return true;
    }
    if (row->line < csv->header_line && !csv->table.is_collecting) {
        site_skip(csv->table.reading->site, row->line, "it is above the header");
    }
    return row->line < csv->header_line || table_read_row(&csv->table, row, err);
}

static bool read_rows(void *context, struct error *err)
{
    struct csv *csv = context;

    return csv_read_rows(csv->text, csv->length, csv->table.separator, read_row, csv, err);
}

bool site_read_csv(const char *bytes, size_t length, struct site_reading *reading,
                   struct error *err)
{
    struct csv csv = { .table.reading = reading, .text = bytes, .length = length };

    if (!memchr(bytes, '\0', length < 1024 ? length : 1024) && find_columns(&csv)) {
        return csv_check_text(bytes, length, err) && table_read(&csv.table, read_rows, &csv, err);
    }
    if (csv.has_geometry_column) {
        return csv_check_text(bytes, length, err) &&
               site_read_features_of("file.csv", bytes, length, NULL, reading, err);
    }
    return FAIL(err, ERROR_INVALID, SITE_NO_TABLE, "no line names the coordinates");
}
