/* /measurement: the measurements of all missions, as one table. */
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"
#include "core/formats/measurement_table.h"
#include "fcgi/api/handlers.h"
#include "fcgi/http/reply.h"
#include "sql/missions/measurement_pages.h"
#include "sql/missions/missions.h"

static bool write_rows(struct request *request, const struct measurement_filter *filter,
                       const struct measurement_format *format, struct buffer *output,
                       struct error *err)
{
    struct measurement_cursor cursor = { 0 };
    size_t count = 0;
    bool ok = true;

    format->begin(output);
    while (ok && !cursor.is_at_end && reply_flush(request)) {
        json_t *rows = measurement_pages_next(request->worker->fleet, filter, &cursor, err);
        for (size_t i = 0; i < json_array_size(rows); i++) {
            format->add(output, json_array_get(rows, i), count++ == 0);
        }
        ok = json_discard(rows);
    }
    buffer_append_text(output, format->ending);
    return ok;
}

bool measurement_list(struct request *request, struct error *err)
{
    const char *name = request_text(request, "format");
    struct db *fleet = request_fleet_db(request, err);
    struct measurement_filter filter = { .magnitude = request_text(request, "magnitude") };

    if (!fleet || !request_id(request, "missionId", &filter.mission_id, err) ||
        !request_id(request, "pointId", &filter.point_id, err) ||
        !request_window(request, &filter.start_ms, &filter.end_ms, err) ||
        (filter.mission_id && !json_discard(missions_summary(fleet, filter.mission_id, err)))) {
        return false;
    }
    const struct measurement_format *format = measurement_format_named(name ? name : "json", err);
    if (!format) {
        return false;
    }
    char *as_file = text_format(
        "Content-Disposition: attachment; filename=\"bandada-measurements.%s\"\r\n", format->name);
    struct buffer *output = reply_begin(request, HTTP_OK, format->media_type,
                                        strcmp(format->name, "json") == 0 ? "" : as_file);
    bool ok = write_rows(request, &filter, format, output, err);

    free(as_file);
    return ok;
}
