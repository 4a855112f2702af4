#include "ingest/gdal/ascii_grid.h"

#include <cpl_vsi.h>
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "core/base/text.h"
#include "ingest/gdal/inputs.h"
#include "ingest/gdal/raster.h"

enum { CHUNK_BYTES = 64 << 10, LONGEST_WORD = 400 };

struct scan {
    char word[LONGEST_WORD + 1];
    size_t length;
    uint64_t line;
    char separator; /* the white space before the word */
    bool is_in_header_line;
    char decimal_mark; /* 0 until a value has had one */
    uint64_t value_count;
};

static const char *past_sign(const char *text)
{
    return text + (*text == '-' || *text == '+');
}

static const char *past_digits(const char *text)
{
    while (*text >= '0' && *text <= '9') {
        text++;
    }
    return text;
}

/* All values must have the same decimal mark, or one of the marks separates thousands. */
static bool is_number(struct scan *scan)
{
    const char *start = past_sign(scan->word);
    const char *end = past_digits(start);
    bool has_digits = end > start;

    if ((*end == '.' || *end == ',') && (!scan->decimal_mark || *end == scan->decimal_mark)) {
        scan->decimal_mark = *end;
        start = end + 1;
        end = past_digits(start);
        has_digits |= end > start;
    }
    if (*end == 'e' || *end == 'E') {
        start = past_sign(end + 1);
        end = past_digits(start);
        has_digits &= end > start;
    }
    return has_digits && end == scan->word + scan->length && scan->length < LONGEST_WORD;
}

static bool means_no_data(const char *word)
{
    return text_is_listed(word, "nan -nan NaN null 1.#QNAN -1.#QNAN -1.#IND");
}

static bool is_line_end(char letter)
{
    return letter == '\n' || letter == '\r';
}

/* For GDAL, the header lasts until a line does not begin with a letter. */
static bool end_word(struct scan *scan, struct error *err)
{
    scan->word[scan->length] = '\0';
    if (scan->value_count == 0 && is_line_end(scan->separator) &&
        isalpha((unsigned char)*scan->word)) {
        scan->is_in_header_line = true;
        return !means_no_data(scan->word) ||
               RASTER_FAIL(
                   err, "line %" PRIu64 ": the first value cannot be '%s'; put a space before it",
                   scan->line, scan->word);
    }
    if (scan->is_in_header_line) {
        return true;
    }
    scan->value_count++;
    if (is_number(scan) || means_no_data(scan->word)) {
        return true;
    }
    text_repair_utf8(scan->word, scan->length);
    return RASTER_FAIL(err,
                       "line %" PRIu64 ": '%.20s' is not an altitude; write plain numbers, and the "
                       "header's NODATA_value where there is no data",
                       scan->line, scan->word);
}

static bool scan_bytes(struct scan *scan, const char *bytes, size_t count, struct error *err)
{
    for (const char *next = bytes; next < bytes + count; next++) {
        if (*next != ' ' && (*next < '\t' || *next > '\r')) {
            scan->word[scan->length] = *next;
            scan->length += scan->length < LONGEST_WORD;
            continue;
        }
        bool is_rest_of_line_end = *next == '\n' && scan->separator == '\r' && !scan->length;
        if (scan->length && !end_word(scan, err)) {
            return false;
        }
        if (is_line_end(*next) && !is_rest_of_line_end) {
            scan->line++;
            scan->is_in_header_line = false;
        }
        scan->length = 0;
        scan->separator = *next;
    }
    return true;
}

bool ascii_grid_check(const char *path, uint64_t value_count, struct error *err)
{
    struct scan scan = { .line = 1, .separator = '\n' };
    VSILFILE *file = VSIFOpenL(path, "rb");
    char chunk[CHUNK_BYTES];
    bool ok = true;

    if (!file) {
        inputs_error(err);
        return false;
    }
    for (size_t count; ok && (count = VSIFReadL(chunk, 1, sizeof chunk, file)) > 0;) {
        ok = scan_bytes(&scan, chunk, count, err);
    }
    VSIFCloseL(file);
    return ok && scan_bytes(&scan, "\n", 1, err) &&
           (scan.value_count == value_count ||
            RASTER_FAIL(err,
                        "the grid has %" PRIu64 " values, but ncols times nrows is %" PRIu64 "%s",
                        scan.value_count, value_count,
                        scan.value_count < value_count ? "; is the file cut short?" : ""));
}
