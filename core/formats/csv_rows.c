#include "core/formats/csv_rows.h"

#include <csv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/base/memory.h"
#include "core/base/text.h"

/* A row is held in memory, and a file may be of any size. */
enum { MAX_CELLS = 4096, MAX_ROW_BYTES = 32 << 20 };

struct reading {
    struct buffer cells; /* of the row so far, each with its terminator */
    struct csv_row row;
    size_t last_row_line;
    size_t row_bytes;
    csv_row_handler *handle;
    void *context;
    bool ok;
    struct error *err;
};

/* The length includes the line ending, which is LF, CR LF or CR. */
static size_t line_length(const char *text, const char *end)
{
    const char *next = text;

    while (next < end && *next != '\n' && *next != '\r') {
        next++;
    }
    next += end - next >= 2 && next[0] == '\r' && next[1] == '\n';
    return (size_t)(next - text) + (next < end);
}

bool csv_check_text(const char *text, size_t length, struct error *err)
{
    const char *end = text + length;

    if (length > 0 && memchr(text, '\0', length)) {
        return FAIL(err, ERROR_INVALID, "bad_encoding",
                    "this is UTF-16 text or binary data, such as a workbook, and not a table in "
                    "UTF-8 text");
    }
    for (size_t line = 1; text < end; line++, text += length) {
        length = line_length(text, end);
        if (!text_is_utf8(text, length)) {
            return FAIL(err, ERROR_INVALID, "bad_encoding",
                        "line %zu is not UTF-8 text; save the file as \"CSV UTF-8\"", line);
        }
    }
    return true;
}

static void end_cell(void *text, size_t length, void *context)
{
    struct reading *reading = context;

    if (reading->row.count < MAX_CELLS) {
        /* A NUL ends its own cell, and must not shift the cells after it. */
        buffer_append(&reading->cells, text, length ? strnlen(text, length) : 0);
        buffer_append(&reading->cells, "", 1);
        reading->row.count++;
    }
}

static void end_row(int ending, void *context)
{
    struct reading *reading = context;
    const char *cell = reading->cells.data;

    (void)ending;
    for (size_t i = 0; i < reading->row.count; i++, cell += strlen(cell) + 1) {
        reading->row.cells[i] = cell;
    }
    reading->ok = reading->ok && reading->handle(reading->context, &reading->row, reading->err);
    reading->cells.length = 0;
    reading->row.count = 0;
    reading->row_bytes = 0;
    reading->last_row_line = reading->row.line;
}

bool csv_read_rows(const char *text, size_t length, char separator, csv_row_handler *handle,
                   void *context, struct error *err)
{
    const char *end = text + length;
    struct reading reading = { .handle = handle, .context = context, .ok = true, .err = err };
    struct csv_parser parser;

    reading.row.cells = memory_new(MAX_CELLS, sizeof *reading.row.cells);
    csv_init(&parser, 0);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_blk_size(&parser, 1 << 16);
    for (text += text_bom_length(text, length); reading.ok && text < end; text += length) {
        length = line_length(text, end - text > MAX_ROW_BYTES ? text + MAX_ROW_BYTES + 1 : end);
        reading.row.line++;
        reading.row_bytes += length;
        if (reading.row_bytes > MAX_ROW_BYTES) {
            reading.ok = FAIL(err, ERROR_INVALID, "bad_csv",
                              "line %zu: a row is longer than 32 MB, or a quote is never closed",
                              reading.last_row_line + 1);
            break;
        }
        csv_parse(&parser, text, length, end_cell, end_row, &reading);
    }
    /* A stray quote inside a cell is tolerated, but an unclosed quote that swallows the rest of the
     * file is an error. */
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
    if (csv_fini(&parser, end_cell, end_row, &reading) != 0 && reading.ok) {
        reading.ok = FAIL(err, ERROR_INVALID, "bad_csv", "line %zu: a quote is never closed",
                          reading.last_row_line + 1);
    }
    csv_free(&parser);
    free((void *)reading.row.cells);
    buffer_free(&reading.cells);
    return reading.ok;
}

size_t csv_split_words(const struct csv_row *row, char words[][CSV_WORD_BYTES], size_t most)
{
    size_t count = 0;

    for (size_t i = 0; i < row->count; i++) {
        const char *word = row->cells[i];
        for (word += strspn(word, " "); *word; word += strspn(word, " ")) {
            int length = (int)strcspn(word, " ");
            if (count < most) {
                snprintf(words[count], CSV_WORD_BYTES, "%.*s", length, word);
            }
            count++;
            word += length;
        }
    }
    return count;
}
