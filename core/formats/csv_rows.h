/* Reads CSV as rows of cells with their line numbers, using libcsv. */
#pragma once

#include <stddef.h>

#include "core/base/error.h"

#define CSV_SEPARATORS ",;\t|"

struct csv_row {
    size_t line;        /* the line on which the row ends */
    const char **cells; /* without the spaces around them */
    size_t count;
};

/* Returns false to stop the reading. */
typedef bool csv_row_handler(void *context, const struct csv_row *row, struct error *err);

/* Empty lines are left out. Fails if the handler does, or if a quote is never closed. */
bool csv_read_rows(const char *text, size_t length, char separator, csv_row_handler *handle,
                   void *context, struct error *err);

/* Splits a row's cells at their spaces, for files in which an editor may have turned tabs into
 * spaces. Returns how many words there are, and copies the first `most`, cut to fit. */
enum { CSV_WORD_BYTES = 80 };
size_t csv_split_words(const struct csv_row *row, char words[][CSV_WORD_BYTES], size_t most);

/* Fails unless the whole text is UTF-8 without a NUL. It names the line of a bad letter. */
bool csv_check_text(const char *text, size_t length, struct error *err);
