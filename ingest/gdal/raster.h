/* One raster file that holds altitudes: where its pixels lie, and what unit their values have. */
#pragma once

#include <gdal.h>
#include <ogr_srs_api.h>

#include "core/base/json.h"
#include "core/geo/geo.h"

/* A position in a raster. The first pixel reaches from 0, 0 to 1, 1. */
struct pixel {
    double column;
    double row;
};

struct window {
    int column;
    int row;
    int columns;
    int rows;
};

/* What 0 m means in a file that names no value for no data. */
enum raster_zeros { ZEROS_NOT_MET, ZEROS_ARE_GROUND, ZEROS_ARE_VOIDS };

struct raster {
    GDALDatasetH dataset;
    GDALRasterBandH band;
    int columns;
    int rows;
    int block_columns; /* the file is cheapest to read in whole blocks */
    int block_rows;
    double to_map[6];
    double from_map[6];
    bool is_in_degrees;
    OGRCoordinateTransformationH to_wgs84;
    OGRCoordinateTransformationH from_wgs84;
    double scale_m; /* an altitude is a pixel's value times this, plus the offset */
    double offset_m;
    struct window wanted;
    enum raster_zeros zeros;
    json_t *notes; /* borrowed */
};

/* Refuses a raster that is not an elevation model. `options` may have "crs" and "altitudeUnit".
 * What is assumed is added to the list `notes`. Close the raster even after a failure. */
bool raster_open(struct raster *raster, const char *path, const json_t *options, json_t *notes,
                 struct error *err);
void raster_close(struct raster *raster);

/* These give NANs where the projection does not reach. */
struct geo_point raster_place_of(const struct raster *raster, struct pixel pixel);
struct pixel raster_pixel_at(const struct raster *raster, struct geo_point place);

/* Tells the user of an assumption. The tiles of a model share their notes, so a repeat is dropped.
 */
void raster_add_note(const struct raster *raster, const char *text);

#define RASTER_FAIL(err, ...) FAIL(err, ERROR_INVALID, "bad_elevation_model", __VA_ARGS__)
