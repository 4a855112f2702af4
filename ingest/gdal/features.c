/* Turns the layers of a geographic file into GeoJSON features in WGS 84 degrees. */
#include <cpl_conv.h>
#include <cpl_string.h>
#include <iconv.h>
#include <math.h>
#include <ogr_api.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "ingest/gdal/conversion.h"
#include "ingest/gdal/inputs.h"
#include "ingest/gdal/jobs.h"
#include "ingest/gdal/projection.h"

enum { MAX_TEXT_BYTES = 32 << 20 };

/* GDAL writes beside a shapefile that lacks its index, and SQLite beside a database. */
#define COPIES_FOLDER "/vsimem/"

struct output {
    const char *crs;
    struct buffer features;
    size_t count;
    json_t *notes;
};

/* A shapefile's text is in the code page of the computer that saved it, and the C library loads the
 * table of each code page from a file. The converters stay open, to keep the tables loaded. */
void features_prepare(void)
{
    static const char *const code_pages[] = {
        "CP437",  "CP850",  "CP852",  "CP866",  "CP874",      "CP932",      "CP936",       "CP949",
        "CP950",  "CP1250", "CP1251", "CP1252", "CP1253",     "CP1254",     "CP1255",      "CP1256",
        "CP1257", "CP1258", "GBK",    "BIG5",   "ISO-8859-1", "ISO-8859-2", "ISO-8859-15",
    };

    for (size_t i = 0; i < COUNT_OF(code_pages); i++) {
        (void)iconv_open("UTF-8", code_pages[i]);
    }
}

static void set_text(json_t *properties, const char *key, const char *value)
{
    char *texts[] = { memory_require(strdup(key)), memory_require(strdup(value)) };

    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        text_repair_utf8(texts[i], strlen(texts[i]));
    }
    json_object_set_new(properties, texts[0], json_string(texts[1]));
    free(texts[0]);
    free(texts[1]);
}

static void append_properties(struct buffer *text, OGRLayerH layer, OGRFeatureH feature)
{
    json_t *properties = json_object();

    /* A GeoPackage's key is no field. Under its usual name, "fid", it is only a row's number. */
    if (strcasecmp(OGR_L_GetFIDColumn(layer), "id") == 0) {
        json_object_set_new(properties, "id", json_integer(OGR_F_GetFID(feature)));
    }
    for (int i = 0; i < OGR_F_GetFieldCount(feature); i++) {
        if (OGR_F_IsFieldSetAndNotNull(feature, i)) {
            set_text(properties, OGR_Fld_GetNameRef(OGR_F_GetFieldDefnRef(feature, i)),
                     OGR_F_GetFieldAsString(feature, i));
        }
    }
    json_append_text(text, properties);
    json_decref(properties);
}

static bool append_geometry(struct output *output, const struct conversion *conversion,
                            OGRGeometryH given, struct error *err)
{
    static const char *const options[] = { "COORDINATE_PRECISION=11", NULL };

    if (!given || OGR_G_IsEmpty(given)) {
        buffer_append_text(&output->features, "null");
        return true;
    }
    OGRGeometryH geometry = OGR_G_GetLinearGeometry(given, 0, NULL);
    char *text = NULL;

    if (geometry && OGR_G_Transform(geometry, conversion->transformation) == OGRERR_NONE) {
        OGR_G_FlattenTo2D(geometry);
        /* Or GDAL would go by EPSG's order of axes. */
        OGR_G_AssignSpatialReference(geometry, NULL);
        text = OGR_G_ExportToJsonEx(geometry, (char **)options);
    }
    bool ok = text || FAIL(err, ERROR_INVALID, "bad_site",
                           "feature %zu: its %s cannot be converted to degrees", output->count,
                           OGR_G_GetGeometryName(given));
    buffer_append_text(&output->features, text ? text : "");
    CPLFree(text);
    OGR_G_DestroyGeometry(geometry);
    return ok;
}

/* GDAL takes any GeoJSON to be in WGS 84, so the caller says what that is in. A GeoPackage has a
 * placeholder for a system that was never set. */
static OGRSpatialReferenceH own_system(GDALDatasetH dataset, OGRLayerH layer)
{
    OGRSpatialReferenceH own = OGR_L_GetSpatialRef(layer);
    const char *name = own ? OSRGetName(own) : NULL;

    return !inputs_has_driver(dataset, "GeoJSON") && name && !strstr(name, "Undefined") &&
                   projection_is_usable(own)
               ? own
               : NULL;
}

static bool start_conversion(struct conversion *conversion, const struct output *output,
                             OGRSpatialReferenceH own, OGRGeometryH first, struct error *err)
{
    const char *crs = output->crs;
    OGREnvelope box;

    OGR_G_GetEnvelope(first, &box);
    if (!own && !*crs && fmax(-box.MinX, box.MaxX) <= 180 && fmax(-box.MinY, box.MaxY) <= 90) {
        conversion_add_note(output->notes, "the file does not name its projection, so its "
                                           "coordinates are taken to be WGS 84 degrees");
        crs = "EPSG:4326";
    }
    return conversion_start(conversion, crs, own, output->notes, err) &&
           conversion_check(conversion, box.MaxX, box.MaxY, err);
}

static bool append_layer(struct output *output, GDALDatasetH dataset, OGRLayerH layer,
                         struct error *err)
{
    struct conversion conversion = { 0 };
    bool ok = true;

    CPLErrorReset();
    for (OGRFeatureH feature; ok && (feature = OGR_L_GetNextFeature(layer));) {
        OGRGeometryH geometry = OGR_F_GetGeometryRef(feature);
        ok = inputs_check(err) &&
             (conversion.transformation || !geometry || OGR_G_IsEmpty(geometry) ||
              start_conversion(&conversion, output, own_system(dataset, layer), geometry, err));
        buffer_append_text(&output->features, output->count++ ? "," : "");
        buffer_append_text(&output->features, "{\"type\":\"Feature\",\"properties\":");
        append_properties(&output->features, layer, feature);
        buffer_append_text(&output->features, ",\"geometry\":");
        ok = ok && append_geometry(output, &conversion, geometry, err) &&
             (output->features.length <= MAX_TEXT_BYTES ||
              FAIL(err, ERROR_TOO_LARGE, "too_large", "the file unpacks to more than %d MB",
                   MAX_TEXT_BYTES >> 20));
        buffer_append_text(&output->features, "}");
        OGR_F_Destroy(feature);
        CPLErrorReset();
    }
    return ok && inputs_check(err);
}

/* A view or a virtual table is a program, which the file's author has written. */
static bool is_stored_table(GDALDatasetH dataset, const char *name)
{
    if (!inputs_has_driver(dataset, "GPKG")) {
        return true;
    }
    char *quoted = CPLEscapeString(name, -1, CPLES_SQL);
    char *query = text_format("SELECT 1 FROM sqlite_master WHERE type = 'table' AND rootpage > 0 "
                              "AND name = '%s' COLLATE NOCASE",
                              quoted);
    OGRLayerH rows = GDALDatasetExecuteSQL(dataset, query, NULL, NULL);
    bool is_stored = rows && OGR_L_GetFeatureCount(rows, TRUE) > 0;

    GDALDatasetReleaseResultSet(dataset, rows);
    free(query);
    CPLFree(quoted);
    return is_stored;
}

static bool has_sidecar(const char *path, const char *ending)
{
    VSIStatBufL status;

    return VSIStatL(CPLResetExtension(path, ending), &status) == 0;
}

static GDALDatasetH open_copy(const char *path, struct error *err)
{
    static const char *const options[] = {
        "LIST_ALL_TABLES=NO",
        "GEOM_POSSIBLE_NAMES=wkt,wkt_geom,geom,geometry,the_geom",
        "KEEP_GEOM_COLUMNS=NO",
        NULL,
    };
    char **names = VSIReadDir(INPUTS_FOLDER);

    for (char **name = names; name && *name; name++) {
        CPLCopyFile(CPLSPrintf(COPIES_FOLDER "%s", *name), CPLSPrintf(INPUTS_FOLDER "%s", *name));
    }
    CSLDestroy(names);
    CPLSetConfigOption("SHAPE_RESTORE_SHX", has_sidecar(path, "shx") ? "NO" : "YES");
    return inputs_open(CPLSPrintf(COPIES_FOLDER "%s", CPLGetFilename(path)), GDAL_OF_VECTOR,
                       options, err);
}

json_t *features_run(const char *path, const json_t *options, struct error *err)
{
    struct output output = { json_text_at(options, "crs"), .notes = json_array() };
    GDALDatasetH dataset = open_copy(path, err);
    int layer_count = dataset ? GDALDatasetGetLayerCount(dataset) : 0;
    bool ok = dataset;

    if (strcmp(CPLGetExtension(path), "shp") == 0 && !has_sidecar(path, "dbf")) {
        conversion_add_note(output.notes, "the shapefile came without its .dbf file, so its shapes "
                                          "have no names or other attributes");
    }
    buffer_append_text(&output.features, "[");
    for (int i = 0; ok && i < layer_count; i++) {
        OGRLayerH layer = GDALDatasetGetLayer(dataset, i);
        const char *name = OGR_L_GetName(layer);
        size_t first = output.count + 1;
        if (!is_stored_table(dataset, name)) {
            conversion_add_note(output.notes, "the layer '%.60s' is a view, which is not read",
                                name);
        } else if (OGR_L_GetGeomType(layer) != wkbNone) {
            ok = append_layer(&output, dataset, layer, err);
        }
        if (layer_count > 1 && output.count >= first) {
            conversion_add_note(output.notes, "features %zu to %zu are the layer '%.60s'", first,
                                output.count, name);
        }
    }
    buffer_append_text(&output.features, "]");
    return ok ? json_pack("{s:s, s:o}", "features", output.features.data, "notes", output.notes)
              : NULL;
}
