/* A recorded sky: values measured over a site's points, which simulated sensors play back. `bandada
 * sim` converts the user's table to one block of doubles, and every simulated vehicle maps that
 * block into memory. */
#pragma once

#include <stdint.h>

#include "core/base/buffer.h"
#include "core/site/site.h"

struct sky_record {
    double start_ms; /* the time at which the first row is played */
    double column_count;
    double row_count;
    double numbers[]; /* each column's position; then each row's seconds and values */
};

/* Converts a CSV whose first column is seconds, and whose other columns are headed by a point's
 * name or id. Columns with any other heading are ignored. */
bool sky_record_convert(const char *text, size_t length, const struct site *site,
                        struct buffer *record, struct error *err);

/* Returns the bytes as a record, or NULL if they are not a complete record. */
const struct sky_record *sky_record_in(const void *bytes, size_t length);

/* Returns the value of the nearest point, interpolated between rows. After the last row, the record
 * starts again. */
double sky_record_value(const struct sky_record *record, struct geo_point place, int64_t time_ms);
