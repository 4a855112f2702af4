#include "core/sky/cells.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/site/files/human_numbers.h"
#include "core/telemetry/times.h"

enum { LONGEST = 64, GROUP_DIGITS = 3 };

#define DIGITS "0123456789"

static const double MILLISECONDS_FROM = 1e11;

/* What spreadsheets, R, pandas and data loggers write where they have no value. */
static const char *const MISSING_WORDS[] = { "",    "-",    "nan",  "-nan", "na",
                                             "n/a", "#n/a", "#n/d", "null", "none" };
static const double MISSING_NUMBERS[] = { -999, -999.9, -6999, -7999, -9999, -9999.9, -99999 };

/* These only ever separate thousands. */
static const char *const GAPS[] = { " ", "'", "\u00a0", "\u202f", "\u2019" };

/* Whether exactly three digits follow. */
static bool starts_group(const char *text)
{
    return strspn(text, DIGITS) == GROUP_DIGITS;
}

/* Whether the mark could separate the first thousands of the number, as in "1,012". */
static bool may_group(const char *cell, const char *mark)
{
    const char *first = cell + strcspn(cell, DIGITS ".,");

    return first < mark && mark - first <= GROUP_DIGITS && *first != '0' &&
           starts_group(mark + 1) && !strpbrk(mark, "eE");
}

/* Returns the cell's decimal mark as far as the cell alone shows it: '.' or ',', 0 if it has no
 * mark, or '?' if its one mark could be either kind. */
static char decimal_mark_of(const char *cell)
{
    const char *first = strpbrk(cell, ".,");
    const char *last = first;

    if (!first) {
        return 0;
    }
    for (const char *next; (next = strpbrk(last + 1, ".,"));) {
        last = next;
    }
    if (first == last) {
        return (char)(may_group(cell, first) ? '?' : *first);
    }
    /* A mark that comes twice separates thousands. */
    return (char)(*first != *last ? *last : *first == '.' ? ',' : '.');
}

void cell_study(struct number_style *style, const char *cell, bool is_value)
{
    if (cell[strspn(cell, DIGITS "+-.,eE")]) {
        return;
    }
    char mark = decimal_mark_of(cell);
    style->has_decimal_point |= mark == '.';
    style->has_decimal_comma |= mark == ',';
    style->has_whole_hundreds |= is_value && !mark && starts_group(cell);
}

/* For a cell such as "1,012". Returns '?' if the table does not settle it. */
static char settle_decimal_mark(const struct number_style *style, const char *cell)
{
    const char *mark = strpbrk(cell, ".,");
    char usual = style->separator == ';' ? ',' : '.';

    if (style->has_decimal_point != style->has_decimal_comma) {
        return style->has_decimal_point ? '.' : ',';
    }
    if (style->has_decimal_point) {
        return '?';
    }
    bool is_next_to_hundreds = style->has_whole_hundreds && strspn(cell, DIGITS) == 1;
    return (char)(*mark == usual || is_next_to_hundreds ? usual : '?');
}

/* Returns the length of the thousands separator that begins the text, or 0. */
static size_t separator_length(const char *text, char decimal_mark)
{
    for (size_t i = 0; i < COUNT_OF(GAPS); i++) {
        if (*text == *GAPS[i] && strncmp(text, GAPS[i], strlen(GAPS[i])) == 0) {
            return strlen(GAPS[i]);
        }
    }
    return (*text == '.' || *text == ',') && *text != decimal_mark;
}

static enum cell_kind read_number(const struct number_style *style, const char *cell, double *value)
{
    char mark = decimal_mark_of(cell);
    char plain[LONGEST];
    size_t length = 0;

    if (strlen(cell) >= LONGEST) {
        return CELL_OTHER;
    }
    if (mark == '?') {
        mark = settle_decimal_mark(style, cell);
    }
    for (const char *next = cell; *next;) {
        size_t skipped = separator_length(next, mark);
        if (skipped && next > cell && isdigit((unsigned char)next[-1]) &&
            starts_group(next + skipped)) {
            next += skipped;
        } else {
            plain[length++] = *next++;
        }
    }
    plain[length] = '\0';
    if (!human_number_parse(plain, value)) {
        return CELL_OTHER;
    }
    return mark == '?' ? CELL_AMBIGUOUS : CELL_NUMBER;
}

enum cell_kind cell_read_value(const struct number_style *style, const char *cell, double *value)
{
    enum cell_kind kind = read_number(style, cell, value);

    for (size_t i = 0; kind == CELL_OTHER && i < COUNT_OF(MISSING_WORDS); i++) {
        kind = strcasecmp(cell, MISSING_WORDS[i]) == 0 ? CELL_MISSING : kind;
    }
    for (size_t i = 0; kind == CELL_NUMBER && i < COUNT_OF(MISSING_NUMBERS); i++) {
        kind = *value == MISSING_NUMBERS[i] ? CELL_MISSING : kind;
    }
    *value = kind == CELL_NUMBER ? *value : NAN;
    return kind;
}

/* Only the differences between rows matter, so any date or zone will do where the cell has none. */
static bool read_clock_time(const char *cell, double *time_s)
{
    static const char *const completions[][2] = {
        { "", "" }, { "", "Z" }, { "", ":00Z" }, { "1970-01-01 ", "Z" }, { "1970-01-01 ", ":00Z" },
    };
    char text[2 * LONGEST];
    struct error ignored;
    int64_t time_ms;

    for (size_t i = 0; strlen(cell) < LONGEST && i < COUNT_OF(completions); i++) {
        snprintf(text, sizeof text, "%s%s%s", completions[i][0], cell, completions[i][1]);
        if (time_from_text(text, "time", &time_ms, &ignored)) {
            *time_s = (double)time_ms / 1000;
            return true;
        }
    }
    return false;
}

enum cell_kind cell_read_time(const struct number_style *style, const char *cell, double *time_s)
{
    if (strchr(cell, ':')) {
        return read_clock_time(cell, time_s) ? CELL_NUMBER : CELL_OTHER;
    }
    enum cell_kind kind = read_number(style, cell, time_s);
    if (kind == CELL_NUMBER && *time_s >= MILLISECONDS_FROM) {
        *time_s /= 1000;
    }
    return kind;
}
