/* /measurement: the measurements of all missions, as one table. */
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/formats/csv_cells.h"
#include "fcgi/api/handlers.h"
#include "fcgi/http/reply.h"
#include "sql/missions/measurement_pages.h"
#include "sql/missions/missions.h"

static const char *const CSV_COLUMNS[][2] = {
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

static void write_csv_row(struct buffer *output, const json_t *row)
{
    for (size_t i = 0; i < COUNT_OF(CSV_COLUMNS); i++) {
        const json_t *value = find_cell(row, CSV_COLUMNS[i][0]);
        buffer_append_text(output, i ? "," : "");
        if (!row) {
            buffer_append_text(output, CSV_COLUMNS[i][1]);
        } else if (strcmp(CSV_COLUMNS[i][0], "time") == 0) {
            csv_append_time(output, json_integer_value(value));
        } else if (json_is_string(value)) {
            csv_append_text(output, json_string_value(value));
        } else if (value) {
            json_append_text(output, value);
        }
    }
    buffer_append_text(output, CSV_END_OF_ROW);
}

static bool write_rows(struct request *request, const struct measurement_filter *filter,
                       bool as_csv, struct buffer *output, struct error *err)
{
    struct measurement_cursor cursor = { 0 };
    const char *separator = "\n";
    bool ok = true;

    while (ok && !cursor.is_at_end && reply_flush(request)) {
        json_t *rows = measurement_pages_next(request->worker->fleet, filter, &cursor, err);
        for (size_t i = 0; i < json_array_size(rows); i++) {
            if (as_csv) {
                write_csv_row(output, json_array_get(rows, i));
            } else {
                buffer_append_text(output, separator);
                json_append_text(output, json_array_get(rows, i));
                separator = ",\n";
            }
        }
        ok = json_discard(rows);
    }
    return ok;
}

bool measurement_list(struct request *request, struct error *err)
{
    const char *format = request_text(request, "format");
    bool as_csv = format && strcmp(format, "csv") == 0;
    struct db *fleet = request_fleet_db(request, err);
    struct measurement_filter filter = { .magnitude = request_text(request, "magnitude") };

    if (!fleet || !request_id(request, "missionId", &filter.mission_id, err) ||
        !request_id(request, "pointId", &filter.point_id, err) ||
        !request_window(request, &filter.start_ms, &filter.end_ms, err) ||
        (filter.mission_id && !json_discard(missions_summary(fleet, filter.mission_id, err)))) {
        return false;
    }
    if (format && !as_csv && strcmp(format, "json") != 0) {
        return FAIL(err, ERROR_INVALID, "unknown_format", "format must be json or csv, not '%.40s'",
                    format);
    }
    struct buffer *output = reply_begin(
        request, HTTP_OK, as_csv ? REPLY_CSV : REPLY_JSON,
        as_csv ? "Content-Disposition: attachment; filename=\"bandada-measurements.csv\"\r\n" : "");
    if (as_csv) {
        write_csv_row(output, NULL); /* NULL writes the headings */
    } else {
        buffer_append_text(output, "{\"measurements\":[");
    }
    bool ok = write_rows(request, &filter, as_csv, output, err);
    buffer_append_text(output, as_csv ? "" : "]}\n");
    return ok;
}
