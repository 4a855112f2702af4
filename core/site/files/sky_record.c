#include "core/site/files/sky_record.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/json.h"
#include "core/base/log.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/formats/csv_rows.h"
#include "core/site/files/human_numbers.h"

struct conversion {
    json_t *index_by_label; /* of the site's points */
    const struct site *site;
    struct buffer *record;
    size_t header_line;
    size_t *cells; /* the index of each cell that holds a point's values */
    size_t column_count;
    char unknown_heading[64]; /* the first heading that names no point */
    size_t row_count;
    double last_s;
};

enum { MAX_TITLE_LINES = 50 };

static void append(struct buffer *record, double number)
{
    buffer_append(record, &number, sizeof number);
}

static json_t *index_labels(const struct site *site)
{
    json_t *index = json_object();

    for (size_t i = 0; i < site->point_count; i++) {
        char *id = text_format("%" PRId64, site->points[i].id);
        json_attach(index, id, json_integer((json_int_t)i));
        free(id);
    }
    for (size_t i = 0; i < site->point_count; i++) {
        json_attach(index, site->points[i].name, json_integer((json_int_t)i));
    }
    return index;
}

static bool look_for_header(void *context, const struct csv_row *row, struct error *err)
{
    struct conversion *conversion = context;
    double number;

    (void)err;
    if (human_number_parse(row->cells[0], &number)) {
        return false;
    }
    free(conversion->cells);
    conversion->cells = memory_new(row->count, sizeof *conversion->cells);
    conversion->header_line = row->line;
    *conversion->unknown_heading = '\0';
    for (size_t i = 1; i < row->count; i++) {
        const json_t *index = json_object_get(conversion->index_by_label, row->cells[i]);
        if (index) {
            struct geo_point place = conversion->site->points[json_integer_value(index)].place;
            append(conversion->record, place.latitude_deg);
            append(conversion->record, place.longitude_deg);
            conversion->cells[conversion->column_count++] = i;
        } else if (*row->cells[i] && !*conversion->unknown_heading) {
            text_copy(conversion->unknown_heading, sizeof conversion->unknown_heading,
                      row->cells[i]);
        }
    }
    return conversion->column_count == 0 && row->line < MAX_TITLE_LINES;
}

static bool read_row(void *context, const struct csv_row *row, struct error *err)
{
    struct conversion *conversion = context;
    size_t last_cell = conversion->cells[conversion->column_count - 1];
    double number;

    if (row->line <= conversion->header_line ||
        (!*row->cells[0] && (row->count <= last_cell || !*row->cells[last_cell]))) {
        return true;
    }
    if (!human_number_parse(row->cells[0], &number) || number <= conversion->last_s) {
        return SITE_FAIL(err, row->line,
                         "'%.40s' is not a number of seconds later than the previous row's",
                         row->cells[0]);
    }
    append(conversion->record, conversion->last_s = number);
    for (size_t i = 0; i < conversion->column_count; i++) {
        const char *cell =
            conversion->cells[i] < row->count ? row->cells[conversion->cells[i]] : "";
        if (!human_number_parse(cell, &number)) {
            return SITE_FAIL(err, row->line, "'%.40s' in column %zu is not a number", cell,
                             conversion->cells[i] + 1);
        }
        append(conversion->record, number);
    }
    conversion->row_count++;
    return true;
}

bool sky_record_convert(const char *text, size_t length, const struct site *site,
                        struct buffer *record, struct error *err)
{
    struct conversion conversion = { index_labels(site), site, record, .last_s = -INFINITY };
    const char *separator = CSV_SEPARATORS;
    bool ok = csv_check_text(text, length, err);

    buffer_append(record, &(struct sky_record){ 0 }, sizeof(struct sky_record));
    for (; ok && *separator && conversion.column_count == 0; separator++) {
        csv_read_rows(text, length, *separator, look_for_header, &conversion, err);
    }
    ok = ok &&
         (conversion.column_count > 0 ||
          SITE_FAIL(err, 0,
                    "no header has a column of seconds and then the site's points by name")) &&
         csv_read_rows(text, length, separator[-1], read_row, &conversion, err) &&
         (conversion.row_count > 0 || SITE_FAIL(err, 0, "it has no rows of values"));
    *(struct sky_record *)record->data =
        (struct sky_record){ 0, (double)conversion.column_count, (double)conversion.row_count };
    if (ok && *conversion.unknown_heading) {
        log_warning("the sky has columns for points that the site lacks, such as '%s'",
                    conversion.unknown_heading);
    }
    free(conversion.cells);
    json_decref(conversion.index_by_label);
    return ok;
}

const struct sky_record *sky_record_in(const void *bytes, size_t length)
{
    const struct sky_record *record = bytes;

    if (length < sizeof *record || !(record->column_count >= 1 && record->row_count >= 1)) {
        return NULL;
    }
    double count = 2 * record->column_count + record->row_count * (record->column_count + 1);
    return count * sizeof(double) == (double)(length - sizeof *record) ? record : NULL;
}

static size_t nearest_column(const struct sky_record *record, struct geo_point place)
{
    size_t nearest = 0;
    double nearest_m = INFINITY;

    for (size_t i = 0; i < (size_t)record->column_count; i++) {
        const struct geo_point recorded = { record->numbers[2 * i], record->numbers[2 * i + 1] };
        double distance_m = geo_distance_m(place, recorded);
        if (distance_m < nearest_m) {
            nearest = i;
            nearest_m = distance_m;
        }
    }
    return nearest;
}

double sky_record_value(const struct sky_record *record, struct geo_point place, int64_t time_ms)
{
    size_t width = (size_t)record->column_count + 1;
    size_t cell = nearest_column(record, place) + 1;
    const double *row = record->numbers + 2 * (width - 1);
    const double *last_row = row + ((size_t)record->row_count - 1) * width;

    if (row == last_row) {
        return row[cell];
    }
    double played_s = fmax((double)time_ms - record->start_ms, 0) / 1000;
    double time_s = row[0] + fmod(played_s, last_row[0] - row[0]);
    while (row + width < last_row && row[width] <= time_s) {
        row += width;
    }
    return row[cell] + (row[width + cell] - row[cell]) * (time_s - row[0]) / (row[width] - row[0]);
}
