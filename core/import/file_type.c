#include "core/import/file_type.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/formats/file_name.h"
#include "core/formats/zip_archive.h"
#include "core/gdal/elevation_model.h"
#include "core/import/dataflash.h"
#include "core/import/readers.h"
#include "core/import/results.h"
#include "core/import/timed_table.h"
#include "core/import/ulog.h"

/* A byte-order mark and white space may come first, and case is ignored. */
static bool text_begins_with(const struct recording *file, const char *start)
{
    size_t at = text_bom_length(file->bytes, file->length);

    while (at < file->length && isspace((unsigned char)file->bytes[at])) {
        at++;
    }
    return file->length - at >= strlen(start) &&
           strncasecmp(file->bytes + at, start, strlen(start)) == 0;
}

/* A .json file may be a site or an export. */
static bool is_export(const char *name, struct recording *file, enum file_use use)
{
    if (!file_name_ends_with(name, ".json")) {
        return use == USE_AS_FLIGHT && text_begins_with(file, "{") &&
               recording_mentions(file, "\"telemetry\"");
    }
    return !text_begins_with(file, "[") && (recording_mentions(file, "\"requestedAt\"") ||
                                            !(recording_mentions(file, "\"coordinates\"") ||
                                              recording_mentions(file, "\"fileType\"")));
}

/* A receiver's file often has the track of a walk beside the waypoints that are wanted. */
static bool is_gpx_flight(struct recording *file, enum file_use use)
{
    /* The search spares a file with no track from being parsed twice. */
    if (use == USE_AS_AREA || !text_begins_with(file, "<") || !recording_mentions(file, "trkpt")) {
        return false;
    }
    const struct gpx_contents contents = gpx_track_recognise(file);
    return contents.has_timed_track && (use == USE_AS_FLIGHT || !contents.has_waypoints);
}

/* A track that has been flown round an area may serve as its outline. */
static bool is_results(struct recording *file, enum file_use use)
{
    return text_begins_with(file, "{") || text_begins_with(file, "<")
               ? use != USE_AS_AREA && results_recognise_layer(file)
               : results_recognise_table(file);
}

static bool is_site_name(const char *name)
{
    static const char *const ENDINGS[] = { ".kml", ".wpml", ".gpkg", ".rels" };

    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++) {
        if (file_name_ends_with(name, ENDINGS[i])) {
            return true;
        }
    }
    return false;
}

/* A KMZ or a spreadsheet may hold a TIFF as a picture. A shapefile beside a raster is no sign of a
 * site, because models often come with their outline. */
static bool is_zip_of_rasters(const struct recording *file)
{
    if (!text_begins_with(file, "PK\3\4")) {
        return false;
    }
    zip_t *zip = zip_archive_open(file->bytes, file->length, &(struct error){ 0 });
    bool has_raster = false;
    bool has_site = false;

    if (!zip) {
        return false;
    }
    for (zip_int64_t i = 0; i < zip_get_num_entries(zip, 0); i++) {
        const char *name = zip_get_name(zip, (zip_uint64_t)i, 0);
        has_raster |= name && elevation_model_is_raster_name(name);
        has_site |= is_site_name(name);
    }
    zip_discard(zip);
    return has_raster && !has_site;
}

static bool is_elevation_model(const char *name, struct recording *file)
{
    /* TIFF and BigTIFF, in both byte orders. */
    static const char TIFF_SIGNATURES[][4] = { "II*\0", "MM\0*", "II+\0", "MM\0+" };

    for (size_t i = 0; file->length >= 4 && i < COUNT_OF(TIFF_SIGNATURES); i++) {
        if (memcmp(file->bytes, TIFF_SIGNATURES[i], 4) == 0) {
            return true;
        }
    }
    return file_name_ends_with(name, ".hgt") || is_zip_of_rasters(file) ||
           text_begins_with(file, "ncols") || text_begins_with(file, "nrows");
}

static const struct file_type SITE = { FILE_SITE, .title = "a site file" };
static const struct file_type MODEL = { FILE_ELEVATION_MODEL, .title = "an elevation model" };
static const struct file_type RESULTS = {
    FILE_OTHER_RECORD, .title = "a file of results, such as measurements or geotags"
};
static const struct file_type OTHER_TRACK = {
    FILE_OTHER_RECORD, .title = "a track in a form of CSV that Bandada does not read"
};
static const struct file_type EXPORT = { FILE_MISSION_EXPORT, "a mission's export", "export",
                                         recording_read_export };
static const struct file_type TLOG = { FILE_FLIGHT_LOG, "a MAVLink log", "tlog", tlog_read };
static const struct file_type ARDUPILOT = { FILE_FLIGHT_LOG, "an ArduPilot log", "ardupilot",
                                            ardupilot_log_read };
static const struct file_type PX4 = { FILE_FLIGHT_LOG, "a PX4 log", "px4", px4_log_read };
static const struct file_type GPX = { FILE_FLIGHT_LOG, "a GPX track with times", "gpx",
                                      gpx_track_read };
static const struct file_type OUR_CSV = { FILE_FLIGHT_LOG, "a table of Bandada's telemetry", "csv",
                                          telemetry_csv_read };
static const struct file_type APP_LOGS[] = {
    [APP_LOG_AIRDATA] = { FILE_FLIGHT_LOG, "an Airdata flight log", "airdata", app_log_read },
    [APP_LOG_LITCHI] = { FILE_FLIGHT_LOG, "a Litchi flight log", "litchi", app_log_read },
    [APP_LOG_DJI] = { FILE_FLIGHT_LOG, "a DJI flight record", "dji", app_log_read },
};

const struct file_type *file_type_for(const char *name, struct recording *file, enum file_use use)
{
    if (file->length == 0) {
        return &SITE;
    }
    if (is_elevation_model(name, file)) {
        return &MODEL;
    }
    if (dataflash_recognise(file)) {
        return &ARDUPILOT;
    }
    if (ulog_recognise(file)) {
        return &PX4;
    }
    if (file_name_ends_with(name, ".tlog") || tlog_recognise(file)) {
        return &TLOG;
    }
    if (is_export(name, file, use)) {
        return &EXPORT;
    }
    if (is_gpx_flight(file, use)) {
        return &GPX;
    }
    if (telemetry_csv_recognise(file)) {
        return &OUR_CSV;
    }
    enum app_log app = app_log_recognise(file);
    if (app != APP_LOG_NONE) {
        return &APP_LOGS[app];
    }
    if (is_results(file, use)) {
        return &RESULTS;
    }
    return use != USE_AS_AREA && timed_table_recognise(file) ? &OTHER_TRACK : &SITE;
}
