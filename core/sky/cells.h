/* Reads the cells of a sky's table, as loggers and spreadsheets write them. */
#pragma once

#include <stdbool.h>

/* What a table's cells show of the way that it writes numbers. "1,012" may be about 1 or about
 * 1000, and only the other cells can tell. */
struct number_style {
    char separator; /* of the table's cells */
    bool has_decimal_point;
    bool has_decimal_comma;
    bool has_whole_hundreds; /* a value such as 812 */
};

/* Show the style every cell first. `is_value` is false for a time. */
void cell_study(struct number_style *style, const char *cell, bool is_value);

enum cell_kind { CELL_NUMBER, CELL_MISSING, CELL_AMBIGUOUS, CELL_OTHER };

/* A missing value is NAN. */
enum cell_kind cell_read_value(const struct number_style *style, const char *cell, double *value);

/* Accepts seconds, UNIX milliseconds, a time of day, or a date and time as in RFC 3339, with or
 * without its zone. */
enum cell_kind cell_read_time(const struct number_style *style, const char *cell, double *time_s);
