/* Values that were recorded over a site's points, for simulated sensors to read back. `bandada sim`
 * converts the user's table to one block of doubles, which all its vehicles map. */
#pragma once

#include <stdint.h>

#include "core/base/buffer.h"
#include "core/site/site.h"

struct sky_record {
    double start_ms; /* when its first row is played */
    double column_count;
    double row_count;
    double numbers[]; /* each column's place; then each row's seconds and values */
};

/* A CSV of seconds, and a column for each point by name or id. Other columns are left out. */
bool sky_record_convert(const char *text, size_t length, const struct site *site,
                        struct buffer *record, struct error *err);

/* NULL unless the bytes are a whole record. */
const struct sky_record *sky_record_in(const void *bytes, size_t length);

/* That of the nearest point, between the rows either side. After the last row it starts again. */
double sky_record_value(const struct sky_record *record, struct geo_point place, int64_t time_ms);
