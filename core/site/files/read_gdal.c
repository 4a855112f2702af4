/* Reads the formats that bandada-gdal opens for us. Their features come back as GeoJSON and their
 * sheets as CSV, so that a property means the same in every format. */
#include <string.h>

#include "core/formats/json_walk.h"
#include "core/gdal/call.h"
#include "core/site/files/formats.h"
#include "core/site/files/read_geojson.h"
#include "core/site/reading/projected.h"

static bool visit_feature(void *context, struct json_walk *walk, const char *key, struct error *err)
{
    struct site_reading *reading = context;
    json_t *feature = json_walk_value(walk, err);
    size_t number = ++reading->feature_count;
    struct error why;

    (void)key;
    if (!feature) {
        return false;
    }
    bool ok = read_geojson_feature(feature, number, reading, &why);
    if (!ok) {
        /* These files have no lines, so the feature is named in place of the line. */
        const char *colon = strncmp(why.message, "line ", 5) ? NULL : strstr(why.message, ": ");
        error_set(err, why.kind, why.code, "feature %zu: %s", number,
                  colon ? colon + 2 : why.message);
    }
    json_decref(feature);
    return ok;
}

bool site_read_features(const struct gdal_files *files, const char *crs,
                        struct site_reading *reading, struct error *err)
{
    json_t *reply = gdal_call("features", files,
                              json_pack("{s:s*}", "crs", crs ? crs : reading->options.crs), err);
    const char *text = json_text_at(reply, "features");
    struct json_walk walk = { text, text + strlen(text), 1 };

    reading->has_used_crs = !crs;
    projected_take_notes(reply, reading->site);

    bool ok = reply && json_walk_list(&walk, visit_feature, reading, err);
    json_decref(reply);
    return ok;
}

bool site_read_features_of(const char *name, const char *bytes, size_t length, const char *crs,
                           struct site_reading *reading, struct error *err)
{
    struct gdal_files files = { 0 };
    bool ok = gdal_files_add_bytes(&files, name, bytes, length, err) &&
              site_read_features(&files, crs, reading, err);

    gdal_files_close(&files);
    return ok;
}

bool site_read_geopackage(const char *bytes, size_t length, struct site_reading *reading,
                          struct error *err)
{
    return site_read_features_of("file.gpkg", bytes, length, NULL, reading, err);
}

bool site_read_shapefile(const char *bytes, size_t length, struct site_reading *reading,
                         struct error *err)
{
    struct gdal_files files = { 0 };
    bool ok =
        gdal_files_add_bytes(&files, "file.shp", bytes, length, err) &&
        (!reading->is_on_disk || gdal_files_add_sidecars(&files, reading->options.name, err)) &&
        site_read_features(&files, NULL, reading, err);

    gdal_files_close(&files);
    return ok;
}

/* Reads the first sheet that has coordinates. */
bool site_read_workbook(const char *name, const char *bytes, size_t length,
                        struct site_reading *reading, struct error *err)
{
    json_t *reply = gdal_call_on_bytes("sheets", name, bytes, length, NULL, err);
    const json_t *sheets = json_object_get(reply, "sheets");
    bool is_found = false;
    bool ok = reply;

    for (size_t i = 0; ok && i < json_array_size(sheets); i++) {
        const char *title = json_text_at(json_array_get(sheets, i), "name");
        const char *text = json_text_at(json_array_get(sheets, i), "text");
        struct error why;
        if (!*text) {
            continue;
        }
        if (is_found) {
            site_skip(reading->site, 0, "the sheet '%.40s' is not the first with coordinates",
                      title);
        } else if (!site_check_is_no_record(
                       text, strlen(text),
                       (struct site_options){ .areas_as = reading->options.areas_as }, &why)) {
            ok = SITE_FAIL(err, 0,
                           "the sheet '%.40s' is a flight log or a table of results, not a site; "
                           "a flight log is imported from its original CSV file",
                           title);
        } else if (site_read_csv(text, strlen(text), reading, &why)) {
            is_found = true;
        } else if (strcmp(why.code, SITE_NO_TABLE) == 0) {
            site_skip(reading->site, 0, "the sheet '%.40s' has no coordinates", title);
        } else {
            ok = FAIL(err, why.kind, why.code, "sheet '%.40s', %s", title, why.message);
        }
    }
    json_decref(reply);
    return ok && (is_found || SITE_FAIL(err, 0,
                                        "no sheet has a row that names a latitude and a longitude "
                                        "column, such as id, name, latitude, longitude"));
}
