/* `bandada measurements`: prints what GET /measurement returns. It reads fleet.db directly, so no
 * server needs to be running. */
#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/config/data_folder.h"
#include "core/config/options.h"
#include "core/formats/measurement_table.h"
#include "core/telemetry/times.h"
#include "ground/cli/shared/commands.h"
#include "ground/cli/shared/server_folder.h"
#include "sql/missions/measurement_pages.h"
#include "sql/missions/missions.h"

#define PROGRAM "bandada measurements"

static bool print_measurements(struct db *fleet, const struct measurement_filter *filter,
                               const struct measurement_format *format, struct error *err)
{
    struct measurement_cursor cursor = { 0 };
    struct buffer text = { 0 };
    size_t count = 0;
    bool ok = !filter->mission_id || json_discard(missions_summary(fleet, filter->mission_id, err));

    format->begin(&text);
    while (ok && !cursor.is_at_end) {
        json_t *rows = measurement_pages_next(fleet, filter, &cursor, err);
        for (size_t i = 0; i < json_array_size(rows); i++) {
            format->add(&text, json_array_get(rows, i), count++ == 0);
        }
        buffer_append_text(&text, cursor.is_at_end ? format->ending : "");
        ok = json_discard(rows) && file_print(text.data, err);
        buffer_free(&text);
    }
    buffer_free(&text);
    return ok;
}

int command_measurements(int argc, char **argv)
{
    const char *data = NULL;
    const char *format_name = "csv";
    struct measurement_filter filter = { .end_ms = TIME_MAX_MS };
    const struct option_row rows[] = {
        SERVER_FOLDER_OPTION(data),
        { "format", OPTION_TEXT, &format_name, "FORMAT", .help = "csv, geojson or json" },
        { "mission", OPTION_INTEGER, &filter.mission_id, "ID", "only this mission's", .min = 1,
          .max = ID_MAX },
        { "point", OPTION_INTEGER, &filter.point_id, "ID", "only this point's", .min = 1,
          .max = ID_MAX },
        { "magnitude", OPTION_TEXT, &filter.magnitude, "NAME", .help = "only this magnitude's" },
    };
    const struct program_usage usage = {
        PROGRAM,
        "Prints the missions' measurements, for a spreadsheet or a GIS.",
        rows,
        .row_count = COUNT_OF(rows),
    };
    struct error err;

    options_parse(&usage, argc, argv);

    const struct measurement_format *format = measurement_format_named(format_name, &err);
    if (!format) {
        options_refuse(PROGRAM, "%s", err.message);
    }
    server_folder_enter(data, PROGRAM);

    struct db *fleet = db_open_fleet(DATA_FLEET_DB, &err);
    bool ok = fleet && print_measurements(fleet, &filter, format, &err);
    db_close(fleet);
    return program_status(ok, &err);
}
