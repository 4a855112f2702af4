/* `bandada import`: loads a site, a recorded flight or a mission's export. */
#include <stdlib.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/fields.h"
#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/config/data_folder.h"
#include "core/import/file_type.h"
#include "core/import/flight_log.h"
#include "core/site/files/files.h"
#include "ground/cli/data/import_terrain.h"
#include "ground/cli/data/site_report.h"
#include "ground/cli/server/probe.h"
#include "ground/cli/server/server.h"
#include "ground/cli/shared/cli_audit.h"
#include "ground/cli/shared/commands.h"
#include "ground/cli/shared/server_folder.h"
#include "ground/import/importer.h"

/* Only ingest writes samples, so if no server is running, a temporary ingest is started. */
static bool ensure_ingest(struct server *server, struct error *err)
{
    if (probe_socket(DATA_INGEST_SOCKET)) {
        return true;
    }
    struct child *ingest = server_add_program(server, "import", "bandada-ingest");
    child_option(ingest, "--data", ".");
    child_argument(ingest, "--offline");

    bool ok = file_make_folder(DATA_LOG, err) && child_start(ingest, err);
    for (int64_t since_ms = monotonic_ms(); ok && !probe_daemon(&IPC_INGEST);) {
        ok = server_keep_waiting(server, "bandada-ingest", since_ms, err);
    }
    return ok;
}

static bool enter(const char *folder, struct error *err)
{
    server_folder_become_owner(folder);
    return data_folder_enter(folder, err);
}

static bool import_recording(struct server *server, const char *path, struct recording *recording,
                             recording_reader *read, int64_t drone_id, struct error *err)
{
    char name[FIELD_NAME_BYTES + 1];
    const struct import_options options = { name, drone_id };
    struct import_summary summary;
    struct error why;

    text_copy(name, sizeof name, basename(path));

    struct staging *lists = staging_open(err);
    bool ok = lists &&
              (importer_check(recording, read, &options, lists, &why) ||
               FAIL(err, why.kind, why.code, "%s: %s", path, why.message)) &&
              enter(server->settings.data, err) && data_folder_await("import", err) &&
              ensure_ingest(server, err) && importer_load(recording, read, lists, &summary, err);
    if (ok) {
        importer_print(&summary);
    }
    staging_close(lists);
    return ok;
}

static bool import_site(const char *data, struct site_options options, bool is_dry_run,
                        struct error *err)
{
    struct site site = { 0 };
    bool ok = site_read_file(options, &site, err) && enter(data, err) &&
              site_report_store(&site, is_dry_run, err);

    site_free(&site);
    return ok;
}

static bool import_model(const char *data, const char *path, const char *crs,
                         const char *altitude_unit, bool is_dry_run, struct error *err)
{
    struct elevation_model model = { .name = basename(path),
                                     .crs = crs,
                                     .altitude_unit = altitude_unit };
    bool ok = gdal_files_add_path(&model.files, path, err) && enter(data, err) &&
              import_terrain(&model, is_dry_run, err);

    gdal_files_close(&model.files);
    return ok;
}

int command_import(int argc, char **argv)
{
    struct server server = server_defaults();
    const char *path = NULL;
    const char *as = NULL;
    const char *crs = NULL;
    const char *altitude_unit = NULL;
    bool is_dry_run = false;
    int64_t drone_id = 0;
    const char *start = NULL;
    const struct option_row rows[] = {
        SERVER_FOLDER_OPTION(server.settings.data),
        { "as", OPTION_TEXT, &as, "KIND",
          .help = "import the file's shapes as `fence` or `keep-out`" },
        { "crs", OPTION_TEXT, &crs, "EPSG:N", .help = "the projection of a file that names none" },
        { "altitude-unit", OPTION_TEXT, &altitude_unit, "UNIT",
          .help = "m, ft or cm, for an elevation model that names none" },
        { "dry-run", OPTION_SWITCH, &is_dry_run,
          .help = "show a site or a model, and store nothing" },
        { "drone", OPTION_INTEGER, &drone_id, "ID",
          "the drone that flew a log (default its MAVLink system id, or 1001)", .min = 1,
          .max = (double)ID_MAX },
        { "start", OPTION_TEXT, &start, "TIME", .help = "when a log without true times starts" },
    };
    const struct program_usage usage = {
        "bandada import",
        "Loads a site (CSV, .xlsx, GeoJSON, KML, KMZ, GPX, shapefile, GeoPackage, .plan,\n"
        "QGC WPL, .poly, .fen), an elevation model (GeoTIFF, SRTM .hgt, ASCII grid), a flight log\n"
        "(.bin, .log, .ulg, .tlog, CSV, GPX) or a mission's export (.json), with or without a\n"
        "running server.",
        .rows = rows,
        .row_count = COUNT_OF(rows),
        .operand_name = "FILE",
        .operand = &path,
    };
    struct recording recording = { .is_mapped = true };
    enum site_kind areas_as;
    struct error err;

    settings_parse(&server.settings, &usage, argc, argv);
    if (!site_parse_area_kind(as, &areas_as, &err)) {
        options_refuse(usage.name, "--as: %s", err.message);
    }
    if (start && !flight_log_read_start(start, &recording.start_ms, &err)) {
        options_refuse(usage.name, "--%s", err.message);
    }
    server.settings.data = server_folder_find(server.settings.data, usage.name);

    enum file_use use = drone_id || start ? USE_AS_FLIGHT : USE_UNSAID;
    use = as ? USE_AS_AREA : use;
    if (!file_map(path, &recording.bytes, &recording.length, &err)) {
        return server_finish(&server, false, &err);
    }
    const struct file_type *type = file_type_for(path, &recording, use);
    if (type->read ? as || crs || is_dry_run : drone_id || start) {
        options_refuse(usage.name, "%s is %s; %s", path, type->title,
                       type->read ? "--as, --crs and --dry-run are for a site"
                                  : "--drone and --start are for a flight log");
    }
    if (type->kind == FILE_ELEVATION_MODEL ? as : altitude_unit) {
        options_refuse(usage.name,
                       "--as is for a site, and --altitude-unit for an elevation model");
    }
    bool ok;
    if (type->kind == FILE_ELEVATION_MODEL) {
        ok = import_model(server.settings.data, path, crs, altitude_unit, is_dry_run, &err);
    } else if (type->read) {
        ok = import_recording(&server, path, &recording, type->read, drone_id, &err);
    } else {
        ok = import_site(server.settings.data, (struct site_options){ areas_as, crs, path },
                         is_dry_run, &err);
    }
    if (ok && !is_dry_run) {
        cli_audit_record(ok, &err);
    }
    json_decref(recording.mission);
    return server_finish(&server, ok, &err);
}
