/* A user's MBTiles file. Each call opens it anew, so it can be replaced at any time. */
#pragma once

#include "core/base/json.h"

/* {"minZoom", "maxZoom", "attribution"}; a new reference. */
json_t *mbtiles_describe(const char *path, struct error *err);

/* Rows count from the north, as in a tile's address. */
bool mbtiles_read(const char *path, int64_t zoom, int64_t column, int64_t row, struct buffer *image,
                  const char **media_type, struct error *err);
