/* Reads a log that is a CSV table, also after a spreadsheet has saved it again: with another
 * separator, decimal commas, or a title above the header. */
#pragma once

#include "core/formats/csv_rows.h"
#include "core/formats/recording.h"

/* Returns true if the row is the header that the caller seeks. */
typedef bool log_header_test(void *context, const struct csv_row *row);

struct log_table {
    char separator;
    size_t header_line;
    size_t column_count;
};

/* Looks for the header among the first rows, with each separator. */
bool log_table_find(const struct recording *file, log_header_test *is_header, void *context,
                    struct log_table *table);

/* Gives the handler each row below the header that is not empty. A last row that has been cut short
 * is skipped, and counted in the recording. */
bool log_table_read(struct recording *file, const struct log_table *table, csv_row_handler *handle,
                    void *context, struct error *err);

/* Compares only letters and digits, in any case, so "Battery percent" begins with
 * "battery_percent". Returns the rest of the heading, or NULL unless the heading begins with all
 * the name's words. */
const char *log_table_after_name(const char *heading, const char *name);
bool log_table_is_name(const char *heading, const char *name);

#define LOG_NO_COLUMN SIZE_MAX

/* Returns "" if the row has no such column. */
const char *log_table_cell(const struct csv_row *row, size_t column);

/* Reads a number whose decimal mark may be a comma. An empty cell, "NaN" or "N/A" gives NAN. */
bool log_table_number(const char *cell, bool has_decimal_commas, double *value);

#define LOG_TABLE_FAIL(err, row, format, ...)                                                      \
    FAIL(err, ERROR_INVALID, "bad_log", "line %zu: " format, (row)->line, __VA_ARGS__)
