/* /mission/:id/shots: a mission's shots, as a list or as a geotag table. */
#include <inttypes.h>
#include <string.h>

#include "core/formats/geotags.h"
#include "fcgi/api/handlers.h"
#include "fcgi/http/reply.h"
#include "sql/missions/missions.h"
#include "sql/results/shots.h"

struct selection {
    struct db *fleet;
    int64_t mission_id;
    int64_t drone_id; /* 0 for all */
};

static bool is_selected(const struct selection *selection, const json_t *shot)
{
    return !selection->drone_id || json_integer_at(shot, "droneId") == selection->drone_id;
}

static bool write_list(struct request *request, const struct selection *selection,
                       struct error *err)
{
    struct buffer *output = reply_begin(request, HTTP_OK, REPLY_JSON, "");
    struct shot_cursor cursor = { 0 };
    const char *separator = "\n";
    bool ok = true;

    buffer_append_format(output, "{\"missionId\":%" PRId64 ",\"shots\":[", selection->mission_id);
    while (ok && !cursor.is_at_end && reply_flush(request)) {
        json_t *shots = shots_next_page(selection->fleet, selection->mission_id, &cursor, err);
        for (size_t i = 0; i < json_array_size(shots); i++) {
            if (is_selected(selection, json_array_get(shots, i))) {
                buffer_append_text(output, separator);
                json_append_text(output, json_array_get(shots, i));
                separator = ",\n";
            }
        }
        ok = json_discard(shots);
    }
    buffer_append_text(output, "]}\n");
    return ok;
}

/* The table is sent only when it is whole, because its last row can still get it refused. */
static bool write_table(struct request *request, const struct selection *selection,
                        enum geotag_format format, struct error *err)
{
    bool is_odm = format == GEOTAGS_ODM;
    struct geotags table = { 0 };
    struct shot_cursor cursor = { 0 };
    bool ok = true;

    while (ok && !cursor.is_at_end) {
        json_t *shots = shots_next_page(selection->fleet, selection->mission_id, &cursor, err);
        for (size_t i = 0; i < json_array_size(shots); i++) {
            if (is_selected(selection, json_array_get(shots, i))) {
                geotags_add(&table, json_array_get(shots, i));
            }
        }
        ok = json_discard(shots);
    }
    if (ok) {
        struct buffer *output =
            reply_begin(request, HTTP_OK, is_odm ? "text/plain; charset=utf-8" : REPLY_CSV,
                        is_odm ? "Content-Disposition: attachment; filename=\"geo.txt\"\r\n"
                               : "Content-Disposition: attachment; filename=\"geotags.csv\"\r\n");
        ok = geotags_write(&table, format, request_text(request, "first"), output, err);
    }
    geotags_free(&table);
    return ok;
}

bool shot_list(struct request *request, struct error *err)
{
    const char *format_name = request_text(request, "format");
    struct selection selection = { .fleet = request_fleet_db(request, err) };
    enum geotag_format format;

    if (!selection.fleet || !request_id(request, "missionId", &selection.mission_id, err) ||
        !request_id(request, "droneId", &selection.drone_id, err) ||
        !json_discard(missions_summary(selection.fleet, selection.mission_id, err))) {
        return false;
    }
    if (!format_name || strcmp(format_name, "json") == 0) {
        return write_list(request, &selection, err);
    }
    if (!geotags_format_named(format_name, &format)) {
        return FAIL(err, ERROR_INVALID, "unknown_format",
                    "format must be json, odm or csv, not '%.40s'", format_name);
    }
    return write_table(request, &selection, format, err);
}
