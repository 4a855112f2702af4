/* Reads the rows of a table, under a header that says what its columns mean. The table may be a CSV
 * file, a sheet of a workbook, or a JSON list. */
#pragma once

#include "core/formats/csv_rows.h"
#include "core/site/files/feature.h"
#include "core/site/reading/projected.h"

struct table_column {
    bool is_present;
    bool is_repeated;
    size_t index;
    double scale;
    char heading[64]; /* as written in the file */
};

/* Zero it, but for `reading`. */
struct table {
    struct site_reading *reading;
    char separator; /* 0 unless the table is CSV */
    size_t width;
    struct table_column columns[HEADING_OTHER];
    enum heading north; /* the column in use for latitude, y or northing; its partner follows it */

    double last_north; /* of the row before, as it is written; NAN if there is none */
    bool is_collecting;
    struct projected places;

    struct feature area; /* the polygon that the preceding rows belong to */
    struct shape shape;
    double ring;
};

/* Takes the row for the header. Returns false if it names no pair of coordinates. */
bool table_set_header(struct table *table, const struct csv_row *header);

/* Refuses a header whose meaning is in doubt, and notes the columns that will not be used. */
bool table_check_header(const struct table *table, const struct csv_row *header, struct error *err);

bool table_read_row(struct table *table, const struct csv_row *row, struct error *err);

/* `walk` must give every row to table_read_row. With a projection it is called twice, the first
 * time with `is_collecting` set. */
bool table_read(struct table *table, bool (*walk)(void *context, struct error *err), void *context,
                struct error *err);

bool table_row_has_text_from(const struct csv_row *row, size_t first);
