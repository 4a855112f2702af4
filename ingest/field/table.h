/* Writes an estimate as a table for a spreadsheet or a GIS, with a row for each point of the site
 * or for each cell of the grid. Every row is complete in itself. */
#pragma once

#include "ingest/field/surface.h"

struct field_table {
    const json_t *field; /* the reply to GET /field, without its values */
    const struct site *site;
    const struct surface *surface;
    bool is_grid;
};

void field_table_write_csv(const struct field_table *table, struct buffer *output);
void field_table_write_geojson(const struct field_table *table, struct buffer *output);
