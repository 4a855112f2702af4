#include "ingest/gdal/raster.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "ingest/gdal/inputs.h"
#include "ingest/gdal/projection.h"

/* A block is unpacked whole, beside its packed bytes. */
enum { MAX_BLOCK_BYTES = 32 << 20 };

#define FOOT_M 0.3048

/* A grid whose pixels are smaller than this, in the file's own unit, is not in metres. */
static const double LARGEST_PIXEL_DEG = 0.01;

void raster_add_note(const struct raster *raster, const char *text)
{
    for (size_t i = 0; i < json_array_size(raster->notes); i++) {
        if (strcmp(json_string_value(json_array_get(raster->notes, i)), text) == 0) {
            return;
        }
    }
    json_array_append_new(raster->notes, json_string(text));
}

static bool check_holds_altitudes(const struct raster *raster, struct error *err)
{
    int bands = GDALGetRasterCount(raster->dataset);
    GDALRasterBandH last = GDALGetRasterBand(raster->dataset, bands);
    GDALDataType type = GDALGetRasterDataType(raster->band);

    bands -= GDALGetRasterColorInterpretation(last) == GCI_AlphaBand;
    if (bands > 1) {
        return RASTER_FAIL(
            err,
            "this is a picture with %d bands, such as an orthophoto; an elevation model "
            "has one band of altitudes",
            bands);
    }
    if (GDALDataTypeIsComplex(type)) {
        return RASTER_FAIL(err, "its pixels are complex numbers, not altitudes");
    }
    return GDALGetDataTypeSizeBytes(type) > 1 || *GDALGetRasterUnitType(raster->band) ||
           GDALGetRasterScale(raster->band, NULL) != 1 ||
           RASTER_FAIL(err, "this is a picture with 256 shades, such as a hillshade; import the "
                            "elevation model from which it was made");
}

static bool check_blocks(struct raster *raster, struct error *err)
{
    GDALGetBlockSize(raster->band, &raster->block_columns, &raster->block_rows);

    double bytes = (double)raster->block_columns * raster->block_rows *
                   GDALGetRasterCount(raster->dataset) *
                   GDALGetDataTypeSizeBytes(GDALGetRasterDataType(raster->band));
    return bytes <= MAX_BLOCK_BYTES ||
           FAIL(err, ERROR_TOO_LARGE, "too_large",
                "the file is stored in blocks of %.0f MB, and the limit is %d MB; save it in "
                "tiles, as `gdal_translate -co TILED=YES` does",
                bytes / (1 << 20), MAX_BLOCK_BYTES >> 20);
}

static bool looks_like_degrees(const struct raster *raster)
{
    const double *map = raster->to_map;

    return fabs(map[1]) < LARGEST_PIXEL_DEG && fabs(map[0]) <= 360 && fabs(map[3]) <= 90;
}

/* GDAL itself reads a .prj only for an ASCII grid. Returns NULL if there is none to use. */
static OGRSpatialReferenceH read_prj_beside(const char *path)
{
    enum { MAX_LINES = 100, MAX_LINE_BYTES = 10000 };
    char **lines = CSLLoad2(CPLResetExtension(path, "prj"), MAX_LINES, MAX_LINE_BYTES, NULL);
    OGRSpatialReferenceH system = OSRNewSpatialReference(NULL);

    if (!lines || OSRImportFromESRI(system, lines) != OGRERR_NONE) {
        OSRRelease(system);
        system = NULL;
    }
    CSLDestroy(lines);
    return system;
}

/* Returns the file's coordinate system, which the caller releases. */
static OGRSpatialReferenceH locate(struct raster *raster, const char *path, const char *crs,
                                   struct error *err)
{
    OGRSpatialReferenceH own = GDALGetSpatialRef(raster->dataset);

    if (GDALGetGeoTransform(raster->dataset, raster->to_map) != CE_None ||
        !GDALInvGeoTransform(raster->to_map, raster->from_map)) {
        error_set(err, ERROR_INVALID, "bad_elevation_model",
                  "the file does not say where on the Earth it lies; export it as a GeoTIFF, or "
                  "zip it with its .tfw file");
        return NULL;
    }
    OGRSpatialReferenceH beside = own ? NULL : read_prj_beside(path);
    own = own ? own : beside;
    if (!own && !*crs && looks_like_degrees(raster)) {
        raster_add_note(raster,
                        "the file names no projection, and is taken to be in WGS 84 degrees");
        own = projection_wgs84();
    }
    if (*crs && projection_is_usable(own)) {
        raster_add_note(raster, CPLSPrintf(PROJECTION_UNUSED_NOTE, crs));
    }
    OGRSpatialReferenceH system = projection_choose(crs, own, err);
    OSRRelease(beside);
    return system;
}

/* Returns 0 for a name that is not known. */
static double metres_in(const char *unit)
{
    static const struct {
        const char *names;
        double metres;
    } UNITS[] = {
        { "m,metre,metres,meter,meters", 1 },
        { "ft,foot,feet,international foot", FOOT_M },
        { "us survey foot,us survey feet,us-ft,ftus,foot_us", 1200.0 / 3937 },
        { "dm,decimetre,decimeter", 0.1 },
        { "cm,centimetre,centimetres,centimeter,centimeters", 0.01 },
        { "mm,millimetre,millimetres,millimeter,millimeters", 0.001 },
    };
    char name[32];

    text_copy(name, sizeof name, unit);
    for (char *letter = name; *letter; letter++) {
        *letter = (char)tolower((unsigned char)*letter);
    }
    for (size_t i = 0; i < COUNT_OF(UNITS); i++) {
        if (text_is_item(name, UNITS[i].names, ",")) {
            return UNITS[i].metres;
        }
    }
    return 0;
}

/* A map in feet may have its altitudes in feet or in metres, and a wrong guess would flatten the
 * hills to a third. */
static bool find_unit(const struct raster *raster, OGRSpatialReferenceH system, const char *given,
                      double *unit_m, struct error *err)
{
    const char *named = *given ? given : GDALGetRasterUnitType(raster->band);

    *unit_m = metres_in(named);
    if (*unit_m) {
        return true;
    }
    if (*given) {
        return FAIL(err, ERROR_INVALID, "bad_unit",
                    "the altitudes' unit is m, ft or cm, not '%.20s'", given);
    }
    if (OSRIsCompound(system)) {
        *unit_m = OSRGetTargetLinearUnits(system, "VERT_CS", NULL);
        return true;
    }
    if (*named || (OSRIsProjected(system) && OSRGetLinearUnits(system, NULL) != 1)) {
        return FAIL(err, ERROR_INVALID, "unit_needed",
                    "%s%.20s%s; give the altitudes' unit with --altitude-unit m or ft, or "
                    "altitudeUnit= over HTTP",
                    *named ? "the file's values are in '" : "the file's map is not in metres",
                    named,
                    *named ? "', which is not a known length" : ", and its altitudes have no unit");
    }
    raster_add_note(raster, "the file names no unit, so its altitudes are taken to be in metres");
    *unit_m = 1;
    return true;
}

static void note_vertical_datum(const struct raster *raster, OGRSpatialReferenceH system)
{
    if (OSRIsCompound(system) || inputs_has_driver(raster->dataset, "SRTMHGT")) {
        return;
    }
    raster_add_note(
        raster,
        OSRGetAxesCount(system) == 3
            ? "the altitudes are above the ellipsoid, but are used as if above sea level; "
              "convert them, or real vehicles may stay down because their GPS disagrees"
            : "the file names no vertical datum, so its altitudes are taken to be above sea "
              "level");
}

static bool set_scale(struct raster *raster, OGRSpatialReferenceH system, const char *given_unit,
                      struct error *err)
{
    double unit_m;

    if (!find_unit(raster, system, given_unit, &unit_m, err)) {
        return false;
    }
    if (fabs(unit_m - FOOT_M) < 0.001) {
        raster_add_note(raster, "the altitudes were converted from feet");
    }
    raster->scale_m = GDALGetRasterScale(raster->band, NULL) * unit_m;
    raster->offset_m = GDALGetRasterOffset(raster->band, NULL) * unit_m;
    note_vertical_datum(raster, system);
    return true;
}

static bool prepare_projection(struct raster *raster, OGRSpatialReferenceH system,
                               struct error *err)
{
    OSRDemoteTo2D(system, NULL);
    OSRSetAxisMappingStrategy(system, OAMS_TRADITIONAL_GIS_ORDER);
    raster->is_in_degrees = OSRIsGeographic(system);
    raster->to_wgs84 = OCTNewCoordinateTransformation(system, projection_wgs84());
    raster->from_wgs84 = OCTNewCoordinateTransformation(projection_wgs84(), system);
    return (raster->to_wgs84 && raster->from_wgs84) ||
           RASTER_FAIL(err, "its projection cannot be converted to WGS 84");
}

/* GDAL does not recognise an ASCII grid behind a byte-order mark. The caller frees the path. */
static char *path_past_bom(const char *path)
{
    char start[3];
    size_t skipped = text_bom_length(start, inputs_read_start(path, start, sizeof start));

    return skipped ? text_format("/vsisubfile/%zu,%s", skipped, path) : text_format("%s", path);
}

static bool open_dataset(struct raster *raster, const char *path, struct error *err)
{
    /* This saves a pass through a whole ASCII grid in search of a decimal point. */
    static const char *const OPTIONS[] = { "@DATATYPE=Float32", NULL };
    char *opened = path_past_bom(path);

    raster->dataset = inputs_open(opened, GDAL_OF_RASTER, OPTIONS, err);
    free(opened);
    if (!raster->dataset && strcasecmp(CPLGetExtension(path), "hgt") == 0) {
        return RASTER_FAIL(err, "an SRTM tile must be whole, and must keep its name, such as "
                                "N37W003.hgt, which says where it lies");
    }
    if (!raster->dataset) {
        return false;
    }
    raster->band = GDALGetRasterBand(raster->dataset, 1);
    raster->columns = GDALGetRasterXSize(raster->dataset);
    raster->rows = GDALGetRasterYSize(raster->dataset);
    return raster->band || RASTER_FAIL(err, "the file holds no pixels");
}

bool raster_open(struct raster *raster, const char *path, const json_t *options, json_t *notes,
                 struct error *err)
{
    *raster = (struct raster){ .notes = notes };
    if (!open_dataset(raster, path, err) || !check_holds_altitudes(raster, err) ||
        !check_blocks(raster, err)) {
        return false;
    }
    OGRSpatialReferenceH system = locate(raster, path, json_text_at(options, "crs"), err);
    if (!system) {
        return false;
    }
    bool ok = set_scale(raster, system, json_text_at(options, "altitudeUnit"), err) &&
              prepare_projection(raster, system, err);
    OSRRelease(system);
    return ok;
}

void raster_close(struct raster *raster)
{
    OCTDestroyCoordinateTransformation(raster->to_wgs84);
    OCTDestroyCoordinateTransformation(raster->from_wgs84);
    GDALClose(raster->dataset);
    *raster = (struct raster){ 0 };
}

struct geo_point raster_place_of(const struct raster *raster, struct pixel pixel)
{
    double x = pixel.column;
    double y = pixel.row;

    GDALApplyGeoTransform((double *)raster->to_map, x, y, &x, &y);
    return OCTTransform(raster->to_wgs84, 1, &x, &y, NULL) && isfinite(x)
               ? (struct geo_point){ y, remainder(x, 360) }
               : GEO_NOWHERE;
}

struct pixel raster_pixel_at(const struct raster *raster, struct geo_point place)
{
    double x = place.longitude_deg;
    double y = place.latitude_deg;

    if (!OCTTransform(raster->from_wgs84, 1, &x, &y, NULL) || !isfinite(x)) {
        return (struct pixel){ NAN, NAN };
    }
    if (raster->is_in_degrees) {
        /* A file's longitudes may run from 0 to 360, or across the 180th meridian. */
        double middle = raster->to_map[0] + raster->to_map[1] * raster->columns / 2;
        x = middle + remainder(x - middle, 360);
    }
    GDALApplyGeoTransform((double *)raster->from_map, x, y, &x, &y);
    return (struct pixel){ x, y };
}
