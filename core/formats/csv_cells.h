/* Writing CSV (RFC 4180) that is safe to open in a spreadsheet. */
#pragma once

#include "core/base/buffer.h"

#define CSV_END_OF_ROW "\r\n"

/* Appends a quoted cell. Text that a spreadsheet would run as a formula is guarded with a leading
 * apostrophe. */
void csv_append_text(struct buffer *output, const char *text);

/* Returns the text of a cell without the apostrophe that csv_append_text may have added. */
const char *csv_unguard(const char *cell);

/* Appends two cells: UNIX milliseconds, and RFC 3339. */
void csv_append_time(struct buffer *output, int64_t time_ms);
#define CSV_TIME_HEADINGS "time,utc"
