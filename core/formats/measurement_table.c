#include "core/formats/measurement_table.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/formats/csv_cells.h"
#include "core/telemetry/times.h"

/* Each column's key, and its heading in CSV. */
static const char *const COLUMNS[][2] = {
    { "missionId", "missionId" },
    { "missionName", "missionName" },
    { "pointId", "pointId" },
    { "pointName", "pointName" },
    { "droneId", "droneId" },
    { "time", CSV_TIME_HEADINGS },
    { "magnitude", "magnitude" },
    { "value", "value" },
    { "unit", "unit" },
    { "latitude", "latitudeDeg" },
    { "longitude", "longitudeDeg" },
    { "altitude", "altitudeM" },
    { "height", "heightM" },
    { "sampleCount", "sampleCount" },
    { "spread", "spread" },
    { "tilt", "tiltDeg" },
    { "sequence", "sequence" },
    { "sensorId", "sensorId" },
};

static const json_t *find_cell(const json_t *row, const char *key)
{
    const json_t *value = json_object_get(row, key);

    return value ? value : json_object_get(json_object_get(row, "position"), key);
}

static void begin_json(struct buffer *output)
{
    buffer_append_text(output, "{\"measurements\":[");
}

static void add_json(struct buffer *output, const json_t *row, bool is_first)
{
    buffer_append_text(output, is_first ? "\n" : ",\n");
    json_append_text(output, row);
}

static void begin_csv(struct buffer *output)
{
    for (size_t i = 0; i < COUNT_OF(COLUMNS); i++) {
        buffer_append_format(output, "%s%s", i ? "," : "", COLUMNS[i][1]);
    }
    buffer_append_text(output, CSV_END_OF_ROW);
}

static void add_csv(struct buffer *output, const json_t *row, bool is_first)
{
    (void)is_first;
    for (size_t i = 0; i < COUNT_OF(COLUMNS); i++) {
        const json_t *value = find_cell(row, COLUMNS[i][0]);
        buffer_append_text(output, i ? "," : "");
        if (strcmp(COLUMNS[i][0], "time") == 0) {
            csv_append_time(output, json_integer_value(value));
        } else if (json_is_string(value)) {
            csv_append_text(output, json_string_value(value));
        } else if (value) {
            json_append_text(output, value);
        }
    }
    buffer_append_text(output, CSV_END_OF_ROW);
}

static void begin_geojson(struct buffer *output)
{
    buffer_append_text(output, "{\"type\":\"FeatureCollection\",\"features\":[");
}

/* The properties are flat, so that each is a column in a GIS. The altitude is one of them, and not
 * a third coordinate, which RFC 7946 measures from the ellipsoid instead of from sea level. */
static void add_geojson(struct buffer *output, const json_t *row, bool is_first)
{
    buffer_append_format(output,
                         "%s\n{\"type\":\"Feature\",\"geometry\":{\"type\":\"Point\","
                         "\"coordinates\":[%.15g,%.15g]},\"properties\":{\"utc\":\"%s\"",
                         is_first ? "" : ",", json_number_value(find_cell(row, "longitude")),
                         json_number_value(find_cell(row, "latitude")),
                         time_to_text(json_integer_at(row, "time")).text);
    for (size_t i = 0; i < COUNT_OF(COLUMNS); i++) {
        const json_t *value = find_cell(row, COLUMNS[i][0]);
        if (value) {
            buffer_append_format(output, ",\"%s\":", COLUMNS[i][0]);
            json_append_text(output, value);
        }
    }
    buffer_append_text(output, "}}");
}

const struct measurement_format *measurement_format_named(const char *name, struct error *err)
{
    static const struct measurement_format formats[] = {
        { "json", "application/json", begin_json, add_json, "]}\n" },
        { "csv", "text/csv; charset=utf-8", begin_csv, add_csv, "" },
        { "geojson", "application/geo+json", begin_geojson, add_geojson, "]}\n" },
    };

    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (strcmp(name, formats[i].name) == 0) {
            return &formats[i];
        }
    }
    error_set(err, ERROR_INVALID, "unknown_format",
              "format must be json, csv or geojson, not '%.40s'", name);
    return NULL;
}
