/* /telemetry, and a mission's export. history/selection.h chooses the samples, and history/export/
 * writes them. */
#include <inttypes.h>
#include <string.h>

#include "core/base/memory.h"
#include "fcgi/api/handlers.h"
#include "fcgi/history/export/export.h"
#include "fcgi/http/reply.h"

static const struct format {
    const char *name; /* also the file name's extension */
    const char *type;
    bool (*write)(struct export *export, struct error *err);
} FORMATS[] = {
    { "json", REPLY_JSON, export_json },
    { "csv", REPLY_CSV, export_csv },
    { "geojson", REPLY_GEOJSON, export_geojson },
    { "kml", "application/vnd.google-earth.kml+xml", export_kml },
    { "gpx", "application/gpx+xml", export_gpx },
};

static const struct format *find_format(const struct request *request, struct error *err)
{
    const char *name = request_text(request, "format");

    for (size_t i = 0; i < COUNT_OF(FORMATS); i++) {
        if (!name || strcmp(name, FORMATS[i].name) == 0) {
            return &FORMATS[i];
        }
    }
    error_set(err, ERROR_INVALID, "unknown_format",
              "format must be json, csv, geojson, kml or gpx, not '%.40s'", name);
    return NULL;
}

static void append_download_header(struct buffer *headers, const struct stream_name *streams,
                                   const struct format *format)
{
    buffer_append_text(headers, "Content-Disposition: attachment; filename=\"bandada");
    if (streams->mission_id) {
        buffer_append_format(headers, "-mission-%" PRId64, streams->mission_id);
    }
    if (streams->task_id) {
        buffer_append_format(headers, "-task-%" PRId64, streams->task_id);
    }
    if (streams->source_id) {
        buffer_append_format(headers, "-%s-%" PRId64, stream_kind_name(streams->kind),
                             streams->source_id);
    }
    buffer_append_format(headers, ".%s\"\r\n", format->name);
}

static bool send_selection(struct request *request, const struct selection *selection,
                           bool with_mission, struct error *err)
{
    const struct format *format = find_format(request, err);
    struct export export = { .request = request,
                             .selection = selection,
                             .with_mission = with_mission };
    struct buffer headers = { 0 };

    if (!format) {
        return false;
    }
    if (with_mission || format->write != export_json) {
        append_download_header(&headers, &selection->filter.streams, format);
    }
    if (*selection->next) {
        buffer_append_format(&headers, "Next-Cursor: %s\r\n", selection->next);
    }
    export.output = reply_begin(request, HTTP_OK, format->type, headers.data ? headers.data : "");

    /* Anything that has samples is registered, so the ids are checked only if there were no
     * samples. */
    bool ok = format->write(&export, err) &&
              (export.sample_count > 0 || selection_check_registered(request, selection, err));
    fixed_sensors_release(&export.fixed_sensors);
    payload_free(&export.payload);
    buffer_free(&headers);
    return ok;
}

bool telemetry_read(struct request *request, struct error *err)
{
    struct selection selection;

    return selection_read(request, request->route->variant == TELEMETRY_LAST, &selection, err) &&
           send_selection(request, &selection, false, err);
}

bool telemetry_export_mission(struct request *request, struct error *err)
{
    struct selection selection;

    return selection_read(request, false, &selection, err) &&
           selection_check_registered(request, &selection, err) &&
           send_selection(request, &selection, true, err);
}
