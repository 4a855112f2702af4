#include "core/sky/table.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/formats/csv_rows.h"
#include "core/sky/cells.h"

#define TIME_HEADINGS "t t_s time seconds timestamp datetime tiempo segundos"

enum { MAX_TITLE_LINES = 50, MAX_UNIT_LINES = 2, MAX_NUMBERS = 32 << 20 };

/* The radio carries a value as a 32-bit float. */
static const double LARGEST_VALUE = 1e30;

struct reader {
    struct sky_table *table;
    const struct site *site;
    json_t *index_by_label;        /* of the site's points */
    json_t *index_by_folded_label; /* null where two points differ only in case */
    struct number_style style;

    size_t header_line;
    size_t time_cell;
    size_t *cells; /* the index of each cell that holds a point's values */
    size_t column_count;
    bool is_too_wide;
    char unknown_heading[64]; /* the first heading that names no point */

    size_t row_count;
    char date[32]; /* of the first row, if it is in a local form such as 6/7/2025 */
    double first_s;
    double last_s;
};

/* Lowers the case of ASCII and of the Latin-1 letters, such as Ñ. The caller frees the text. */
static char *fold_case(const char *text)
{
    char *folded = text_format("%s", text);

    for (unsigned char *byte = (unsigned char *)folded; *byte; byte++) {
        if (*byte == 0xC3 && byte[1] >= 0x80 && byte[1] <= 0x9E) {
            *++byte += 0x20;
        } else {
            *byte = (unsigned char)tolower(*byte);
        }
    }
    return folded;
}

static void index_labels(struct reader *reader)
{
    const struct site *site = reader->site;

    for (size_t i = 0; i < site->point_count; i++) {
        char *id = text_format("%" PRId64, site->points[i].id);
        json_attach(reader->index_by_label, id, json_integer((json_int_t)i));
        free(id);
    }
    for (size_t i = 0; i < site->point_count; i++) {
        char *folded = fold_case(site->points[i].name);
        bool is_taken = json_object_get(reader->index_by_folded_label, folded);
        json_attach(reader->index_by_label, site->points[i].name, json_integer((json_int_t)i));
        json_attach(reader->index_by_folded_label, folded,
                    is_taken ? json_null() : json_integer((json_int_t)i));
        free(folded);
    }
}

static const struct site_point *find_point(const struct reader *reader, const char *heading)
{
    char *folded = fold_case(heading);
    const json_t *index = json_object_get(reader->index_by_label, heading);

    index = index ? index : json_object_get(reader->index_by_folded_label, folded);
    free(folded);
    return json_is_integer(index) ? &reader->site->points[json_integer_value(index)] : NULL;
}

/* The first column, unless another has a heading such as "time". */
static size_t find_time_cell(const struct reader *reader, const struct csv_row *row)
{
    for (size_t i = 0; i < row->count; i++) {
        char *folded = fold_case(row->cells[i]);
        bool is_time = text_is_listed(folded, TIME_HEADINGS) && !find_point(reader, row->cells[i]);
        free(folded);
        if (is_time) {
            return i;
        }
    }
    return 0;
}

static bool look_for_header(void *context, const struct csv_row *row, struct error *err)
{
    struct reader *reader = context;
    struct sky_table *table = reader->table;
    double time_s;

    (void)err;
    if (cell_read_time(&reader->style, row->cells[0], &time_s) != CELL_OTHER) {
        return false;
    }
    free(reader->cells);
    free(table->places);
    reader->cells = memory_new(row->count, sizeof *reader->cells);
    table->places = memory_new(row->count, sizeof *table->places);
    reader->header_line = row->line;
    reader->is_too_wide = row->count > SKY_TABLE_MAX_COLUMNS + 1;
    if (row->count > 1) {
        *reader->unknown_heading = '\0';
    }
    reader->time_cell = find_time_cell(reader, row);
    for (size_t i = 0; i < row->count; i++) {
        if (i == reader->time_cell) {
            continue;
        }
        const struct site_point *point = find_point(reader, row->cells[i]);
        if (point) {
            table->places[reader->column_count] = point->place;
            reader->cells[reader->column_count++] = i;
        } else if (*row->cells[i] && !*reader->unknown_heading) {
            text_copy(reader->unknown_heading, sizeof reader->unknown_heading, row->cells[i]);
        }
    }
    return reader->column_count == 0 && row->line < MAX_TITLE_LINES;
}

static void try_separator(struct reader *reader, const char *text, size_t length, char separator)
{
    struct error ignored;

    reader->style.separator = separator;
    reader->column_count = 0;
    csv_read_rows(text, length, separator, look_for_header, reader, &ignored);
}

/* The right separator finds the earliest header. With a wrong one, the decimals in a later row can
 * pass for a point's id. */
static bool find_header(struct reader *reader, const char *text, size_t length, struct error *err)
{
    size_t earliest_line = SIZE_MAX;
    char best = *CSV_SEPARATORS;

    for (const char *next = CSV_SEPARATORS; *next; next++) {
        try_separator(reader, text, length, *next);
        if (reader->column_count > 0 && reader->header_line < earliest_line) {
            earliest_line = reader->header_line;
            best = *next;
        }
    }
    try_separator(reader, text, length, best);
    if (reader->column_count == 0 && *reader->unknown_heading) {
        return SITE_FAIL(err, 0,
                         "no header has a column of seconds and then the site's points by name; "
                         "the site has no point '%s'",
                         reader->unknown_heading);
    }
    if (reader->column_count == 0) {
        return SITE_FAIL(err, 0,
                         "no header has a column of seconds and then the site's points by name");
    }
    return !reader->is_too_wide ||
           SITE_FAIL(err, reader->header_line, "a sky has at most %d columns of values",
                     SKY_TABLE_MAX_COLUMNS);
}

static const char *time_cell(const struct reader *reader, const struct csv_row *row)
{
    return reader->time_cell < row->count ? row->cells[reader->time_cell] : "";
}

static const char *value_cell(const struct reader *reader, const struct csv_row *row, size_t column)
{
    return reader->cells[column] < row->count ? row->cells[reader->cells[column]] : "";
}

static bool study_row(void *context, const struct csv_row *row, struct error *err)
{
    struct reader *reader = context;

    (void)err;
    if (row->line > reader->header_line) {
        cell_study(&reader->style, time_cell(reader, row), false);
        for (size_t i = 0; i < reader->column_count; i++) {
            cell_study(&reader->style, value_cell(reader, row, i), true);
        }
    }
    return true;
}

/* An empty row, or a row of units under the header, as data loggers write. */
static bool is_filler(const struct reader *reader, const struct csv_row *row)
{
    double number;

    if (*time_cell(reader, row) &&
        (reader->row_count > 0 || row->line > reader->header_line + MAX_UNIT_LINES ||
         cell_read_time(&reader->style, time_cell(reader, row), &number) != CELL_OTHER)) {
        return false;
    }
    for (size_t i = 0; i < reader->column_count; i++) {
        enum cell_kind kind = cell_read_value(&reader->style, value_cell(reader, row, i), &number);
        if (kind != CELL_MISSING && (kind != CELL_OTHER || reader->row_count > 0)) {
            return false;
        }
    }
    return true;
}

static bool refuse_ambiguous(const struct csv_row *row, const char *cell, struct error *err)
{
    return SITE_FAIL(err, row->line,
                     "'%.40s' could have either decimals or thousands; save the file without "
                     "thousands separators, and with a decimal point",
                     cell);
}

/* 6/7/2025 may be in June or in July, but that does not matter while every row has the same date.
 */
static enum cell_kind read_time_after_date(struct reader *reader, const char *cell, double *time_s)
{
    const char *space = strrchr(cell, ' ');
    size_t length = space ? (size_t)(space - cell) : 0;

    if (!space || length >= sizeof reader->date || !strchr(space, ':')) {
        return CELL_OTHER;
    }
    if (reader->row_count == 0) {
        memcpy(reader->date, cell, length);
    }
    return strncmp(reader->date, cell, length) == 0 && !reader->date[length]
               ? cell_read_time(&reader->style, space + 1, time_s)
               : CELL_OTHER;
}

static bool read_time(struct reader *reader, const struct csv_row *row, struct error *err)
{
    double time_s;
    enum cell_kind kind = cell_read_time(&reader->style, time_cell(reader, row), &time_s);

    if (kind == CELL_OTHER) {
        kind = read_time_after_date(reader, time_cell(reader, row), &time_s);
    }
    if (kind == CELL_AMBIGUOUS) {
        return refuse_ambiguous(row, time_cell(reader, row), err);
    }
    if (kind != CELL_NUMBER) {
        return SITE_FAIL(
            err, row->line,
            "'%.40s' is not a number of seconds, or a time such as 2025-06-21 12:00:00",
            time_cell(reader, row));
    }
    reader->first_s = reader->row_count ? reader->first_s : time_s;
    time_s -= reader->first_s;
    if (reader->row_count > 0 && time_s <= reader->last_s) {
        return SITE_FAIL(err, row->line, "'%.40s' is not later than the previous row's time",
                         time_cell(reader, row));
    }
    reader->last_s = time_s;
    buffer_append(&reader->table->rows, &time_s, sizeof time_s);
    return true;
}

static bool read_row(void *context, const struct csv_row *row, struct error *err)
{
    struct reader *reader = context;

    if (row->line <= reader->header_line || is_filler(reader, row)) {
        return true;
    }
    if (reader->row_count * reader->column_count > MAX_NUMBERS) {
        return SITE_FAIL(err, row->line, "a sky has at most %d values", MAX_NUMBERS);
    }
    if (!read_time(reader, row, err)) {
        return false;
    }
    for (size_t i = 0; i < reader->column_count; i++) {
        const char *cell = value_cell(reader, row, i);
        double value;
        enum cell_kind kind = cell_read_value(&reader->style, cell, &value);
        if (kind == CELL_AMBIGUOUS) {
            return refuse_ambiguous(row, cell, err);
        }
        if (kind == CELL_OTHER || fabs(value) > LARGEST_VALUE) {
            return SITE_FAIL(err, row->line, "'%.40s' in column %zu is %s", cell,
                             reader->cells[i] + 1,
                             kind == CELL_OTHER ? "not a number" : "too large");
        }
        buffer_append(&reader->table->rows, &value, sizeof value);
    }
    reader->row_count++;
    return true;
}

static double *row_at(const struct reader *reader, size_t index)
{
    return (double *)reader->table->rows.data + index * (reader->column_count + 1);
}

/* Interpolates over each gap in a column, and extends the first and last values to the ends.
 * Returns the number of missing values. A column that has no value stays as it is. */
static size_t fill_gaps(const struct reader *reader, size_t column)
{
    const size_t cell = column + 1;
    const double *before = NULL;
    size_t missing_count = 0;

    for (size_t gap = 0, end = 0; end <= reader->row_count; end++) {
        const double *after = end < reader->row_count ? row_at(reader, end) : NULL;
        if (after && isnan(after[cell])) {
            missing_count++;
            continue;
        }
        for (; gap < end && (before || after); gap++) {
            double *row = row_at(reader, gap);
            row[cell] = !before || !after
                            ? (before ? before : after)[cell]
                            : before[cell] + (after[cell] - before[cell]) * (*row - *before) /
                                                 (*after - *before);
        }
        before = after;
        gap = end + 1;
    }
    return missing_count;
}

/* After fill_gaps, only a column that has no value at all still holds NAN. */
static void drop_empty_columns(struct reader *reader)
{
    struct geo_point *places = reader->table->places;
    double *kept = row_at(reader, 0);
    size_t kept_count = 0;

    for (size_t i = 0; i < reader->column_count; i++) {
        if (!isnan(row_at(reader, 0)[i + 1])) {
            places[kept_count++] = places[i];
        }
    }
    for (const double *next = kept; next < row_at(reader, reader->row_count); next++) {
        if (!isnan(*next)) {
            *kept++ = *next;
        }
    }
    reader->column_count = kept_count;
}

static bool mend_columns(struct reader *reader, struct error *err)
{
    json_t *notes = reader->table->notes;
    size_t filled_count = 0;

    if (*reader->unknown_heading) {
        json_array_append_new(
            notes, json_sprintf("the sky has columns for points that the site lacks, such as '%s'",
                                reader->unknown_heading));
    }
    for (size_t i = 0, is_noted = false; i < reader->column_count; i++) {
        size_t missing_count = fill_gaps(reader, i);
        if (missing_count < reader->row_count) {
            filled_count += missing_count;
        } else if (!is_noted) {
            is_noted = true;
            json_array_append_new(
                notes,
                json_sprintf("the sky's columns with no value are left out, such as column %zu",
                             reader->cells[i] + 1));
        }
    }
    if (filled_count > 0) {
        json_array_append_new(
            notes, json_sprintf("missing values of the sky are interpolated: %zu", filled_count));
    }
    drop_empty_columns(reader);
    return reader->column_count > 0 || SITE_FAIL(err, 0, "all its values are missing");
}

bool sky_table_read(struct sky_table *table, const char *text, size_t length,
                    const struct site *site, struct sky *sky, struct error *err)
{
    struct reader reader = { table, site, json_object(), .index_by_folded_label = json_object() };

    *table = (struct sky_table){ .notes = json_array() };
    index_labels(&reader);
    bool ok = csv_check_text(text, length, err) && find_header(&reader, text, length, err) &&
              csv_read_rows(text, length, reader.style.separator, study_row, &reader, err) &&
              csv_read_rows(text, length, reader.style.separator, read_row, &reader, err) &&
              (reader.row_count > 0 || SITE_FAIL(err, 0, "it has no rows of values")) &&
              mend_columns(&reader, err);
    if (ok) {
        sky->column_count = reader.column_count;
        sky->row_count = reader.row_count;
        sky->places = table->places;
        sky->rows = row_at(&reader, 0);
    }
    free(reader.cells);
    json_decref(reader.index_by_label);
    json_decref(reader.index_by_folded_label);
    return ok;
}

void sky_table_release(struct sky_table *table)
{
    free(table->places);
    buffer_free(&table->rows);
    json_decref(table->notes);
    *table = (struct sky_table){ 0 };
}
