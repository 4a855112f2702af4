#include "ingest/field/table.h"

#include "core/formats/csv_cells.h"

struct row {
    const struct site_point *point; /* NULL for a cell, which has the next two instead */
    size_t grid_row;
    size_t grid_column;
    struct geo_point place;
    struct surface_value estimate;
};

static size_t row_count(const struct field_table *table)
{
    return table->is_grid ? table->surface->cell_count : table->surface->point_count;
}

static struct row row_at(const struct field_table *table, size_t index)
{
    const struct surface *surface = table->surface;

    if (table->is_grid) {
        return (struct row){ NULL, index / surface->grid.columns, index % surface->grid.columns,
                             field_grid_cell(&surface->grid, index), surface->cells[index] };
    }
    const struct site_point *point = &table->site->points[index];
    return (struct row){ point, .place = point->place, .estimate = surface->points[index] };
}

static const char *name_of(const struct site_point *point)
{
    return point->name ? point->name : "";
}

/* The cells that are the same in every row. */
static void append_shared_cells(struct buffer *output, const json_t *field)
{
    csv_append_text(output, json_text_at(field, "magnitude"));
    buffer_append_text(output, ",");
    csv_append_text(output, json_text_at(field, "unit"));
    buffer_append_text(output, ",");
    csv_append_time(output, json_integer_at(field, "time"));
    buffer_append_format(output, ",%.15g,%d" CSV_END_OF_ROW,
                         json_number_value(json_object_get(field, "ahead")),
                         json_is_true(json_object_get(field, "stale")));
}

void field_table_write_csv(const struct field_table *table, struct buffer *output)
{
    struct buffer shared = { 0 };

    append_shared_cells(&shared, table->field);
    buffer_append_text(output, table->is_grid ? "row,column" : "pointId,name");
    buffer_append_text(output, ",latitude,longitude,value,sd,magnitude,unit," CSV_TIME_HEADINGS
                               ",ahead,stale" CSV_END_OF_ROW);
    for (size_t i = 0; i < row_count(table); i++) {
        struct row row = row_at(table, i);
        if (row.point) {
            buffer_append_integer(output, row.point->id);
            buffer_append_text(output, ",");
            csv_append_text(output, name_of(row.point));
        } else {
            buffer_append_format(output, "%zu,%zu", row.grid_row, row.grid_column);
        }
        buffer_append_format(output, ",%.15g,%.15g,%.15g,%.15g,%s", row.place.latitude_deg,
                             row.place.longitude_deg, row.estimate.value, row.estimate.deviation,
                             shared.data);
    }
    buffer_free(&shared);
}

static json_t *describe_feature(const struct row *row, const json_t *field)
{
    json_t *properties = row->point ? json_pack("{s:I, s:s}", "pointId", (json_int_t)row->point->id,
                                                "name", name_of(row->point))
                                    : json_pack("{s:I, s:I}", "row", (json_int_t)row->grid_row,
                                                "column", (json_int_t)row->grid_column);

    json_object_update_new(properties, json_pack("{s:f, s:f, s:O, s:O, s:O, s:O}", "value",
                                                 row->estimate.value, "sd", row->estimate.deviation,
                                                 "magnitude", json_object_get(field, "magnitude"),
                                                 "unit", json_object_get(field, "unit"), "time",
                                                 json_object_get(field, "time"), "ahead",
                                                 json_object_get(field, "ahead")));
    return json_pack("{s:s, s:{s:s, s:[f, f]}, s:o}", "type", "Feature", "geometry", "type",
                     "Point", "coordinates", row->place.longitude_deg, row->place.latitude_deg,
                     "properties", properties);
}

/* The features are written one at a time, because a tree of them all would be large. */
void field_table_write_geojson(const struct field_table *table, struct buffer *output)
{
    buffer_append_text(output, "{\"type\":\"FeatureCollection\",\"field\":");
    json_append_text(output, table->field);
    buffer_append_text(output, ",\"features\":[");
    for (size_t i = 0; i < row_count(table); i++) {
        struct row row = row_at(table, i);
        json_t *feature = describe_feature(&row, table->field);
        buffer_append_text(output, i ? ",\n" : "\n");
        json_append_text(output, feature);
        json_decref(feature);
    }
    buffer_append_text(output, "]}");
}
