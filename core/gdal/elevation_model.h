/* Reads an elevation model into a terrain, in bandada-gdal. */
#pragma once

#include "core/gdal/call.h"
#include "core/geo/terrain.h"

/* 1 GiB of pixels, and room for the file's own tables. */
enum { ELEVATION_MODEL_MAX_BYTES = 1040 << 20 };

struct elevation_model {
    struct gdal_files files;
    const char *name; /* of the file, to show to users */
    const char *crs;  /* these two are NULL unless the user has given them */
    const char *altitude_unit;
};

/* Reads the part that lies between two corners. If those are GEO_NOWHERE, it reads the whole of a
 * small model. Returns a new list of notes on what was assumed. The caller frees the terrain. */
json_t *elevation_model_read(const struct elevation_model *model, struct geo_point south_west,
                             struct geo_point north_east, struct terrain *terrain,
                             struct error *err);

/* Whether a file in a zip is named like a tile of a model. */
bool elevation_model_is_raster_name(const char *path);
