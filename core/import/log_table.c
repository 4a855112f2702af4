#include "core/import/log_table.h"

#include <ctype.h>
#include <string.h>

#include "core/base/text.h"

enum { HEAD_BYTES = 32 << 10, HEAD_LINES = 20, TAIL_BYTES = 64 << 10 };

struct search {
    log_header_test *is_header;
    void *context;
    struct log_table *table;
};

static bool look_for_header(void *context, const struct csv_row *row, struct error *err)
{
    const struct search *search = context;

    (void)err;
    if (search->is_header(search->context, row)) {
        search->table->header_line = row->line;
        search->table->column_count = row->count;
    }
    return !search->table->header_line && row->line < HEAD_LINES;
}

bool log_table_find(const struct recording *file, log_header_test *is_header, void *context,
                    struct log_table *table)
{
    struct search search = { is_header, context, table };
    struct error ignored;

    table->header_line = 0;
    for (const char *separator = CSV_SEPARATORS; *separator && !table->header_line; separator++) {
        table->separator = *separator;
        csv_read_rows(file->bytes, file->length < HEAD_BYTES ? file->length : HEAD_BYTES,
                      *separator, look_for_header, &search, &ignored);
    }
    return table->header_line > 0;
}

/* Returns the length of the last line, if that has no ending and lacks cells or a closing quote. */
static size_t cut_row_length(const struct recording *file, const struct log_table *table)
{
    size_t length = 0;
    size_t cell_count = 1;
    bool is_quoted = false;

    for (; length < file->length && length < TAIL_BYTES; length++) {
        char c = file->bytes[file->length - 1 - length];
        if (c == '\n' || c == '\r') {
            return is_quoted || cell_count < table->column_count ? length : 0;
        }
        cell_count += c == table->separator;
        is_quoted ^= c == '"';
    }
    return 0;
}

struct reading {
    struct recording *file;
    const struct log_table *table;
    csv_row_handler *handle;
    void *context;
};

static bool take_row(void *context, const struct csv_row *row, struct error *err)
{
    const struct reading *reading = context;
    size_t text_bytes = 0;

    for (size_t i = 0; i < row->count; i++) {
        text_bytes += strlen(row->cells[i]);
    }
    recording_count_read(reading->file, text_bytes + row->count);
    return row->line <= reading->table->header_line || text_bytes == 0 ||
           reading->handle(reading->context, row, err);
}

bool log_table_read(struct recording *file, const struct log_table *table, csv_row_handler *handle,
                    void *context, struct error *err)
{
    struct reading reading = { file, table, handle, context };

    file->skipped_bytes = cut_row_length(file, table);
    return csv_read_rows(file->bytes, file->length - file->skipped_bytes, table->separator,
                         take_row, &reading, err);
}

static const char *skip_marks(const char *text)
{
    while (*text && !isalnum((unsigned char)*text)) {
        text++;
    }
    return text;
}

const char *log_table_after_name(const char *heading, const char *name)
{
    for (; *(name = skip_marks(name)); name++, heading++) {
        heading = skip_marks(heading);
        if (tolower((unsigned char)*heading) != tolower((unsigned char)*name)) {
            return NULL;
        }
    }
    return isalnum((unsigned char)*heading) ? NULL : heading;
}

bool log_table_is_name(const char *heading, const char *name)
{
    const char *rest = log_table_after_name(heading, name);

    return rest && !*skip_marks(rest);
}

const char *log_table_cell(const struct csv_row *row, size_t column)
{
    const char *cell = column < row->count ? row->cells[column] : "";

    return cell + strspn(cell, " "); /* Airdata's spaces, if they have been put in quotes */
}

bool log_table_number(const char *cell, bool has_decimal_commas, double *value)
{
    char copy[64];

    *value = NAN;
    if (!*cell || text_is_listed(cell, "NaN nan NA N/A n/a null -")) {
        return true;
    }
    if (strlen(cell) >= sizeof copy || cell[strspn(cell, "0123456789+-.,eE")] ||
        strchr(cell, has_decimal_commas ? '.' : ',')) {
        return false;
    }
    char *comma = strchr(memcpy(copy, cell, strlen(cell) + 1), ',');
    if (comma) {
        *comma = '.';
    }
    return text_to_real(copy, value);
}
