/* Fills a terrain's cells from rasters, which are read a piece at a time.
 *
 * A cell gets the lowest and the highest of all the pixels that touch it, so no spike is averaged
 * away. Pixels that are not much smaller than a cell are first interpolated between their centres,
 * so that a coarse model does not become a staircase. */
#pragma once

#include "core/geo/terrain.h"
#include "ingest/gdal/raster.h"

struct resampler;

/* The terrain must be as terrain_create has left it. */
struct resampler *resample_begin(struct terrain *terrain);

/* `window` is the part of the raster that lies over the terrain. */
bool resample_add(struct resampler *resampler, struct raster *raster, struct window window,
                  struct error *err);

/* Completes the cells, and frees the resampler. A cell has data only if pixels with data cover all
 * of it. A void that is narrower than an eighth of a cell may go unnoticed. */
void resample_end(struct resampler *resampler);
