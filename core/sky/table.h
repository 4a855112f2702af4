/* Reads a recorded sky from a CSV table. One column is the time, and each other column is
 * headed by the name or id of one of the site's points. docs/simulator.md has the rules. */
#pragma once

#include "core/base/json.h"
#include "core/site/site.h"
#include "core/sky/sky.h"

enum { SKY_TABLE_MAX_BYTES = 128 << 20, SKY_TABLE_MAX_COLUMNS = 4000 };

/* Owns the numbers that a sky borrows. A zeroed table is empty. */
struct sky_table {
    struct geo_point *places;
    struct buffer rows;
    json_t *notes; /* sentences for the user, about what was left out or filled in */
};

/* Makes `sky` play the table. Release the table even after a failure. */
bool sky_table_read(struct sky_table *table, const char *text, size_t length,
                    const struct site *site, struct sky *sky, struct error *err);
void sky_table_release(struct sky_table *table);
