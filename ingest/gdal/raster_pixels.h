/* Reads a raster's pixels as altitudes, and tells the ground from the voids. */
#pragma once

#include "ingest/gdal/raster.h"

/* Call this before reading the part of the raster that is wanted. It refuses a damaged file. */
bool raster_prepare_window(struct raster *raster, struct window window, struct error *err);

/* Reads a window's altitudes row by row, with NAN for no data. */
bool raster_read(struct raster *raster, struct window window, float *altitudes_m,
                 struct error *err);
