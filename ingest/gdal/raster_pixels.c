#include "ingest/gdal/raster_pixels.h"

#include <cpl_string.h>
#include <stdlib.h>

#include "core/base/memory.h"
#include "core/site/site.h"
#include "ingest/gdal/ascii_grid.h"
#include "ingest/gdal/inputs.h"

enum { HIGHEST_GROUND_M = 9000, COARSE_PIXEL_M = 10 };

/* A shore has ground within this of the sea's level. */
enum { SHORE_M = 5 };

static void note_if_coarse(const struct raster *raster, struct window window)
{
    const struct pixel pixel = { window.column, window.row };
    struct geo_point place = raster_place_of(raster, pixel);
    struct geo_point beside =
        raster_place_of(raster, (struct pixel){ pixel.column + 1, pixel.row });
    struct geo_point below = raster_place_of(raster, (struct pixel){ pixel.column, pixel.row + 1 });
    double size_m = round(fmax(geo_distance_m(place, beside), geo_distance_m(place, below)));

    if (size_m > COARSE_PIXEL_M) {
        raster_add_note(raster,
                        CPLSPrintf("the pixels are %.0f m across, so the model misses narrower "
                                   "peaks, trees and masts; allow for them in ground-clearance",
                                   size_m));
    }
}

bool raster_prepare_window(struct raster *raster, struct window window, struct error *err)
{
    raster->wanted = window;
    note_if_coarse(raster, window);
    return !inputs_has_driver(raster->dataset, "AAIGrid") ||
           ascii_grid_check(GDALGetDescription(raster->dataset),
                            (uint64_t)raster->columns * (uint64_t)raster->rows, err);
}

static bool read_band(GDALRasterBandH band, struct window window, GDALDataType type, void *values,
                      struct error *err)
{
    if (GDALRasterIO(band, GF_Read, window.column, window.row, window.columns, window.rows, values,
                     window.columns, window.rows, type, 0, 0) != CE_None) {
        inputs_error(err);
        return false;
    }
    return true;
}

/* A mask or an alpha band marks the pixels that have no data. */
static bool apply_mask(const struct raster *raster, struct window window, float *values,
                       struct error *err)
{
    size_t count = (size_t)window.columns * (size_t)window.rows;
    GDALRasterBandH band = GDALGetRasterCount(raster->dataset) > 1
                               ? GDALGetRasterBand(raster->dataset, 2)
                               : GDALGetMaskBand(raster->band);
    uint8_t *mask = memory_new(count, 1);
    bool ok = read_band(band, window, GDT_Byte, mask, err);

    for (size_t i = 0; ok && i < count; i++) {
        values[i] = mask[i] ? values[i] : NAN;
    }
    free(mask);
    return ok;
}

/* Many programs fill voids with 0 and do not say so, and a vehicle would descend into the ground
 * there. A true 0 is the sea, which has a shore, or else all the ground is level. The window is
 * read block by block, and a damaged block is left for raster_read to report. */
static enum raster_zeros judge_zeros(const struct raster *raster)
{
    const struct window all = raster->wanted;
    float *values = memory_new((size_t)raster->block_columns, sizeof *values);
    double nearest_m = INFINITY; /* to sea level, of the ground that is not at 0 */

    for (int top = all.row, bottom; nearest_m > SHORE_M && top < all.row + all.rows; top = bottom) {
        bottom = MIN(top - top % raster->block_rows + raster->block_rows, all.row + all.rows);
        for (int left = all.column; left < all.column + all.columns;
             left += raster->block_columns) {
            int count = MIN(raster->block_columns, all.column + all.columns - left);
            for (int row = top; row < bottom; row++) {
                const struct window line = { left, row, count, 1 };
                bool ok = read_band(raster->band, line, GDT_Float32, values, &(struct error){ 0 });
                for (int i = 0; ok && i < count; i++) {
                    double off_m = fabs(values[i] * raster->scale_m + raster->offset_m);
                    nearest_m = off_m > 0 && off_m < nearest_m ? off_m : nearest_m;
                }
            }
        }
    }
    free(values);
    if (nearest_m <= SHORE_M || nearest_m > HIGHEST_GROUND_M) {
        return ZEROS_ARE_GROUND;
    }
    raster_add_note(raster,
                    "the ground drops to exactly 0 m with no shore, so 0 is taken to mean no data; "
                    "if it is ground, say so with `gdal_translate -a_nodata -9999`");
    return ZEROS_ARE_VOIDS;
}

bool raster_read(struct raster *raster, struct window window, float *altitudes_m, struct error *err)
{
    size_t count = (size_t)window.columns * (size_t)window.rows;
    bool has_mask =
        GDALGetRasterCount(raster->dataset) > 1 || GDALGetMaskFlags(raster->band) & GMF_PER_DATASET;
    int has_no_data;
    float no_data = (float)GDALGetRasterNoDataValue(raster->band, &has_no_data);
    bool has_undeclared_voids = false;

    if (!read_band(raster->band, window, GDT_Float32, altitudes_m, err) ||
        (has_mask && !apply_mask(raster, window, altitudes_m, err))) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        double altitude_m = altitudes_m[i] * raster->scale_m + raster->offset_m;

        if ((has_no_data && altitudes_m[i] == no_data) || !isfinite(altitude_m)) {
            altitude_m = NAN;
        } else if (altitude_m == 0 && !has_no_data) {
            raster->zeros = raster->zeros ? raster->zeros : judge_zeros(raster);
            altitude_m = raster->zeros == ZEROS_ARE_VOIDS ? NAN : 0;
        } else if (altitude_m < SITE_LOWEST_ELEVATION_M) {
            has_undeclared_voids = true;
            altitude_m = NAN;
        } else if (altitude_m > HIGHEST_GROUND_M) {
            return RASTER_FAIL(
                err,
                "it has the altitude %.6g m, which is higher than any ground; its unit "
                "may not be the metre, or it may not declare its value for no data",
                altitude_m);
        }
        altitudes_m[i] = (float)altitude_m;
    }
    if (has_undeclared_voids) {
        raster_add_note(raster,
                        "values far below sea level, such as -9999, are taken to mean no data");
    }
    return true;
}
