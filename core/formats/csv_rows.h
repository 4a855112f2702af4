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

/* Fails unless the whole text is UTF-8 without a NUL. It names the line of a bad letter. */
bool csv_check_text(const char *text, size_t length, struct error *err);
