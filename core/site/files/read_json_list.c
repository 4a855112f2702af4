/* Reads a site from a JSON list. An item is a GeoJSON feature, or else a row of a table, whose keys
 * are its headings. */
#include <stdio.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "core/formats/json_walk.h"
#include "core/site/files/formats.h"
#include "core/site/files/read_geojson.h"
#include "core/site/files/table.h"

struct list {
    struct table table;
    const char *text;
    size_t length;
};

static bool read_as_row(struct table *table, json_t *item, size_t line, struct error *err)
{
    size_t count = json_object_size(item);
    struct csv_row header = { line, memory_new(count, sizeof(char *)), 0 };
    struct csv_row row = { line, memory_new(count, sizeof(char *)), 0 };
    char(*numbers)[32] = memory_new(count, sizeof *numbers);
    const char *key;
    const json_t *value;

    json_object_foreach (item, key, value) {
        if (json_is_number(value)) {
            snprintf(numbers[row.count], sizeof *numbers, "%.16g", json_number_value(value));
        }
        header.cells[header.count++] = key;
        row.cells[row.count] =
            json_is_string(value) ? json_string_value(value) : numbers[row.count];
        row.count++;
    }
    bool ok = (table_set_header(table, &header) ||
               SITE_FAIL(err, line,
                         "each item of a JSON list must be an object with a latitude and a "
                         "longitude, such as {\"name\":\"A\",\"lat\":37.095,\"lon\":-2.36}")) &&
              table_check_header(table, &header, err) && table_read_row(table, &row, err);
    free((void *)header.cells);
    free((void *)row.cells);
    free(numbers);
    return ok;
}

static bool visit_item(void *context, struct json_walk *walk, const char *key, struct error *err)
{
    struct table *table = context;
    size_t line = walk->line;
    json_t *item = json_walk_value(walk, err);
    bool is_feature = json_object_get(item, "type") &&
                      (json_object_get(item, "geometry") || json_object_get(item, "coordinates"));
    bool ok = item;

    (void)key;
    if (is_feature && table->reading->options.crs) {
        ok = SITE_FAIL(err, line, "features in a projection must be in a FeatureCollection");
    } else if (is_feature) {
        ok = read_geojson_feature(item, line, table->reading, err);
    } else if (item) {
        ok = read_as_row(table, item, line, err);
    }
    json_decref(item);
    return ok;
}

static bool read_items(void *context, struct error *err)
{
    struct list *list = context;
    struct json_walk walk = { list->text, list->text + list->length, 1 };

    return json_walk_list(&walk, visit_item, &list->table, err) && json_walk_finish(&walk, err);
}

bool site_read_json_list(const char *bytes, size_t length, struct site_reading *reading,
                         struct error *err)
{
    struct list list = { .table.reading = reading, .text = bytes, .length = length };

    return table_read(&list.table, read_items, &list, err);
}
