/* Writing CSV (RFC 4180) that is safe to open in a spreadsheet. */
#pragma once

#include "core/base/buffer.h"

#define CSV_END_OF_ROW "\r\n"

/* Quoted. Text that a spreadsheet would run as a formula gets an apostrophe before it. */
void csv_append_text(struct buffer *output, const char *text);

/* The text of a cell that we wrote. */
const char *csv_unguard(const char *cell);

/* Two cells: UNIX milliseconds, and RFC 3339. */
void csv_append_time(struct buffer *output, int64_t time_ms);
#define CSV_TIME_HEADINGS "time,utc"
