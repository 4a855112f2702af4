#include "core/formats/csv_cells.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "core/telemetry/times.h"

/* Text that already looks guarded needs a guard too. Otherwise csv_unguard would remove an
 * apostrophe that belongs to the text. */
static bool needs_guard(const char *text)
{
    char first = text[strspn(text, " '")];

    return first && strchr("=+-@\t\r\n", first);
}

const char *csv_unguard(const char *cell)
{
    return cell + (*cell == '\'' && needs_guard(cell));
}

void csv_append_text(struct buffer *output, const char *text)
{
    char *guarded = needs_guard(text) ? text_format("'%s", text) : NULL;
    const char *cell = guarded ? guarded : text;
    size_t space = 2 * strlen(cell) + 2;

    if (*cell) {
        buffer_advance(output, csv_write(buffer_reserve(output, space), space, cell, strlen(cell)));
    }
    free(guarded);
}

void csv_append_time(struct buffer *output, int64_t time_ms)
{
    buffer_append_integer(output, time_ms);
    buffer_append_text(output, ",");
    buffer_append_text(output, time_to_text(time_ms).text);
}
